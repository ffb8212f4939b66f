"""From SQLAlchemy's types to the entries of a columns file."""

from typing import Any

from sqlalchemy import types

TIMESTAMP_FORMAT = "YYYY-MM-DDTHH:MM:SSZ"
Entry = dict[str, Any]


def stored_type(declared: types.TypeEngine[Any], dialect: str) -> types.TypeEngine[Any]:
    """Its variant for the dialect, and what a decorator that converts nothing stands for."""
    found: types.TypeEngine[Any] = getattr(declared, "_variant_mapping", {}).get(dialect, declared)
    hooks = ("process_bind_param", "process_result_value", "bind_expression", "column_expression")
    if isinstance(found, types.TypeDecorator) and all(
        getattr(type(found), hook) is getattr(types.TypeDecorator, hook) for hook in hooks
    ):
        return stored_type(found.impl_instance, dialect)
    return found


def entry(declared: types.TypeEngine[Any], dialect: str, timestamp_format: str) -> Entry | None:
    """None if no filter can test it exactly."""
    stored, is_postgres = stored_type(declared, dialect), dialect == "postgresql"
    match stored:
        case types.ARRAY():
            item = entry(stored.item_type, dialect, timestamp_format)
            return item and item | {"array": True} | items(stored_type(stored.item_type, dialect))
        case types.Enum() if is_postgres and stored.native_enum:
            return {"type": "enum", "labels": list(stored.enums)}
        case types.String():
            return {"type": "text", "citext": stored.__visit_name__ == "CITEXT"}
        case types.Boolean():
            return {"type": "boolean"}
        case types.Integer():
            return {"type": "int64"}
        case types.Float():
            is_single = isinstance(stored, types.REAL) or (stored.precision or 53) <= 24
            return {"type": "float32" if is_single else "float64"}
        case types.Numeric():
            return {"type": "decimal"}
        case types.DateTime():
            return {"type": "timestamp", "format": timestamp_format}
        case types.Date():
            return {"type": "date"}
        case types.Uuid() if stored.native_uuid or not is_postgres:
            return {"type": "uuid"}
    return None


def items(stored: types.TypeEngine[Any]) -> Entry:
    match stored:
        case types.Text() | types.Enum() | types.BigInteger():
            return {}
        case types.CHAR():
            return {"items": "char"}
        case types.String():
            return {"items": "varchar"}
        case types.SmallInteger():
            return {"items": "smallint"}
        case types.Integer():
            return {"items": "integer"}
    return {}


def is_json(declared: types.TypeEngine[Any]) -> bool:
    return isinstance(stored_type(declared, "postgresql"), types.JSON)


def columns_file(
    declared: dict[str, types.TypeEngine[Any]],
    rest: str | None,
    dialect: str,
    timestamp_format: str = TIMESTAMP_FORMAT,
    names: dict[str, str] | None = None,
) -> Entry:
    """`names` has the column of each field that is not named like it."""
    file: Entry = {"version": 1, "fields": {}, "left_out": {}}
    for field, sql_type in declared.items():
        column = {"column": (names or {}).get(field, field)}
        if field == rest:
            is_binary = stored_type(sql_type, dialect).__visit_name__ == "JSONB"
            file["rest"] = column | {"type": "jsonb" if is_binary else "json"}
        elif "." in field or field.startswith("$"):
            continue
        elif typed := entry(sql_type, dialect, timestamp_format):
            file["fields"][field] = column | typed
        else:
            file["left_out"][field] = f"filters cannot test the type {type(sql_type).__name__}"
    return file
