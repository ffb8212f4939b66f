"""Conditions and transactions for a framework's own table on pgvector, through SQLAlchemy."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Grouping, TextClause, and_, case, false, text
from sqlalchemy.exc import DBAPIError

from .. import Filter, Postgres
from ._common import CONFLICT_ATTEMPTS, CONFLICT_STATES, WHOLE_INDEX_SCAN, T

# Drivers take only so many parameters.
_IDS_PER_STATEMENT = 5_000


def text_clause(target: Postgres, filter: Filter) -> TextClause:
    """`target` has named placeholders."""
    sql, params = target.compile(filter)
    return text(f"({WHOLE_INDEX_SCAN} AND {sql})").bindparams(**params)


def only_inside(ours: TextClause, theirs: Any) -> Any:
    """Both hold. The store's own filter sees no other row, whose value a failed cast would show."""
    guarded = case((Grouping(ours), Grouping(theirs)), else_=false())
    return and_(ours, guarded)


def in_snapshot(connection: Connection, work: Callable[[Connection], T]) -> T:
    """Makes a check and its write one step.

    At this level PostgreSQL refuses to touch a row that anyone has added or changed since the
    check. The work then starts again, and its check sees that row.
    """
    connection.execution_options(isolation_level="REPEATABLE READ")
    for _ in range(CONFLICT_ATTEMPTS - 1):
        try:
            with connection.begin():
                return work(connection)
        except DBAPIError as error:
            state = getattr(error.orig, "sqlstate", None) or getattr(error.orig, "pgcode", None)
            if state not in CONFLICT_STATES:
                raise
    with connection.begin():
        return work(connection)


def in_parts(ids: Sequence[Any]) -> Iterator[Sequence[Any]]:
    for start in range(0, len(ids), _IDS_PER_STATEMENT):
        yield ids[start : start + _IDS_PER_STATEMENT]
