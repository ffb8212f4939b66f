"""filterc on the standard library's sqlite3, as a conformance adapter."""

import sqlite3
from typing import Any

from adapter import serve
from filterc import Filter, Sqlite


class SqliteStore:
    def __init__(self) -> None:
        self.target = Sqlite("metadata")
        self.db = sqlite3.connect(":memory:")
        self.db.execute("CREATE TABLE documents (id INTEGER PRIMARY KEY, metadata TEXT)")

    def load(self, documents: list[dict[str, Any]]) -> None:
        rows = enumerate(map(self.target.encode, documents))
        with self.db:
            self.db.execute("DELETE FROM documents")
            self.db.executemany("INSERT INTO documents VALUES (?, ?)", rows)

    def select(self, filter: Filter) -> list[int]:
        sql, params = self.target.compile(filter)
        return [id for (id,) in self.db.execute(f"SELECT id FROM documents WHERE {sql}", params)]


if __name__ == "__main__":
    serve("python-sqlite3", SqliteStore())
