"""LangChain's store on OpenSearch."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from opensearchpy.helpers import scan

from .. import Filter, FilterError, Target
from ._confined import check_opensearch
from ._guard import Guard, Record, Schema
from ._langchain_glue import Batch, Funnel
from ._nearest import NO_SCHEMA, Nearest, Query, narrowest, passing_ids
from ._requests import Request


class OpenSearch(Funnel):
    method = "_raw_similarity_search_with_score_by_vector"
    search_keywords = ("score_threshold", "text_field", "vector_field")
    filter_keywords = ("filter", "efficient_filter", "boolean_filter")
    add_keywords = (
        *("bulk_size", "max_chunk_bytes", "text_field", "vector_field"),
        *("engine", "space_type", "ef_search", "ef_construction", "m"),
    )

    def __init__(self, store: Any, schema: Schema) -> None:
        super().__init__(store, schema)
        self.options = {"schema": schema or NO_SCHEMA, "payload_key": "metadata"}
        self.target: Target | None = None

    def query(self, filter: Filter) -> Query:
        if self.target is not None:
            try:
                return Query(self.target.compile(filter), is_exact=True)
            except FilterError:
                # The mapping may have changed since.
                pass
        mapping = self.store.client.indices.get_mapping(index=self.store.index_name)
        self.target = Target("opensearch-native", self.options, mapping=mapping)
        return narrowest(self.target, filter)

    def bound(self, store: Any, guard: Guard, request: Request) -> Callable[..., Any]:
        own = getattr(store, self.method)
        clause, is_exact = self.query(guard.scope.restrict(request.filter))
        if request.own is not None:
            if not guard.scope.is_unrestricted:
                check_opensearch(request.own.source)
            clause = {"bool": {"filter": [clause, request.own.source]}}
        if is_exact:
            return lambda *args, **given: own(*args, **given | {"efficient_filter": clause})

        scanned = partial(self.scan, clause)

        def search(embedding: Any, k: int, **given: Any) -> list[Any]:
            def fetch(limit: int, ids: list[Any] | None) -> tuple[list[Any], list[Record]]:
                among = {"bool": {"filter": [clause, {"ids": {"values": ids}}]}}
                forced = {"efficient_filter": clause if ids is None else among}
                hits = own(embedding, limit, **given | forced)
                return hits, list(map(_record, hits))

            hits, positions = Nearest(guard, request.filter, fetch, scanned).find(k)
            return [hits[position] for position in positions]

        return search

    def scan(self, clause: Any) -> Iterator[Record]:
        query = {"query": clause, "_source": ["metadata"]}
        return map(_record, scan(self.store.client, query, **self.place()))

    def place(self) -> dict[str, Any]:
        # The store has had `routing` only since 0.4.2.
        routing = getattr(self.store, "routing", None)
        return {"index": self.store.index_name} | ({"routing": routing} if routing else {})

    def records(self, ids: Sequence[Any]) -> list[Record]:
        found = self.store.client.mget(body={"ids": ids}, _source="metadata", **self.place())
        records = []
        for each in found["docs"]:
            # A shard that did not answer must not make an id look free.
            if "error" in each and each["error"].get("type") != "index_not_found_exception":
                raise RuntimeError(f"cannot look up the id {each['_id']!r}: {each['error']}")
            if each.get("found"):
                records.append(_record(each))
        return records

    def candidates(self, guard: Guard, requested: Filter) -> list[Any]:
        clause = self.query(guard.scope.restrict(requested)).native
        return list(passing_ids(guard, requested, self.scan(clause)))

    def write(self, guard: Guard, batch: Batch) -> None:
        if batch.embeddings is None:
            super().write(guard, batch)
        else:
            pairs = list(zip(batch.texts, batch.embeddings, strict=True))
            self.store.add_embeddings(pairs, batch.metadata, batch.ids, **batch.keywords)


def _record(hit: Any) -> Record:
    return Record(hit["_id"], hit.get("_source", {}).get("metadata") or {})
