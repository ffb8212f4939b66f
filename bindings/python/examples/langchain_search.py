"""A filtered vector search on the tables of langchain-postgres's PGVector, as they are."""

from typing import Any

import psycopg
from filterc import Filter, Postgres

CMETADATA = Postgres("cmetadata", table="e", placeholders="percent")


def search(
    db: psycopg.Connection[Any], collection: str, vector: list[float], filter: Filter, k: int = 4
) -> list[str]:
    """The texts of the `k` nearest chunks that pass the filter."""
    condition, params = CMETADATA.compile(filter)
    query = f"""
        SELECT e.document
        FROM langchain_pg_embedding e JOIN langchain_pg_collection c ON c.uuid = e.collection_id
        WHERE c.name = %s AND {condition}
        ORDER BY e.embedding <=> %s::float8[]::vector
        LIMIT %s"""
    return [text for (text,) in db.execute(query, [collection, *params, vector, k])]
