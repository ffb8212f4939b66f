"""Compiled filters beside hand-written ones on MongoDB, OpenSearch, Chroma and LanceDB, and what
a derived layout costs to load and to store.

stores.py FOLDER_OF_BINARIES DOCUMENTS ENGINE
"""

import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

MARCH, APRIL = "2024-03-01T00:00:00Z", "2024-04-01T00:00:00Z"
TEAMS, TAGS = ["team-7", "team-21", "team-35"], ["tag-7", "tag-21"]
FILTERS: dict[str, Any] = {
    "equality": {"team": "team-7"},
    "`$in`": {"team": {"$in": TEAMS}},
    "`$in` on tags": {"tags": {"$in": TAGS}},
    "number range": {"amount": {"$gt": 980_000}},
    "date range": {"date": {"$gte": MARCH, "$lt": APRIL}},
    "`$ne`": {"team": {"$ne": "team-7"}},
}
FIELDS = {"source": "text", "team": "text", "tags": "text", "amount": "int64", "date": "text"}
BATCH, HITS, SECONDS = 5_000, 10, 2

Run = Callable[[Any], Any]


class Bench:
    def __init__(self, binaries: str, count: str, folder: Path) -> None:
        self.filterc, self.folder = f"{binaries}/filterc", folder
        lines = subprocess.check_output([f"{binaries}/filterc-bench", "export", count]).splitlines()
        rows = map(json.loads, lines)
        self.documents = [{key: row[key] for key in FIELDS if row.get(key)} for row in rows]
        self.data = folder / "data.jsonl"
        self.data.write_text("\n".join(map(json.dumps, self.documents)))
        self.schema = self.file("schema", json.loads(self.command("schema", self.data)))
        self.vectors = [[random.random() for _ in range(8)] for _ in self.documents]

    def command(self, *arguments: Any) -> bytes:
        return subprocess.check_output([self.filterc, *arguments])

    def file(self, name: str, content: Any) -> Path:
        (self.folder / name).write_text(json.dumps(content))
        return self.folder / name

    def compare(self, flags: list[Any], by_hand: list[Any], theirs: Run, ours: Run) -> None:
        """Each one's best time. They run in turns."""
        for (case, filter), written in zip(FILTERS.items(), by_hand, strict=True):
            if written is None:
                continue
            compiled = json.loads(self.command("compile", json.dumps(filter), "--target", *flags))
            best, answers, start, rounds = [math.inf, math.inf], set(), time.perf_counter(), 0
            while rounds < 5 or time.perf_counter() - start < SECONDS:
                rounds += 1
                for at, (run, query) in enumerate([(theirs, written), (ours, compiled)]):
                    begun = time.perf_counter()
                    answers.add(run(query))
                    best[at] = min(best[at], 1000 * (time.perf_counter() - begun))
            if len(answers) > 1:
                sys.exit(f"{flags[0]}, {case}: the answers differ")
            row(flags[0], case, *best)

    def load_both(self, target: str, plain: list[Any], load: Callable[[str, Any], int]) -> None:
        """`load` gives the bytes that the records then take."""
        encoded = self.command("encode", "--target", target, self.data).splitlines()
        seconds, sizes = [], []
        for name, records in [("plain", plain), ("derived", list(map(json.loads, encoded)))]:
            start = time.perf_counter()
            sizes.append(load(name, records) / 1e6)
            seconds.append(time.perf_counter() - start)
        row(target, "loading, seconds", *seconds)
        row(target, "storage, MB", *sizes)

    def mongodb(self) -> None:
        import pymongo

        client: Any = pymongo.MongoClient(os.environ["MONGODB_URL"])
        client.drop_database("filterc_bench")
        collection = client["filterc_bench"]["docs"]
        collection.insert_many(map(dict, self.documents))
        for name in FIELDS:
            collection.create_index(name)
        count = collection.count_documents
        self.compare(["mongodb"], list(FILTERS.values()), count, count)
        client.drop_database("filterc_bench")

    def opensearch(self) -> None:
        from opensearchpy import OpenSearch

        client: Any = OpenSearch(os.environ["OPENSEARCH_URL"], timeout=300)
        plain = {name: {"type": "keyword"} for name in FIELDS}
        plain |= {"amount": {"type": "long"}, "date": {"type": "date"}}

        def load(name: str, records: list[Any]) -> int:
            index, derived = f"filterc-{name}", {"type": "keyword", "doc_values": False}
            client.indices.delete(index=index, ignore_unavailable=True)
            mapping = {"properties": {**plain, "filterc_v1": derived}}
            settings = {"number_of_replicas": 0, "queries.cache.enabled": False}
            client.indices.create(index=index, body={"mappings": mapping, "settings": settings})
            for at in range(0, len(records), BATCH):
                lines: list[Any] = []
                for record in records[at : at + BATCH]:
                    lines += [{"index": {}}, record]
                client.bulk(index=index, body=lines)
            client.indices.refresh(index=index)
            client.indices.forcemerge(index=index, max_num_segments=1)
            client.indices.refresh(index=index)
            stats = client.indices.stats(index=index)["_all"]["primaries"]
            return int(stats["store"]["size_in_bytes"])

        def counter(name: str) -> Run:
            def count(query: Any) -> Any:
                body = {"query": {"bool": {"filter": query}}, "track_total_hits": True}
                found = client.search(index=f"filterc-{name}", body=body | {"_source": False})
                return found["hits"]["total"]["value"]

            return count

        # The first load would also warm the JVM up.
        load("plain", self.documents)
        self.load_both("opensearch", self.documents, load)
        by_hand = [
            {"term": {"team": "team-7"}},
            {"terms": {"team": TEAMS}},
            {"terms": {"tags": TAGS}},
            {"range": {"amount": {"gt": 980_000}}},
            {"range": {"date": {"gte": MARCH, "lt": APRIL}}},
            {"bool": {"must_not": {"term": {"team": "team-7"}}}},
        ]
        mapping = self.file("mapping", client.indices.get_mapping(index="filterc-plain"))
        native = ["opensearch-native", "--schema", self.schema, "--mapping", mapping]
        self.compare(native, by_hand, counter("plain"), counter("plain"))
        self.compare(["opensearch"], by_hand, counter("plain"), counter("derived"))
        client.indices.delete(index="filterc-plain,filterc-derived")

    def chroma(self) -> None:
        import chromadb

        collections: dict[str, Any] = {}

        def load(name: str, records: list[Any]) -> int:
            settings = chromadb.Settings(anonymized_telemetry=False)
            client: Any = chromadb.PersistentClient(str(self.folder / name), settings)
            collections[name] = client.create_collection(name, embedding_function=None)
            for at in range(0, len(records), BATCH):
                batch = records[at : at + BATCH]
                ids = list(map(str, range(at, at + len(batch))))
                collections[name].add(ids, self.vectors[at : at + BATCH], batch)
            return sum(file.stat().st_size for file in (self.folder / name).rglob("*"))

        def searcher(name: str) -> Run:
            def search(where: Any) -> int:
                found = collections[name].query(
                    [[0.5] * 8], n_results=HITS, where=where, include=[]
                )
                return len(found["ids"][0])

            return search

        def seconds(text: str) -> int:
            return int(datetime.strptime(text, "%Y-%m-%dT%H:%M:%S%z").timestamp())

        # Chroma cannot order strings, so the peer keeps each time as a number too.
        self.load_both("chroma", [d | {"at": seconds(d["date"])} for d in self.documents], load)
        by_hand = list(FILTERS.values())
        by_hand[2] = {"$or": [{"tags": {"$contains": tag}} for tag in TAGS]}
        by_hand[4] = {"$and": [{"at": {"$gte": seconds(MARCH)}}, {"at": {"$lt": seconds(APRIL)}}]}
        self.compare(["chroma"], by_hand, searcher("plain"), searcher("derived"))
        by_hand[4] = None
        native = ["chroma-native", "--schema", self.schema]
        self.compare(native, by_hand, searcher("plain"), searcher("plain"))

    def lancedb(self) -> None:
        import lancedb
        from lancedb.index import BTree, LabelList

        fields = {name: {"type": kind, "array": name == "tags"} for name, kind in FIELDS.items()}
        flags = ["lancedb", "--columns", self.file("columns", {"version": 1, "fields": fields})]
        rows = self.command("encode", self.data, "--target", *flags).splitlines()
        database: Any = lancedb.connect(self.folder / "lance")
        table = database.create_table("docs", list(map(json.loads, rows)))
        for name in FIELDS:
            table.create_index(name, config=LabelList() if name == "tags" else BTree())
        by_hand = [
            "team = 'team-7'",
            f"team IN {tuple(TEAMS)}",
            f"array_has_any(tags, {TAGS})",
            "amount > 980000",
            f"date >= '{MARCH}' AND date < '{APRIL}'",
            "team IS NULL OR team <> 'team-7'",
        ]
        self.compare(flags, by_hand, table.count_rows, lambda ours: table.count_rows(ours["sql"]))


def row(job: str, case: str, *figures: float) -> None:
    theirs, ours = figures
    print(f"| {job} | {case} | {theirs:.2f} | {ours:.2f} | {ours / theirs:.2f} |", flush=True)


def main(binaries: str, count: str, engine: str) -> None:
    random.seed(1)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(binaries, count, Path(folder))
        print("| Job | Case | Hand-written ms | Our ms | Ratio |\n|---|---|--:|--:|--:|")
        getattr(bench, engine)()


if __name__ == "__main__":
    main(*sys.argv[1:])
