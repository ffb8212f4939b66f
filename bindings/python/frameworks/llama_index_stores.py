"""LlamaIndex's stores."""

from dataclasses import replace
from typing import Any

from filterc.integrations.llama_index import wrap
from harness import NO_SCOPE, SIGNS, VECTOR, Harness, Language, Metadata
from llama_index.core.schema import TextNode
from llama_index.core.vector_stores import (
    FilterCondition,
    FilterOperator,
    MetadataFilter,
    MetadataFilters,
    SimpleVectorStore,
    VectorStoreQuery,
)
from llama_index.vector_stores.postgres import PGVectorStore


def group(condition: str, parts: list[Any]) -> MetadataFilters:
    return MetadataFilters(filters=parts, condition=FilterCondition(condition))


def test(field: str, operator: str, operand: Any, is_list: bool) -> Any:
    if operator == "$exists":
        missing = MetadataFilter(key=field, operator=FilterOperator.IS_EMPTY, value=None)
        return group("not", [missing]) if operand else missing
    signs = SIGNS | {"$nin": "nin"} | ({"$eq": "contains", "$in": "any"} if is_list else {})
    return MetadataFilter(key=field, operator=FilterOperator(signs[operator]), value=operand)


class Simple(Harness):
    name, packages = "LlamaIndex SimpleVectorStore", ("llama-index-core",)
    language = Language(
        test,
        lambda parts: group("and", parts),
        lambda parts: group("or", parts),
        lambda part: group("not", [part]),
    )
    own_language: Language | None = language

    def empty(self) -> None:
        self.store = SimpleVectorStore()

    def fill(self, documents: list[Metadata]) -> None:
        self.empty()
        nodes = [
            TextNode(
                id_=str(at), text=f"text {at}", metadata=each, embedding=[1.0, 0.5 + at / 1000]
            )
            for at, each in enumerate(documents)
        ]
        self.store.add(nodes)

    def wrap(self, always: Any = NO_SCOPE) -> Any:
        return wrap(self.store, always)

    def translated(self, filter: Metadata) -> Any:
        own = super().translated(filter)
        return group("and", [own]) if isinstance(own, MetadataFilter) else own

    def search(self, store: Any, filter: Any, limit: int) -> list[int]:
        query = VectorStoreQuery(query_embedding=VECTOR, similarity_top_k=limit, filters=filter)
        return [int(id) for id in store.query(query).ids]


class Postgres(Simple):
    name, packages = "LlamaIndex PGVectorStore", ("llama-index-vector-stores-postgres",)
    own_language = replace(Simple.language, negation=None)

    def empty(self) -> None:
        if self.store is None:
            sync, asynchronous = (
                self.url.replace(":", f"+{name}:", 1) for name in ("psycopg2", "asyncpg")
            )
            self.store = PGVectorStore(
                sync, asynchronous, "chunks", embed_dim=2, hybrid_search=True
            )
        self.store.clear()


STORES: list[type[Harness]] = [Postgres, Simple]
