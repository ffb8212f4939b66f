"""A condition for a framework's own SQLAlchemy query on pgvector."""

from sqlalchemy import TextClause, text

from .. import Filter, Postgres
from ._common import WHOLE_INDEX_SCAN


def text_clause(target: Postgres, filter: Filter) -> TextClause:
    """`target` has named placeholders."""
    sql, params = target.compile(filter)
    return text(f"({WHOLE_INDEX_SCAN} AND {sql})").bindparams(**params)
