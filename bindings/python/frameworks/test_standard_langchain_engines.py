"""`langchain-tests` on the wrapped stores whose servers here have vector search."""

import inspect
import tempfile
import uuid

import langchain_postgres
import pytest
import standard
from chromadb.config import Settings
from filterc.integrations.langchain import wrap
from langchain_chroma import Chroma
from langchain_community.vectorstores import LanceDB
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_qdrant import QdrantVectorStore
from langchain_tests.integration_tests import vectorstores as suite
from qdrant_client import QdrantClient, models

EMBEDDINGS = suite.VectorStoreIntegrationTests.get_embeddings()
NAMES = set(standard.names_of(suite.VectorStoreIntegrationTests)) - {
    "test_no_overrides_DO_NOT_OVERRIDE"
}


def in_memory(**_):
    return InMemoryVectorStore(EMBEDDINGS)


def pgvector(address, is_async, **_):
    # Its collections share their ids, so each store deletes the last.
    return langchain_postgres.PGVector(
        EMBEDDINGS, connection=address, async_mode=is_async, pre_delete_collection=True
    )


def pgvector_store(engine, **_):
    ids = langchain_postgres.Column("langchain_id", "text")
    engine.init_vectorstore_table(
        "chunks", suite.EMBEDDING_SIZE, id_column=ids, overwrite_existing=True
    )
    return langchain_postgres.PGVectorStore.create_sync(engine, EMBEDDINGS, "chunks")


def qdrant(**_):
    client = QdrantClient(":memory:")
    vectors = models.VectorParams(size=suite.EMBEDDING_SIZE, distance=models.Distance.COSINE)
    client.create_collection("c", vectors)
    return QdrantVectorStore(client, "c", EMBEDDINGS)


def chroma(**_):
    settings = Settings(anonymized_telemetry=False)
    return Chroma(uuid.uuid4().hex, EMBEDDINGS, client_settings=settings)


def lancedb(folder, **_):
    return LanceDB(embedding=EMBEDDINGS, uri=tempfile.mkdtemp(dir=folder))


@pytest.fixture(scope="module")
def address(url):
    return url.replace("postgresql:", "postgresql+psycopg:")


@pytest.fixture(scope="module")
def engine(address):
    return langchain_postgres.PGEngine.from_connection_string(address)


@pytest.mark.parametrize("name", sorted(NAMES))
@pytest.mark.parametrize("make", [in_memory, pgvector, pgvector_store, qdrant, chroma, lancedb])
def test_standard(make, name, address, engine, tmp_path):
    class Suite(suite.VectorStoreIntegrationTests):
        vectorstore = None

    test = getattr(Suite(), name)
    is_async = inspect.iscoroutinefunction(test)
    standard.compare(
        test,
        lambda: {
            "vectorstore": make(address=address, engine=engine, is_async=is_async, folder=tmp_path)
        },
        lambda given: {"vectorstore": wrap(given["vectorstore"])},
        differs=False,
    )
