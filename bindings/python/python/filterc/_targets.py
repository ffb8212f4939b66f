"""The compilers."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from . import _native
from ._errors import call, options_json
from ._filter import Filter, unwrap

Param = str | int | float


class Condition(dict[str, Any]):
    """One term for a WHERE clause, and the values to bind. It is true or false, never null.

    It is the dictionary that `filterc compile` prints, and unpacks as `sql, params`.
    """

    def __init__(self, sql: str, params: Any) -> None:
        super().__init__(sql=sql, params=params)
        self.sql = sql
        # A list, or for the placeholders `named` and `pyformat` a dictionary.
        self.params = params

    def __iter__(self) -> Iterator[Any]:
        return iter((self.sql, self.params))

    def __missing__(self, position: Any) -> Any:
        if not isinstance(position, int):
            raise KeyError(position)
        return tuple(self)[position]

    def __reduce__(self) -> tuple[Any, ...]:
        return Condition, tuple(self)


class Setup(NamedTuple):
    """What makes a store answer a filter from indexes."""

    steps: list[Any]
    """SQL statements, or the bodies of requests. Each can be run again without harm."""
    caveat: str | None
    """What to know before running them, or the query."""


def targets() -> list[dict[str, Any]]:
    """Every target of this package, as `filterc targets --json` describes it."""
    described: list[dict[str, Any]] = json.loads(call(_native.targets))
    return described


def _query(text: str) -> Any:
    query = json.loads(text)
    is_condition = isinstance(query, dict) and query.keys() == {"sql", "params"}
    return Condition(**query) if is_condition else query


class Target:
    """Any target by its name. The options are the command's flags, with `_` for `-`."""

    def __init__(
        self, name: str, options: Mapping[str, object] | None = None, **keywords: object
    ) -> None:
        self.__setstate__((name, options_json(**(options or {}), **keywords)))

    def __getstate__(self) -> tuple[str, str]:
        return self._state

    def __setstate__(self, state: tuple[str, str]) -> None:
        self._state = state
        self._native = call(_native.Target, *state)

    def compile(self, filter: Filter) -> Any:
        """What `filterc compile` prints, parsed. Raises `FilterError` with `not_expressible`."""
        return _query(call(self._native.compile, unwrap(filter)))

    def superset(self, filter: Filter) -> Any:
        """A query for the documents that pass and perhaps others. Check each hit with `matches`."""
        return _query(call(self._native.superset, unwrap(filter)))

    def fragments(self, filter: Filter) -> list[Param]:
        """SQL text at the even positions and values to bind between them, for a query builder."""
        pieces: list[Param] = json.loads(call(self._native.fragments, unwrap(filter)))
        return pieces

    def setup(self, filter: Filter, table: str = "documents") -> Setup:
        """The statements on `table`, or the requests, that make indexes, and their caveat."""
        return Setup(**json.loads(call(self._native.setup, unwrap(filter), table)))

    def indexes(self, filter: Any, table: Any = "documents") -> list[Any]:
        """The steps of `setup`. The table may also come first."""
        if isinstance(table, Filter):
            filter, table = table, filter
        return self.setup(filter, table).steps

    def encode(self, document: Mapping[str, object]) -> Any:
        """The derived data or, if there is none, the document to store. Raises `DocumentError`."""
        return json.loads(call(self._native.encode, document))

    def record(self, document: Mapping[str, object]) -> Any:
        """All that is written for a document, as `filterc encode` prints it."""
        return json.loads(call(self._native.record, document))

    def unencoded(self) -> Any:
        """A query for the records that lack the derived data. Its count should be zero."""
        return json.loads(call(self._native.unencoded))

    def misfits(self, filter: Filter) -> Any:
        """A query for the records that the filter may leave out as not as declared, or None."""
        return json.loads(call(self._native.misfits, unwrap(filter)))


class _SqlTarget(Target):
    _name: str

    def __init__(self, column: str | None = None, **options: object) -> None:
        super().__init__(self._name, options, column=column)

    def encode(self, document: Mapping[str, object]) -> str:
        """The JSON text to store in the column. Raises `DocumentError`."""
        return call(self._native.encode, document)


class Sqlite(_SqlTarget):
    """Compiles for a JSON column, `metadata` by default, or for a table's typed `columns`."""

    _name = "sqlite"


class Postgres(_SqlTarget):
    """Compiles for a jsonb column, `metadata` by default, or for a table's typed `columns`."""

    _name = "postgres"


class DuckDB(_SqlTarget):
    """Compiles for a JSON or text column, `metadata` by default, or for typed `columns`."""

    _name = "duckdb"


class Qdrant(Target):
    """Runs the whole language on the derived payload that `encode` gives."""

    def __init__(self, **options: object) -> None:
        super().__init__("qdrant", options)


class QdrantNative(Target):
    """Runs what Qdrant can do exactly on an unchanged collection, and refuses the rest."""

    def __init__(self, schema: Mapping[str, object], **options: object) -> None:
        super().__init__("qdrant-native", options, schema=schema)
