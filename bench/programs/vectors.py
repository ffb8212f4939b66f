"""The server's filtered top 10 beside sqlite-vec and pgvector's exact scan, with recall.

    vectors.py FOLDER_OF_BINARIES CHUNKS [postgres]

With `postgres`, the contenders are the server's two stores. All do the same job: have the query
embedded by one endpoint, then fetch the ten nearest chunks that pass, with their text.
"""

import json
import os
import re
import statistics
import struct
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import apsw
import numpy as np
import psycopg
import sqlite_vec
from vector_data import BUCKETS, DIMENSIONS, QUERIES, TOPICS, Endpoint, batches, queries, unit

# From a query's number, a field and the bound that it must be below, to the ids found.
Search = Callable[[int, str, int], list[int]]


def ingest(server: str, folder: Path, count: int, endpoint: Endpoint) -> None:
    model = ["--embedding-url", endpoint.url, "--embedding-model", "m"]
    for ids, vectors, metadata in batches(count):
        with (folder / "chunks.jsonl").open("w") as file:
            for n, vector, fields in zip(ids, vectors.astype(int).tolist(), metadata, strict=True):
                line = {"source": str(n // 10), "content": str(n), "metadata": fields}
                print(json.dumps(line | {"vector": vector}, separators=(",", ":")), file=file)
        command = [server, "ingest", "--data", "data", "--collection", "c", *model, "chunks.jsonl"]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def connect(command: list[str]) -> Search:
    """A server on standard input and output. It ends with this program."""
    pipe = subprocess.PIPE
    server = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)

    def request(method: str, params: dict[str, Any]) -> Any:
        assert server.stdin and server.stdout
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        server.stdin.write(json.dumps(message).encode() + b"\n")
        server.stdin.flush()
        return json.loads(server.stdout.readline())["result"]

    def search(query: int, field: str, bound: int) -> list[int]:
        arguments = {"query": str(query), "topK": 10, "filter": {field: {"$lt": bound}}}
        result = request("tools/call", {"name": "search_content", "arguments": arguments})
        return [int(n) for n in re.findall(r"\[Content\]: (\d+)", result["content"][0]["text"])]

    client = {"name": "bench", "version": "1"}
    greeting = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
    request("initialize", greeting)
    return search


def start_up(command: list[str]) -> float:
    """The best of five, in milliseconds."""
    return 1000 * min(timeit.repeat(lambda: connect(command)(0, "bucket", 1), number=1, repeat=5))


def with_sqlite_vec(folder: Path, count: int, endpoint: Endpoint) -> Search:
    database = apsw.Connection(str(folder / "vec.sqlite"))
    database.enable_load_extension(True)
    database.load_extension(sqlite_vec.loadable_path())
    columns = f"embedding float[{DIMENSIONS}], bucket integer, +content text"
    database.execute("PRAGMA mmap_size = 8000000000; PRAGMA cache_size = -4000000").fetchall()
    database.execute(f"CREATE VIRTUAL TABLE chunks USING vec0({columns})")
    with database:
        for ids, vectors, metadata in batches(count):
            rows = zip(ids, unit(vectors), metadata, strict=True)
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
        for ids, vectors, metadata in batches(count):
            for n, vector, fields in zip(ids, unit(vectors).astype(">f4"), metadata, strict=True):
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


@contextmanager
def scratch_database() -> Iterator[str]:
    url, name = os.environ["FILTERC_POSTGRES_URL"], f"filterc_bench_{os.getpid()}"
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield f"{url}{'&' if '?' in url else '?'}dbname={name}"
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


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


def main(binaries: str, chunks: str, store: str = "embedded") -> None:
    server, count, endpoint = (
        str(Path(binaries, "filterc-server").resolve()),
        int(chunks),
        Endpoint(),
    )
    try:
        with tempfile.TemporaryDirectory() as name, scratch_database() as url:
            folder, data = Path(name), ["--data", f"{name}/data"]
            ingest(server, folder, count, endpoint)
            print(f"From start to the first answer: {start_up([server, 'serve', *data]):.0f} ms\n")
            contenders = {"embedded store": connect([server, "serve", *data])}
            if store == "postgres":
                start = time.perf_counter()
                subprocess.run(
                    [server, "copy", *data, "--collection", "c", "--to", url], check=True
                )
                with psycopg.connect(url) as database:
                    [(size,)] = database.execute("SELECT pg_database_size(current_database())")
                print(f"The copy: {time.perf_counter() - start:.0f} s, {size / 1e6:.0f} MB\n")
                contenders["PostgreSQL store"] = connect([server, "serve", "--store", url])
                filters = [("bucket", bound) for bound in (1, 10, 100, 250, 500, BUCKETS)]
                filters.append(("topic", TOPICS // 4))
            else:
                contenders["sqlite-vec"] = with_sqlite_vec(folder, count, endpoint)
                contenders["pgvector"] = with_pgvector(url, count, endpoint)
                filters = [("bucket", bound) for bound in (1, 100, BUCKETS)]
            compare(contenders, count, filters)
    finally:
        endpoint.process.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
