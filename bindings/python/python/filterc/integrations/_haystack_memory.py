"""Haystack's store in memory."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from haystack import Document
from haystack.document_stores.errors import DuplicateDocumentError
from haystack.document_stores.types import DuplicatePolicy

from .. import Filter
from ._common import T, require
from ._guard import Guard, Record, detached, kept
from ._haystack_glue import Table, view_of
from ._locks import locked
from ._requests import Request


class InMemory:
    def __init__(self, store: Any) -> None:
        require(store, "_bm25_attr", "_dispatch_bm25")
        self.store = store

    def view(self, guard: Guard, request: Request) -> Any:
        stored = list(self.store.storage.items())
        passes = guard.passing(request.filter, [document.meta for _, document in stored])
        return view_of(
            self.store, _SomeDocuments, _Part(self.store, guard, dict(kept(stored, passes)))
        )

    def change(self, work: Callable[[Table], T]) -> T:
        # Stores with the same `index` share their documents.
        with locked([self.store.index]):
            return work(self)

    def close(self) -> None:
        """It has no connection."""

    def records(self, ids: list[str] | None, filter: Filter) -> list[Record]:
        storage = self.store.storage
        wanted = list(storage) if ids is None else ids
        return [Record(id, storage[id].meta) for id in wanted if id in storage]

    def write(self, documents: list[Document], policy: Any) -> int:
        if policy in (DuplicatePolicy.NONE, DuplicatePolicy.FAIL):
            # The store would find this out halfway through the batch.
            for id, count in Counter(document.id for document in documents).items():
                if count > 1 or id in self.store.storage:
                    raise DuplicateDocumentError(f"ID '{id}' already exists.")
        written: int = self.store.write_documents(documents, policy)
        return written

    def remove(self, ids: list[str]) -> None:
        self.store.delete_documents(ids)

    def update(self, ids: list[str], meta: dict[str, Any]) -> None:
        storage = self.store.storage
        for id in ids:
            storage[id] = replace(storage[id], meta=storage[id].meta | detached(meta))


@dataclass
class _Part:
    store: Any
    guard: Guard
    documents: dict[str, Document]

    @cached_property
    def statistics(self) -> dict[str, Any]:
        """Of the scope's documents, or scores would tell which words other tenants use."""
        stored = dict(self.store.storage)
        statistics = dict(self.store._bm25_attr)
        inside = kept(stored, self.guard.readable([each.meta for each in stored.values()]))
        return {id: statistics[id] for id in inside if id in statistics}

    @cached_property
    def average_length(self) -> float:
        lengths: list[int] = [each.doc_len for each in self.statistics.values()]
        return sum(lengths) / max(len(lengths), 1)

    @cached_property
    def frequencies(self) -> Counter[str]:
        if self.guard.scope.is_unrestricted:
            return Counter(self.store._freq_vocab_for_idf)
        return Counter(word for each in self.statistics.values() for word in each.freq_token)


class _SomeDocuments:
    restriction: _Part
    _dispatch_bm25: Callable[[], Any]

    @property
    def storage(self) -> dict[str, Document]:
        return self.restriction.documents

    @property
    def bm25_algorithm_inst(self) -> Any:
        return self._dispatch_bm25()

    @property
    def _bm25_attr(self) -> dict[str, Any]:
        return self.restriction.statistics

    @property
    def _avg_doc_len(self) -> float:
        return self.restriction.average_length

    @property
    def _freq_vocab_for_idf(self) -> Counter[str]:
        return self.restriction.frequencies

    def __del__(self) -> None:
        """The executor is the store's."""
