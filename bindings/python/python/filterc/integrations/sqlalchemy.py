"""A filter as a clause for SQLAlchemy's Core and ORM, on PostgreSQL and SQLite."""

import json
import re
import secrets
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from sqlalchemy import Boolean, ColumnElement, FromClause, inspect, literal, literal_column
from sqlalchemy.exc import CompileError
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.sql.visitors import InternalTraversal

from .. import Filter, Postgres, Scope, Sqlite
from ._columns import TIMESTAMP_FORMAT, columns_file, is_json
from ._common import Source, as_filter

# Stands for a column until SQLAlchemy has named its table. No filter can hold it.
_STAND_IN = f"c{secrets.token_hex(8)}_"
_QUOTED_STAND_IN = re.compile(f'["`]{_STAND_IN}([0-9]+)["`]')


def where(
    filter: Source | Scope,
    source: Any,
    *,
    rest: str | None = None,
    timestamp_format: str = TIMESTAMP_FORMAT,
) -> ColumnElement[bool]:
    """The clause for the rows of `source` that pass the filter, or that a scope may read.

    `source` is a table, a mapped class, an alias of either, or one JSON column. A field is the
    column or attribute of its name, or else a key in the JSON column; `rest` picks among several.
    Raises `FilterError` for a field that has no place.
    """
    wanted = filter.filter if isinstance(filter, Scope) else as_filter(filter)
    columns = dict(_columns(source))
    rest = _rest(columns, rest)
    used = {name: column for name, column in columns.items() if name in wanted.fields}
    if rest is not None:
        used[rest] = columns[rest]
    declared = {name: column.type for name, column in columns.items()}
    stand_ins = {name: f"{_STAND_IN}{at}" for at, name in enumerate(used)}
    files = {
        dialect: columns_file(declared, rest, dialect, timestamp_format, stand_ins)
        for dialect in ("postgresql", "sqlite")
    }
    clause = _Where(*used.values())
    clause.definition = json.dumps({"filter": wanted.to_json(), "columns": files})
    # A field without a place is an error now, and not when the statement runs.
    _fragments(clause.definition, "postgresql")
    return clause


def _columns(source: Any) -> Iterator[tuple[str, ColumnElement[Any]]]:
    inspected = inspect(source, raiseerr=False)
    if isinstance(inspected, FromClause):
        yield from inspected.c.items()
    elif getattr(inspected, "is_mapper", False) or getattr(inspected, "is_aliased_class", False):
        for name in inspected.mapper.column_attrs.keys():
            yield name, getattr(inspected.entity, name).expression
    elif hasattr(source, "type") and is_json(source.type):
        yield "", source.expression
    else:
        raise TypeError(
            f"expected a table, a mapped class, an alias or a JSON column, not {source}"
        )


def _rest(columns: dict[str, ColumnElement[Any]], wanted: str | None) -> str | None:
    candidates = [name for name, column in columns.items() if is_json(column.type)]
    if wanted is not None:
        if wanted not in candidates:
            raise ValueError(f"`rest`: {wanted!r} is none of the JSON columns {candidates}")
        return wanted
    if len(candidates) > 1:
        candidates = [name for name in candidates if "meta" in name.lower()]
    return candidates[0] if len(candidates) == 1 else None


class _Where(FunctionElement[bool]):
    """Its arguments are the columns, so SQLAlchemy finds their tables and follows their aliases."""

    # All that the SQL depends on, values included. It is part of the cache key, so a cached
    # statement never serves another filter.
    definition: str
    _traverse_internals = [
        *FunctionElement._traverse_internals,
        ("definition", InternalTraversal.dp_string),
    ]
    inherit_cache = True

    type = Boolean()
    # Otherwise SQLite gets `(…) = 1`, for which it uses no index.
    _is_implicitly_boolean = True

    @property
    def clauses(self) -> Any:
        """The base class remembers these, and would name the table after a change to its alias."""
        return self.clause_expr.element


@lru_cache(maxsize=128)
def _fragments(definition: str, dialect: str) -> list[Any]:
    parts = json.loads(definition)
    target = Postgres if dialect == "postgresql" else Sqlite
    compiler = target(columns=parts["columns"][dialect], placeholders="named")
    return compiler.fragments(Filter.from_json(parts["filter"]))


@compiles(_Where)
def _compile(clause: _Where, compiler: SQLCompiler, **options: Any) -> str:
    dialect = compiler.dialect.name
    if dialect not in ("postgresql", "sqlite", "default"):
        raise CompileError(f"filterc compiles for PostgreSQL and SQLite here, not for {dialect}")
    columns = list(clause.clauses)
    parts: list[ColumnElement[Any]] = []
    fragments = _fragments(clause.definition, "sqlite" if dialect == "sqlite" else "postgresql")
    for at, fragment in enumerate(fragments):
        if at % 2:
            parts.append(literal(fragment))
            continue
        for position, piece in enumerate(_QUOTED_STAND_IN.split(fragment)):
            parts.append(columns[int(piece)] if position % 2 else literal_column(piece))
    return "(" + "".join(compiler.process(part, **options) for part in parts) + ")"
