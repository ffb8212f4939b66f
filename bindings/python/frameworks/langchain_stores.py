"""LangChain's stores."""

import uuid
from typing import Any

import langchain_postgres
from filterc.integrations.langchain import wrap
from harness import NO_SCOPE, VECTOR, Harness, Language, Metadata
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_qdrant import QdrantVectorStore
from qdrant_client import QdrantClient, models


class Near(Embeddings):
    """The text `n` is the nth nearest to any query."""

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [[1.0, 0.5 + (int(text) + 1) / 1000] if text.isdigit() else VECTOR for text in texts]

    def embed_query(self, text: str) -> list[float]:
        return VECTOR


def id_of(position: int) -> str:
    return str(uuid.UUID(int=position))


class LangChain(Harness):
    def fill(self, documents: list[Metadata]) -> None:
        self.empty()
        positions = range(len(documents))
        if documents:
            self.store.add_texts(
                list(map(str, positions)), documents, ids=list(map(id_of, positions))
            )

    def empty(self) -> None:
        raise NotImplementedError

    def wrap(self, always: Any = NO_SCOPE) -> Any:
        return wrap(self.store, always)

    def search(self, store: Any, filter: Any, limit: int) -> list[int]:
        return [
            int(hit.page_content) for hit in store.similarity_search("q", k=limit, filter=filter)
        ]


class InMemory(LangChain):
    name, packages = "LangChain InMemoryVectorStore", ("langchain-core",)

    def empty(self) -> None:
        self.store = InMemoryVectorStore(Near())


class PGVector(LangChain):
    name, packages = "LangChain PGVector", ("langchain-postgres",)
    own_language = Language(
        lambda field, operator, operand, _: {field: {operator: operand}},
        lambda parts: {"$and": parts},
        lambda parts: {"$or": parts},
        lambda part: {"$not": part},
    )

    def address(self) -> str:
        return self.url.replace("postgresql:", "postgresql+psycopg:")

    def empty(self) -> None:
        if self.store is None:
            self.store = langchain_postgres.PGVector(Near(), connection=self.address())
        self.execute("DELETE FROM langchain_pg_embedding")


class PGVectorStore(PGVector):
    name = "LangChain PGVectorStore"

    def create(self, table: str, columns: dict[str, str], **options: Any) -> None:
        engine = langchain_postgres.PGEngine.from_connection_string(self.address())
        typed: list[Any] = [langchain_postgres.Column(*column) for column in columns.items()]
        engine.init_vectorstore_table(table, 2, metadata_columns=typed, overwrite_existing=True)
        self.table = table
        self.store = langchain_postgres.PGVectorStore.create_sync(
            engine, Near(), table, metadata_columns=list(columns), **options
        )

    def empty(self) -> None:
        if self.store is None:
            self.create("chunks", {})
        self.execute(f"DELETE FROM {self.table}")


def qdrant_test(field: str, operator: str, operand: Any, _: bool) -> Any:
    key = f"metadata.{field}" if field.isidentifier() else f'metadata."{field}"'
    if operator == "$exists":
        missing = models.IsEmptyCondition(is_empty=models.PayloadField(key=key))
        return models.Filter(must_not=[missing]) if operand else models.Filter(must=[missing])
    if operator == "$ne":
        return models.Filter(must_not=[qdrant_test(field, "$eq", operand, False)])
    if operator == "$in":
        return models.Filter(should=[qdrant_test(field, "$eq", each, False) for each in operand])
    test: dict[str, Any]
    if operator == "$eq" and isinstance(operand, str | bool):
        test = {"match": models.MatchValue(value=operand)}
    else:
        bounds = {"gte": operand, "lte": operand} if operator == "$eq" else {operator[1:]: operand}
        test = {
            "range": (models.DatetimeRange if isinstance(operand, str) else models.Range)(**bounds)
        }
    return models.Filter(must=[models.FieldCondition(key=key, **test)])


class Qdrant(LangChain):
    name, packages = "LangChain QdrantVectorStore", ("langchain-qdrant", "qdrant-client")
    own_language = Language(
        qdrant_test,
        lambda parts: models.Filter(must=parts),
        lambda parts: models.Filter(should=parts),
        lambda part: models.Filter(must_not=[part]),
    )

    def empty(self) -> None:
        client = QdrantClient(":memory:")
        client.create_collection("c", models.VectorParams(size=2, distance=models.Distance.COSINE))
        self.store = QdrantVectorStore(client, "c", Near())


class QdrantWithSchema(Qdrant):
    name = "LangChain QdrantVectorStore, with a schema"

    def wrap(self, always: Any = NO_SCOPE) -> Any:
        return wrap(self.store, always, schema=self.schema)


STORES: list[type[Harness]] = [PGVector, PGVectorStore, Qdrant, QdrantWithSchema, InMemory]
