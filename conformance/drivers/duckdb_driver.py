# /// script
# dependencies = ["duckdb>=1.3"]
# ///
"""DuckDB, for the target `duckdb`, in a session that ignores case and is far from UTC."""

import json
from typing import Any

import duckdb
from serve import TABLE, quoted, serve, typed_columns

TYPES = {
    "text": "VARCHAR",
    "int64": "BIGINT",
    "float32": "FLOAT",
    "float64": "DOUBLE",
    "decimal": "DECIMAL(38, 18)",
    "boolean": "BOOLEAN",
    "date": "DATE",
    "uuid": "UUID",
}


class DuckDb:
    engine = f"duckdb {duckdb.__version__}"

    def __init__(self, target: str) -> None:
        self.options: dict[str, Any] = {}
        self.database = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
        self.database.execute("SET TimeZone = 'Pacific/Chatham'")

    def store(self, request: dict[str, Any]) -> None:
        rows, columns = request["rows"], typed_columns(request)
        json_type = "JSON" if len(rows) % 2 else "VARCHAR"
        selected = ["r.id", f"r.document::{json_type} AS metadata"]
        shape: dict[str, Any] = {"id": "INTEGER", "document": "VARCHAR"}
        for at, (name, entry) in enumerate(columns.items()):
            selected.append(f"r.c{at}::{sql_type(entry, at)} AS {quoted(name)}")
            shape[f"c{at}"] = ["VARCHAR"] if entry.get("array") else "VARCHAR"
        records = [
            {"id": id, "document": json.dumps(row["document"], ensure_ascii=id % 2 == 0)}
            | {f"c{at}": row.get("cells", {}).get(name) for at, name in enumerate(columns)}
            for id, row in enumerate(rows)
        ]
        self.database.execute("RESET default_collation")
        self.database.execute(
            f"CREATE OR REPLACE TABLE {TABLE} AS SELECT {', '.join(selected)} "
            f"FROM (SELECT unnest(from_json($1, '{json.dumps([shape])}')) AS r)",
            [json.dumps(records)],
        )
        self.database.execute("SET default_collation = 'nocase'")

    def query(self, setup: list[Any], query: Any) -> list[int]:
        select = f"SELECT id FROM {TABLE} WHERE {query['sql']}"
        return [id for (id,) in self.database.execute(select, query["params"]).fetchall()]

    def close(self) -> None:
        self.database.close()


def sql_type(entry: dict[str, Any], position: int) -> str:
    if entry["type"] == "enum":
        name = "ENUM (" + ", ".join(quoted(label, "'") for label in entry["labels"]) + ")"
    elif entry["type"] == "timestamp":
        name = "TIMESTAMP" if position % 2 else "TIMESTAMPTZ"
    else:
        name = entry.get("items") or TYPES[entry["type"]]
    return f"{name}[]" if entry.get("array") else name


if __name__ == "__main__":
    serve(DuckDb)
