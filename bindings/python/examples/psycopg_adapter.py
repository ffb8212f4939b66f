"""filterc on psycopg 3, as a conformance adapter. It uses a temporary table."""

import os
import sys
from typing import Any

import psycopg
from adapter import serve
from filterc import Filter, Postgres


class PostgresStore:
    def __init__(self, url: str) -> None:
        self.target = Postgres("metadata", placeholders="percent")
        self.db = psycopg.connect(url, autocommit=True)
        self.db.execute("CREATE TEMPORARY TABLE documents (id int, metadata jsonb)")

    def load(self, documents: list[dict[str, Any]]) -> None:
        rows = enumerate(map(self.target.encode, documents))
        with self.db.cursor() as cursor:
            cursor.execute("TRUNCATE pg_temp.documents")
            cursor.executemany("INSERT INTO pg_temp.documents VALUES (%s, %s::jsonb)", rows)

    def select(self, filter: Filter) -> list[int]:
        sql, params = self.target.compile(filter)
        rows = self.db.execute(f"SELECT id FROM pg_temp.documents WHERE {sql}", params)
        return [id for (id,) in rows]


if __name__ == "__main__":
    if not (url := os.environ.get("FILTERC_POSTGRES_URL")):
        sys.exit("Set FILTERC_POSTGRES_URL. In a checkout, scripts/with-postgres starts a server.")
    serve("psycopg", PostgresStore(url))
