import os
import uuid

import psycopg
import pytest
import sqlalchemy
from filterc import Filter
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_postgres import PGVector
from langchain_search import search

EMBEDDING = DeterministicFakeEmbedding(size=8)
CHUNKS = {
    "draft": {"status": "draft", "page": 10},
    "stable": {"status": "stable", "page": 9, "tags": ["hr", "it"]},
    "unmarked": {"page": 10, "tags": "hr"},
    "unpaged": {"status": "stable", "page": "n/a"},
}


@pytest.fixture(scope="module")
def db():
    """A database of its own, whose tables langchain-postgres has created and filled."""
    url = os.environ.get("FILTERC_POSTGRES_URL")
    assert url, "set FILTERC_POSTGRES_URL, or run under scripts/with-postgres"
    name = f"filterc_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            engine = sqlalchemy.create_engine(
                "postgresql+psycopg://", creator=lambda: psycopg.connect(url, dbname=name)
            )
            store = PGVector(EMBEDDING, connection=engine, collection_name="handbook")
            store.add_texts(list(CHUNKS), list(CHUNKS.values()))
            other = PGVector(EMBEDDING, connection=engine, collection_name="other")
            other.add_texts(["elsewhere"], [{"page": 10}])
            engine.dispose()
            with psycopg.connect(url, dbname=name) as db:
                yield db
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.mark.parametrize(
    ("filter", "expected"),
    [
        ({"status": {"$ne": "draft"}}, {"stable", "unmarked", "unpaged"}),
        ({"page": {"$gt": 9}}, {"draft", "unmarked"}),
        ({"tags": "hr"}, {"stable", "unmarked"}),
        ({"100% '%s": {"$exists": True}}, set()),
    ],
)
def test_filters_select_among_langchains_rows(db, filter, expected):
    assert set(search(db, "handbook", EMBEDDING.embed_query("?"), Filter(filter))) == expected


def test_the_nearest_chunk_that_passes_comes_first(db):
    vector = [float(x) for x in EMBEDDING.embed_query("unmarked")]
    assert search(db, "handbook", vector, Filter("page = 10"), k=1) == ["unmarked"]
