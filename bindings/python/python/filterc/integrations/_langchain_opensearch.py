"""LangChain's store on OpenSearch."""

from collections.abc import Sequence
from typing import Any

from opensearchpy.helpers import scan

from .. import Filter, FilterError, Target
from ._guard import Guard, Record, Schema
from ._langchain_engines import Funnel
from ._langchain_glue import Batch


class OpenSearch(Funnel):
    method = "_raw_similarity_search_with_score_by_vector"
    search_keywords = ("score_threshold",)
    add_keywords = (
        *("bulk_size", "max_chunk_bytes", "text_field", "vector_field"),
        *("engine", "space_type", "ef_search", "ef_construction", "m"),
    )

    def __init__(self, store: Any, schema: Schema) -> None:
        super().__init__(store, schema)
        if schema is None:
            raise TypeError("OpenSearchVectorSearch needs `schema=` to run a filter exactly")
        self.options = {"schema": schema, "payload_key": "metadata"}
        self.target: Target | None = None

    def compile(self, filter: Filter) -> Any:
        if self.target is not None:
            try:
                return self.target.compile(filter)
            except FilterError:
                # The mapping may have grown since.
                pass
        mapping = self.store.client.indices.get_mapping(index=self.store.index_name)
        self.target = Target("opensearch-native", self.options | {"mapping": mapping})
        return self.target.compile(filter)

    def keywords(self, store: Any, guard: Guard, requested: Filter) -> dict[str, Any]:
        return {"efficient_filter": self.compile(guard.scope.restrict(requested))}

    def place(self) -> dict[str, Any]:
        routing = {"routing": self.store.routing} if self.store.routing else {}
        return {"index": self.store.index_name} | routing

    def records(self, ids: Sequence[Any]) -> list[Record]:
        found = self.store.client.mget(body={"ids": ids}, _source="metadata", **self.place())
        records = []
        for each in found["docs"]:
            # A shard that did not answer must not make an id look free.
            if "error" in each and each["error"].get("type") != "index_not_found_exception":
                raise RuntimeError(f"cannot look up the id {each['_id']!r}: {each['error']}")
            if each.get("found"):
                records.append(Record(each["_id"], each["_source"].get("metadata") or {}))
        return records

    def candidates(self, guard: Guard, requested: Filter) -> list[Any]:
        query = {"query": self.compile(guard.scope.restrict(requested)), "_source": False}
        return [hit["_id"] for hit in scan(self.store.client, query, **self.place())]

    def write(self, guard: Guard, batch: Batch) -> None:
        if batch.embeddings is None:
            super().write(guard, batch)
        else:
            pairs = list(zip(batch.texts, batch.embeddings, strict=True))
            self.store.add_embeddings(pairs, batch.metadata, batch.ids, **batch.keywords)
