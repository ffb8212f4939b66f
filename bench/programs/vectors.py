"""The server's filtered top 10 beside sqlite-vec and pgvector's exact scan, with recall.

    vectors.py FOLDER_OF_BINARIES CHUNKS

All do the same job: have the query embedded by one endpoint, then fetch the ten nearest chunks
that pass, with their text.
"""

import json
import re
import statistics
import struct
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import apsw
import numpy as np
import psycopg
import sqlite_vec
from serving import Client, scratch_database
from vector_data import BUCKETS, DIMENSIONS, QUERIES, Endpoint, batches, queries, texts, unit

# From a query's number, a field and the bound that it must be below, to the ids found.
Search = Callable[[int, str, int], list[int]]
# The server gets no filter for it.
EVERYTHING = ("bucket", BUCKETS)


def ingest(
    server: str, folder: Path, store: str, count: int, endpoint: Endpoint, words: int = 0
) -> float:
    """A chunk's text is its id and so many words. Gives the seconds that the server took."""
    with (folder / "chunks.jsonl").open("w") as file:
        for numbers, vectors, metadata in batches(count):
            rows = zip(
                numbers,
                vectors.astype(int).tolist(),
                metadata,
                texts(len(numbers), words, numbers[0]),
                strict=True,
            )
            for n, vector, fields, text in rows:
                line = {"source": str(n // 10), "content": f"{n} {text}", "vector": vector}
                print(
                    json.dumps(line | {"metadata": fields | {"n": n}}, separators=(",", ":")),
                    file=file,
                )
    model = ["--embedding-url", endpoint.url, "--embedding-model", "m"]
    command = [server, "ingest", "--data", store, "--collection", "c", *model, file.name]
    return timeit.timeit(lambda: subprocess.run(command, check=True, capture_output=True), number=1)


def ids(answer: str) -> list[int]:
    return [int(n) for n in re.findall(r"\[Content\]: (\d+)", answer)]


def nearest(client: Client) -> Search:
    def search(query: int, field: str, bound: int) -> list[int]:
        passing = {} if (field, bound) == EVERYTHING else {field: {"$lt": bound}}
        return ids(client.call("search_content", query=str(query), topK=10, filter=passing))

    return search


def start_up(command: list[str]) -> float:
    """The best of five, in milliseconds."""
    return 1000 * min(
        timeit.repeat(lambda: nearest(Client(command))(0, "bucket", 1), number=1, repeat=5)
    )


def with_sqlite_vec(folder: Path, count: int, endpoint: Endpoint) -> Search:
    database = apsw.Connection(str(folder / "vec.sqlite"))
    database.enable_load_extension(True)
    database.load_extension(sqlite_vec.loadable_path())
    columns = f"embedding float[{DIMENSIONS}], bucket integer, +content text"
    database.execute("PRAGMA mmap_size = 8000000000; PRAGMA cache_size = -4000000").fetchall()
    database.execute(f"CREATE VIRTUAL TABLE chunks USING vec0({columns})")
    with database:
        for numbers, vectors, metadata in batches(count):
            rows = zip(numbers, unit(vectors), metadata, strict=True)
            database.executemany(
                "INSERT INTO chunks (embedding, bucket, content) VALUES (?, ?, ?)",
                ((vector.tobytes(), fields["bucket"], str(n)) for n, vector, fields in rows),
            )

    def search(query: int, field: str, bound: int) -> list[int]:
        sql = f"SELECT content FROM chunks WHERE embedding MATCH ? AND k = 10 AND {field} < ?"
        return [int(n) for (n,) in database.execute(sql, (endpoint.embed(query).tobytes(), bound))]

    return search


def with_pgvector(url: str, count: int, endpoint: Endpoint) -> Search:
    database = psycopg.connect(url, autocommit=True, prepare_threshold=None)
    database.execute("CREATE EXTENSION vector")
    database.execute(f"CREATE TABLE chunks (bucket int, content text, e vector({DIMENSIONS}))")
    head = struct.pack(">HH", DIMENSIONS, 0)
    with database.cursor().copy("COPY chunks FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(["int4", "text", "bytea"])
        for numbers, vectors, metadata in batches(count):
            for n, vector, fields in zip(
                numbers, unit(vectors).astype(">f4"), metadata, strict=True
            ):
                copy.write_row((fields["bucket"], str(n), head + vector.tobytes()))
    database.execute("CREATE INDEX ON chunks (bucket)")
    database.execute("VACUUM ANALYZE chunks")

    class Packed(psycopg.adapt.Dumper):  # type: ignore[misc]
        format, oid = psycopg.pq.Format.BINARY, psycopg.types.TypeInfo.fetch(database, "vector").oid

        def dump(self, vector: Any) -> bytes:
            return head + bytes(vector.astype(">f4").tobytes())

    database.adapters.register_dumper(np.ndarray, Packed)

    def search(query: int, field: str, bound: int) -> list[int]:
        sql = f"SELECT content FROM chunks WHERE {field} < %s ORDER BY e <#> %b LIMIT 10"
        return [int(n) for (n,) in database.execute(sql, (bound, endpoint.embed(query)))]

    return search


def compare(contenders: dict[str, Search], count: int, filters: list[tuple[str, int]]) -> None:
    parts = [(unit(vectors) @ queries().T, metadata) for _, vectors, metadata in batches(count)]
    scores = np.concatenate([scores for scores, _ in parts])
    print("| Filter | Passing | Contender | Median ms | Against the first | Recall@10 |")
    print("|---|--:|---|--:|--:|--:|")
    for field, bound in filters:
        passing = np.flatnonzero([row[field] < bound for _, rows in parts for row in rows])
        times: dict[str, list[float]] = {name: [] for name in contenders}
        recall = dict.fromkeys(contenders, 0.0)
        for query in range(QUERIES):
            exact = set(passing[np.argsort(-scores[passing, query])[:10]].tolist())
            for name, search in contenders.items():
                start = time.perf_counter()
                found = search(query, field, bound)
                times[name].append(1000 * (time.perf_counter() - start))
                recall[name] += len(exact.intersection(found)) / len(exact) / QUERIES
        medians = [statistics.median(own) for own in times.values()]
        for name, median in zip(contenders, medians, strict=True):
            case = f"{field} < {bound} | {len(passing) / count:.1%}"
            figures = f"{median:.2f} | {median / medians[0]:.2f} | {recall[name]:.3f}"
            print(f"| {case} | {name} | {figures} |", flush=True)


def main(binaries: str, chunks: str) -> None:
    server, count = f"{binaries}/filterc-server", int(chunks)
    with Endpoint() as endpoint, tempfile.TemporaryDirectory() as name, scratch_database() as url:
        folder, serve = Path(name), [server, "serve", "--data", f"{name}/data"]
        ingest(server, folder, f"{name}/data", count, endpoint)
        print(f"From start to the first answer: {start_up(serve):.0f} ms\n")
        contenders = {
            "embedded store": nearest(Client(serve)),
            "sqlite-vec": with_sqlite_vec(folder, count, endpoint),
            "pgvector": with_pgvector(url, count, endpoint),
        }
        compare(contenders, count, [("bucket", bound) for bound in (1, 100, BUCKETS)])


if __name__ == "__main__":
    main(*sys.argv[1:])
