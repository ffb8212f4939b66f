"""LangChain's stores whose searches all take the filter as `filter`: in memory, and Qdrant."""

from collections.abc import Sequence
from typing import Any

from langchain_core.documents import Document

from .. import Filter, QdrantNative
from ._guard import Guard, Record, Schema
from ._langchain_glue import MAX_SCANNED, Glue, passing_ids, too_many

_PAGE = 1_000


class InMemory(Glue):
    def native(self, guard: Guard, requested: Filter) -> Any:
        stored = list(self.store.store.values())
        passes = guard.passing(requested, [each["metadata"] for each in stored])
        ids = {each["id"] for each, ok in zip(stored, passes, strict=True) if ok}
        return lambda document: document.id in ids

    def records(self, ids: Sequence[Any]) -> list[Record]:
        found = filter(None, map(self.store.store.get, ids))
        return [Record(each["id"], each["metadata"]) for each in found]

    def candidates(self, guard: Guard, requested: Filter) -> list[Any]:
        return passing_ids(guard, requested, self.records(list(self.store.store)))


class Qdrant(Glue):
    search_keywords = ("score_threshold", "offset", "search_params", "consistency", "hybrid_fusion")
    add_keywords = ("batch_size",)
    overwritten = ("_id", "_collection_name")

    def __init__(self, store: Any, schema: Schema) -> None:
        super().__init__(store, schema)
        self.key = store.metadata_payload_key
        self.target = None if schema is None else QdrantNative(schema, payload_key=self.key)

    def native(self, guard: Guard, requested: Filter) -> Any:
        from qdrant_client import models

        if self.target is not None:
            return models.Filter(**self.target.compile(guard.scope.restrict(requested)))
        points, more = self.store.client.scroll(
            self.store.collection_name, limit=MAX_SCANNED, with_payload=[self.key]
        )
        if more is not None:
            raise too_many(self.store)
        ids = passing_ids(guard, requested, self.records_of(points))
        return models.Filter(must=[models.HasIdCondition(has_id=ids)])

    def hit_record(self, hit: Document) -> Record:
        return Record(hit.metadata.get("_id"), hit.metadata)

    def records_of(self, points: Sequence[Any]) -> list[Record]:
        return [Record(point.id, (point.payload or {}).get(self.key) or {}) for point in points]

    def records(self, ids: Sequence[Any]) -> list[Record]:
        name = self.store.collection_name
        return self.records_of(self.store.client.retrieve(name, ids, with_payload=[self.key]))

    def candidates(self, guard: Guard, requested: Filter) -> list[Any]:
        native = None if self.target is None else self.native(guard, requested)
        ids: list[Any] = []
        offset = None
        while True:
            points, offset = self.store.client.scroll(
                self.store.collection_name, native, _PAGE, offset=offset, with_payload=[self.key]
            )
            ids += passing_ids(guard, requested, self.records_of(points))
            if offset is None:
                return ids
