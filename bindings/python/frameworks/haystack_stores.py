"""Haystack's stores."""

from typing import Any

from filterc.integrations.haystack import wrap
from harness import NO_SCOPE, SIGNS, VECTOR, Harness, Language, Metadata
from haystack import Document
from haystack.components.retrievers.in_memory import InMemoryEmbeddingRetriever
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack.utils import Secret
from haystack_integrations.components.retrievers.pgvector import PgvectorEmbeddingRetriever
from haystack_integrations.document_stores.pgvector import PgvectorDocumentStore


def group(operator: str, parts: list[Any]) -> Metadata:
    return {"operator": operator, "conditions": parts}


def test(field: str, operator: str, operand: Any, _: bool) -> Metadata:
    if operator == "$exists":
        operator, operand = "$ne" if operand else "$eq", None
    return {
        "field": f"meta.{field}",
        "operator": (SIGNS | {"$nin": "not in"})[operator],
        "value": operand,
    }


def postgres_test(field: str, operator: str, operand: Any, is_list: bool) -> Metadata:
    if is_list and operator in ("$eq", "$in"):
        values = [operand] if operator == "$eq" else operand
        return {"field": f"meta.{field}", "operator": "array_overlaps", "value": values}
    return test(field, operator, operand, is_list)


class InMemory(Harness):
    name, packages = "Haystack InMemoryDocumentStore", ("haystack-ai",)
    own_language = Language(
        test,
        lambda parts: group("AND", parts),
        lambda parts: group("OR", parts),
        lambda part: group("NOT", [part]),
    )
    retriever: Any = InMemoryEmbeddingRetriever

    def create(self) -> Any:
        return InMemoryDocumentStore(embedding_similarity_function="cosine")

    def fill(self, documents: list[Metadata]) -> None:
        self.store = self.store or self.create()
        self.store.delete_all_documents()
        for at, each in enumerate(documents):
            vector = [1.0, 0.5 + at / 1000]
            self.store.write_documents(
                [Document(str(at), f"text {at}", meta=each, embedding=vector)]
            )

    def wrap(self, always: Any = NO_SCOPE) -> Any:
        return wrap(self.store, always)

    def search(self, store: Any, filter: Any, limit: int) -> list[int]:
        found = self.retriever(document_store=store).run(VECTOR, filters=filter, top_k=limit)
        return [int(document.id) for document in found["documents"]]


class Pgvector(InMemory):
    name, packages = "Haystack PgvectorDocumentStore", ("pgvector-haystack",)
    own_language = Language(
        postgres_test, lambda parts: group("AND", parts), lambda parts: group("OR", parts), None
    )
    retriever = PgvectorEmbeddingRetriever

    def create(self) -> Any:
        return PgvectorDocumentStore(
            connection_string=Secret.from_token(self.url), embedding_dimension=2
        )


STORES: list[type[Harness]] = [Pgvector, InMemory]
