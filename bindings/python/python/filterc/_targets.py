"""The compilers. With a schema they emit simpler queries, exact on documents that obey it."""

import json
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from . import _native
from ._errors import call
from ._filter import Filter, unwrap
from ._json import document_json, options_json

Param = str | int | float
Placeholders = Literal["numbered", "dollar", "percent", "question", "named", "pyformat"]


class Condition(NamedTuple):
    """One term for a WHERE clause, and the values to bind. Negate the filter, not the SQL."""

    sql: str
    params: Any
    """A list, or for the placeholders `named` and `pyformat` a dictionary."""


def targets() -> list[dict[str, Any]]:
    """Every target of this package, as `filterc targets --json` describes it."""
    described: list[dict[str, Any]] = json.loads(call(_native.targets))
    return described


class Target:
    """Any target by its name. The options are the command's flags, with `_` for `-`."""

    def __init__(self, name: str, options: Mapping[str, object] | None = None) -> None:
        self._native = call(_native.Target, name, options_json(**(options or {})))

    def compile(self, filter: Filter) -> Any:
        """What `filterc compile` prints, parsed. Raises `FilterError` with `not_expressible`."""
        return json.loads(call(self._native.compile, unwrap(filter)))

    def indexes(self, filter: Filter, table: str = "documents") -> list[Any]:
        """The statements on `table`, or the requests, that make indexes for the filter."""
        steps: list[Any] = json.loads(call(self._native.indexes, unwrap(filter), table))
        return steps

    def encode(self, document: Mapping[str, object]) -> dict[str, Any]:
        """The derived data or, if there is none, the document to store. Raises `DocumentError`."""
        encoded: dict[str, Any] = json.loads(call(self._native.encode, document_json(document)))
        return encoded

    def record(self, document: Mapping[str, object]) -> Any:
        """All that is written for a document, as `filterc encode` prints it."""
        return json.loads(call(self._native.record, document_json(document)))

    def unencoded(self) -> Any:
        """A query for the records that lack the derived data. Its count should be zero."""
        return json.loads(call(self._native.unencoded))


class _SqlTarget:
    def __init__(self, name: str, **options: object) -> None:
        self._target = Target(name, options)

    def compile(self, filter: Filter) -> Condition:
        """The condition that selects the matching rows. Raises `FilterError` for a field that the
        `columns` have no place for."""
        return Condition(**self._target.compile(filter))

    def fragments(self, filter: Filter) -> list[Param]:
        """SQL text at the even positions and values to bind between them, for a query builder."""
        pieces: list[Param] = json.loads(call(self._target._native.fragments, unwrap(filter)))
        return pieces

    def indexes(self, table: str, filter: Filter) -> list[str]:
        """The CREATE INDEX statements on `table` that can serve the filter."""
        return self._target.indexes(filter, table)

    def encode(self, document: Mapping[str, object]) -> str:
        """The JSON text to store in the column. Raises `DocumentError`."""
        return call(self._target._native.encode, document_json(document))


class Sqlite(_SqlTarget):
    """Compiles for a JSON column, `metadata` by default, or for a table's typed `columns`."""

    def __init__(
        self,
        column: str | None = None,
        *,
        columns: Mapping[str, object] | str | None = None,
        table: str | None = None,
        placeholders: Placeholders = "numbered",
        first_parameter: int = 1,
        schema: Mapping[str, object] | None = None,
        modern: bool = False,
    ) -> None:
        super().__init__(
            "sqlite",
            column=column,
            columns=columns,
            table=table,
            placeholders=placeholders,
            first_parameter=first_parameter,
            schema=schema,
            modern=modern,
        )


class _TableTarget(_SqlTarget):
    _name: str

    def __init__(
        self,
        column: str | None = None,
        *,
        columns: Mapping[str, object] | str | None = None,
        table: str | None = None,
        placeholders: Placeholders = "dollar",
        first_parameter: int = 1,
        schema: Mapping[str, object] | None = None,
    ) -> None:
        super().__init__(
            self._name,
            column=column,
            columns=columns,
            table=table,
            placeholders=placeholders,
            first_parameter=first_parameter,
            schema=schema,
        )


class Postgres(_TableTarget):
    """Compiles for a jsonb column, `metadata` by default, or for a table's typed `columns`."""

    _name = "postgres"


class DuckDB(_TableTarget):
    """Compiles for a JSON or text column, `metadata` by default, or for typed `columns`."""

    _name = "duckdb"


class _QdrantTarget:
    def __init__(self, name: str, **options: object) -> None:
        self._target = Target(name, options)

    def compile(self, filter: Filter) -> dict[str, Any]:
        """The filter as Qdrant's REST JSON. Raises `FilterError` with `not_expressible`."""
        query: dict[str, Any] = self._target.compile(filter)
        return query

    def indexes(self, filter: Filter) -> list[dict[str, Any]]:
        """The payload indexes that serve the filter, each with `field_name` and `field_schema`."""
        return self._target.indexes(filter)


class Qdrant(_QdrantTarget):
    """Runs the whole language on a derived payload. Encode and compile with the same setting."""

    def __init__(
        self, *, max_bound_bytes: int | None = None, schema: Mapping[str, object] | None = None
    ) -> None:
        super().__init__("qdrant", max_bound_bytes=max_bound_bytes, schema=schema)

    def encode(self, document: Mapping[str, object]) -> dict[str, Any]:
        """The derived data, to merge into the top level of your payload. Raises `DocumentError`."""
        return self._target.encode(document)

    def unencoded(self) -> dict[str, Any]:
        """A Qdrant filter for points without the derived data. Its count should be zero."""
        query: dict[str, Any] = self._target.unencoded()
        return query


class QdrantNative(_QdrantTarget):
    """Runs what Qdrant can do exactly on an unchanged collection, and refuses the rest."""

    def __init__(self, schema: Mapping[str, object], *, payload_key: str | None = None) -> None:
        super().__init__("qdrant-native", schema=schema, payload_key=payload_key)

    def encode(self, document: Mapping[str, object]) -> dict[str, Any]:
        """The metadata to store, checked against the schema. Raises `DocumentError`."""
        return self._target.encode(document)
