"""LangChain's store in memory."""

from collections.abc import Sequence
from typing import Any

from .. import Filter
from ._guard import Guard, Record
from ._langchain_glue import Glue
from ._nearest import passing_ids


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
        return list(passing_ids(guard, requested, self.records(list(self.store.store))))
