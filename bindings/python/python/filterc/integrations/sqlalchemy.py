"""A filter as a clause for SQLAlchemy's Core and ORM, on PostgreSQL and SQLite."""

import re
import secrets
from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, FromClause, inspect, literal, literal_column
from sqlalchemy.exc import CompileError
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from .. import Filter, Postgres, Sqlite
from ._columns import TIMESTAMP_FORMAT, columns_file, is_json
from ._common import Source, as_filter

# Stands for a column until SQLAlchemy has named its table. No filter can hold it.
_STAND_IN = f"c{secrets.token_hex(8)}_"
_QUOTED_STAND_IN = re.compile(f'["`]{_STAND_IN}([0-9]+)["`]')


def where(
    filter: Source,
    source: Any,
    *,
    rest: str | None = None,
    timestamp_format: str = TIMESTAMP_FORMAT,
) -> ColumnElement[bool]:
    """The clause for the rows of `source` that pass the filter.

    `source` is a table, a mapped class, an alias of either, or one JSON column. A field is the
    column or attribute of its name, or else a key in the JSON column; `rest` picks among several.
    Raises `FilterError` for a field that has no place.
    """
    wanted, columns = as_filter(filter), dict(_columns(source))
    rest = _rest(columns, rest)
    used = {name: column for name, column in columns.items() if name in wanted.fields}
    if rest is not None:
        used[rest] = columns[rest]
    clause = _Where(*used.values())
    clause.wanted, clause.rest, clause.timestamp_format = wanted, rest, timestamp_format
    clause.declared = {name: column.type for name, column in columns.items()}
    clause.stand_ins = {name: f"{_STAND_IN}{at}" for at, name in enumerate(used)}
    clause.compiled_for = {}
    clause.fragments("postgresql")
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

    # The SQL depends on the filter's values, so no statement with it may be cached.
    inherit_cache = False

    wanted: Filter
    rest: str | None
    timestamp_format: str
    declared: dict[str, Any]
    stand_ins: dict[str, str]
    compiled_for: dict[str, list[Any]]

    def fragments(self, dialect: str) -> list[Any]:
        if dialect not in self.compiled_for:
            file = columns_file(
                self.declared, self.rest, dialect, self.timestamp_format, self.stand_ins
            )
            target = Postgres if dialect == "postgresql" else Sqlite
            self.compiled_for[dialect] = target(columns=file, placeholders="named").fragments(
                self.wanted
            )
        return self.compiled_for[dialect]


@compiles(_Where)
def _compile(clause: _Where, compiler: SQLCompiler, **options: Any) -> str:
    dialect = compiler.dialect.name
    if dialect not in ("postgresql", "sqlite", "default"):
        raise CompileError(f"filterc compiles for PostgreSQL and SQLite here, not for {dialect}")
    columns = list(clause.clauses)
    parts: list[ColumnElement[Any]] = []
    for at, fragment in enumerate(
        clause.fragments("sqlite" if dialect == "sqlite" else "postgresql")
    ):
        if at % 2:
            parts.append(literal(fragment))
            continue
        for position, piece in enumerate(_QUOTED_STAND_IN.split(fragment)):
            parts.append(columns[int(piece)] if position % 2 else literal_column(piece))
    return "(" + "".join(compiler.process(part, **options) for part in parts) + ")"
