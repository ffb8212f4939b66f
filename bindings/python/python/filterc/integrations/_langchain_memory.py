"""LangChain's store in memory."""

from collections.abc import Sequence
from typing import Any

from .. import Filter
from ._guard import Guard, Record, Schema
from ._langchain_glue import Glue
from ._nearest import passing_ids
from ._requests import Request, left_to_the_store, untranslatable


class InMemory(Glue):
    def request(self, source: Any, schema: Schema) -> Request:
        if callable(source):
            return left_to_the_store(source, untranslatable("a function can only filter a search"))
        return Request(super().request(source, schema).translated())

    def joined(self, native: Any, own: Any) -> Any:
        # In this order, so that the function sees nothing outside the scope.
        return lambda document: native(document) and own(document)

    def native(self, guard: Guard, requested: Filter) -> Any:
        stored = list(self.store.store.values())
        passes = guard.passing(requested, [each["metadata"] for each in stored])
        ids = {each["id"] for each, ok in zip(stored, passes, strict=True) if ok}
        return lambda document: document.id in ids

    def records(self, ids: Sequence[Any]) -> list[Record]:
        found = filter(None, map(self.store.store.get, ids))
        return [Record(each["id"], each["metadata"]) for each in found]

    def candidates(self, guard: Guard, requested: Filter) -> list[Any]:
        return list(passing_ids(guard, requested, self.records(list(self.store.store))))
