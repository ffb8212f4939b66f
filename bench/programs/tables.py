"""Compiled filters beside hand-written queries, on typed columns and on DuckDB's JSON.

tables.py FOLDER_OF_BINARIES DOCUMENTS [ENGINE…]
"""

import json
import math
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import psycopg

MARCH, APRIL, NOW = "2024-03-01T00:00:00Z", "2024-04-01T00:00:00Z", "2026-10-23T00:00:00Z"
SOURCES = [f"docs/{2 * n}.pdf" for n in range(10_000)]
TIMESTAMP = {"type": "timestamp", "format": "YYYY-MM-DDTHH:MM:SSZ"}
FIELDS = {
    "source": ("text", {"type": "text"}),
    "team": ("text", {"type": "text"}),
    "tags": ("text[]", {"type": "text", "array": True}),
    "amount": ("integer", {"type": "int64"}),
    "price": ("numeric(9, 2)", {"type": "decimal"}),
    "date": ("timestamptz", TIMESTAMP),
    "okf_status": ("text", {"type": "text"}),
    "okf_stale_after": ("timestamptz", TIMESTAMP),
}
# Each as a filter and as SQL, in which a field stands in braces.
CASES = {
    "equality": ('team = "team-7"', "{team} = 'team-7'"),
    "`$in`": (
        'team in ["team-7", "team-21", "team-35"]',
        "{team} IN ('team-7', 'team-21', 'team-35')",
    ),
    "`$in` on tags": ('tags in ["tag-7", "tag-21"]', "{has_tag}"),
    "number range": ("amount > 980000", "{amount} > 980000"),
    "decimal range": ("price > 9800.5", "{price} > 9800.5"),
    "date range": (
        f'date >= "{MARCH}" and date < "{APRIL}"',
        f"{{date}} >= '{MARCH}' AND {{date}} < '{APRIL}'",
    ),
    "OKF freshness": (
        f'okf_status != "draft" and (not okf_stale_after exists or okf_stale_after > "{NOW}")',
        "({okf_status} IS NULL OR {okf_status} <> 'draft') "
        f"AND ({{okf_stale_after}} IS NULL OR {{okf_stale_after}} > '{NOW}')",
    ),
    "`$in` of 10,000": (
        json.dumps({"source": {"$in": SOURCES}}),
        "{source} IN ('" + "', '".join(SOURCES) + "')",
    ),
}
PLAIN = {name: name for name in FIELDS}
SECONDS = 2

Run = Callable[[str, Any], Any]


class Bench:
    def __init__(self, binaries: str, count: str, folder: Path) -> None:
        self.filterc, self.data = f"{binaries}/filterc", folder / "data.jsonl"
        lines = subprocess.check_output([f"{binaries}/filterc-bench", "export", count]).splitlines()
        self.documents = [row | {"price": row["amount"] / 100} for row in map(json.loads, lines)]
        self.data.write_text("\n".join(map(json.dumps, self.documents)))
        self.columns, self.schema = folder / "columns.json", folder / "schema.json"
        entries = {name: entry for name, (_, entry) in FIELDS.items()}
        self.columns.write_text(json.dumps({"version": 1, "fields": entries}))
        self.schema.write_bytes(subprocess.check_output([self.filterc, "schema", self.data]))

    def compare(self, job: str, flags: list[Any], by_hand: dict[str, str], run: Run) -> None:
        """Each one's best time. They run in turns, and read a column of each row that they find."""
        for case, (text, template) in CASES.items():
            command = [self.filterc, "compile", "-", "--target", *flags]
            ours = json.loads(subprocess.check_output(command, input=text.encode()))
            queries: list[tuple[str, Any]] = [
                (template.format(**by_hand), []),
                (ours["sql"], ours["params"]),
            ]
            best, answers, start, rounds = [math.inf, math.inf], set(), time.perf_counter(), 0
            while rounds < 5 or time.perf_counter() - start < SECONDS:
                rounds += 1
                for at, (sql, params) in enumerate(queries):
                    begun = time.perf_counter()
                    answers.add(run(f"SELECT sum(one) FROM docs WHERE {sql}", params).fetchone())
                    best[at] = min(best[at], 1000 * (time.perf_counter() - begun))
            if len(answers) > 1:
                sys.exit(f"{job}, {case}: the answers differ")
            print(f"| {job} | {case} | {best[0]:.2f} | {best[1]:.2f} | {best[1] / best[0]:.2f} |")

    def definitions(self) -> str:
        return ", ".join(f"{name} {sql_type}" for name, (sql_type, _) in FIELDS.items())

    def postgres(self) -> None:
        database = psycopg.connect(os.environ["FILTERC_POSTGRES_URL"], autocommit=True)
        database.prepare_threshold = None
        database.execute("SET temp_buffers = '2GB'; SET work_mem = '64MB'")
        database.execute(f"CREATE TEMPORARY TABLE docs (one int, {self.definitions()})")
        with database.cursor().copy("COPY docs FROM STDIN") as copy:
            for document in self.documents:
                copy.write_row([1, *map(document.get, FIELDS)])
        for name in FIELDS:
            database.execute(f"CREATE INDEX ON docs {'USING gin' * (name == 'tags')} ({name})")
        database.execute("VACUUM ANALYZE docs")
        flags = ["postgres", "--columns", self.columns, "--placeholders", "dollar"]
        by_hand = PLAIN | {"has_tag": "tags && ARRAY['tag-7', 'tag-21']"}
        self.compare("postgres", flags, by_hand, psycopg.RawCursor(database).execute)

    def sqlite(self) -> None:
        database = sqlite3.connect(":memory:", cached_statements=0)
        database.execute(f"CREATE TABLE docs (one int, {self.definitions()})")
        rows = (row | {"tags": json.dumps(row["tags"])} for row in self.documents)
        insert = f"INSERT INTO docs VALUES (1{', ?' * len(FIELDS)})"
        database.executemany(insert, (list(map(row.get, FIELDS)) for row in rows))
        for name in FIELDS:
            database.execute(f"CREATE INDEX by_{name} ON docs ({name})")
        database.execute("ANALYZE")
        has_tag = "EXISTS (SELECT 1 FROM json_each(tags) WHERE value IN ('tag-7', 'tag-21'))"
        flags = ["sqlite", "--columns", self.columns]
        self.compare("sqlite", flags, PLAIN | {"has_tag": has_tag}, database.execute)

    def duckdb(self) -> None:
        database = duckdb.connect(config={"threads": 1})
        types = {name: sql_type for name, (sql_type, _) in FIELDS.items()}
        source = f"read_ndjson('{self.data}', columns = {types})"
        database.execute(f"CREATE TABLE docs AS SELECT 1 AS one, * FROM {source}")
        by_hand = PLAIN | {"has_tag": "list_has_any(tags, ['tag-7', 'tag-21'])"}
        self.compare("duckdb", ["duckdb", "--columns", self.columns], by_hand, database.execute)

        source = f"read_ndjson_objects('{self.data}')"
        database.execute(
            f"CREATE OR REPLACE TABLE docs AS SELECT 1 one, json metadata FROM {source}"
        )
        by_hand = {name: f"(metadata ->> '{name}')" for name in FIELDS}
        by_hand |= {name: f"{by_hand[name]}::DOUBLE" for name in ("amount", "price")}
        by_hand["has_tag"] = "list_has_any(metadata ->> '$.tags[*]', ['tag-7', 'tag-21'])"
        self.compare(
            "duckdb, schema", ["duckdb", "--schema", self.schema], by_hand, database.execute
        )
        self.compare("duckdb, no schema", ["duckdb"], by_hand, database.execute)


def main(binaries: str, count: str, *engines: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(binaries, count, Path(folder))
        print("| Job | Case | Hand-written ms | Our ms | Ratio |\n|---|---|--:|--:|--:|")
        for engine in engines or ("postgres", "sqlite", "duckdb"):
            getattr(bench, engine)()


if __name__ == "__main__":
    main(*sys.argv[1:])
