"""The SQLite that Python links, which is often years old, for `sqlite` and `sqlite-indexed`."""

import json
import sqlite3
from datetime import datetime, timedelta, timezone
from typing import Any
from uuid import UUID

from serve import TABLE, quoted, serve, typed_columns

# More indexes than this take longer to build than they could show.
MAX_INDEXES = 16
SIDE_TABLE = "metadata_index"
DECLARED = {
    "text": "TEXT COLLATE NOCASE",
    "enum": "TEXT COLLATE RTRIM",
    "float32": "REAL",
    "float64": "REAL",
    "uuid": "BLOB",
}


class Sqlite:
    engine = f"SQLite {sqlite3.sqlite_version}"

    def __init__(self, target: str) -> None:
        self.options: dict[str, Any] = {"placeholders": "named"} if target == "sqlite" else {}
        self.database = sqlite3.connect(":memory:", isolation_level=None)
        if sqlite3.sqlite_version_info < (3, 41):
            self.database.create_function("unhex", 1, bytes.fromhex, deterministic=True)

    def store(self, request: dict[str, Any]) -> None:
        columns = typed_columns(request)
        definitions = "".join(
            f", {quoted(name)} {DECLARED.get(entry['type'], 'NUMERIC')}"
            for name, entry in columns.items()
        )
        self.database.executescript(
            f"DROP TABLE IF EXISTS {TABLE}; DROP TABLE IF EXISTS {SIDE_TABLE};"
            f"CREATE TABLE {TABLE} (id INTEGER PRIMARY KEY, metadata TEXT{definitions});"
            f"CREATE TABLE {SIDE_TABLE} (field TEXT, kind INTEGER, value_v1 BLOB, doc INTEGER)"
        )
        for id, row in enumerate(request["rows"]):
            cells = [
                stored(row.get("cells", {}).get(name), entry["type"], id)
                for name, entry in columns.items()
            ]
            document = json.dumps(row["document"], ensure_ascii=id % 2 == 0)
            self.database.execute(
                f"INSERT INTO {TABLE} VALUES (?, ?{', ?' * len(cells)})", [id, document, *cells]
            )
            self.database.executemany(
                f"INSERT INTO {SIDE_TABLE} VALUES (:field, :kind, unhex(:value), {id})",
                row.get("derived", {}).get("rows", []),
            )

    def query(self, setup: list[Any], query: Any) -> list[int]:
        self.database.execute("BEGIN")
        try:
            for statement in setup[:MAX_INDEXES]:
                self.database.execute(statement)
            select = f"SELECT id FROM {TABLE} WHERE {query['sql']}"
            return [id for (id,) in self.database.execute(select, query["params"])]
        finally:
            self.database.execute("ROLLBACK")

    def close(self) -> None:
        self.database.close()


def stored(cell: Any, column_type: str, id: int) -> Any:
    """A cell in one of the spellings that libraries use; the row's id picks which."""
    if cell is None:
        return None
    if isinstance(cell, list):
        items = [stored(item, column_type, id % 3) for item in cell]
        return json.dumps(items)
    if column_type == "uuid":
        return [cell, cell.upper(), UUID(cell).hex, UUID(cell).bytes][id % 4]
    if column_type == "timestamp" and "1000" < cell < "9000":
        zone = timezone(timedelta(minutes=[0, 765, -660][id % 3]))
        instant = datetime.fromisoformat(cell.replace("Z", "+00:00"))
        return instant.astimezone(zone).isoformat(" T"[id % 2]).removesuffix("+00:00")
    if column_type in ("text", "enum", "date", "timestamp"):
        return cell
    return float("inf") if cell == "NaN" else json.loads(cell)


if __name__ == "__main__":
    serve(Sqlite)
