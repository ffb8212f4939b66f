"""LangChain's store on Chroma."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from chromadb.errors import ChromaError

from .. import Filter, Target
from ._guard import Guard, Metadata, Record, Schema
from ._langchain_glue import Batch, Funnel
from ._nearest import NO_SCHEMA, Nearest, in_pages, narrowest, passing_ids
from ._requests import Request

_COLUMNS = ("ids", "documents", "metadatas", "distances", "embeddings")
_SCANNED_PAGE = 5_000
_OVERLAP = 50


class Chroma(Funnel):
    method = "_Chroma__query_collection"
    search_keywords = ("where_document",)

    def __init__(self, store: Any, schema: Schema) -> None:
        super().__init__(store, schema)
        self.target = Target("chroma-native", schema=schema or NO_SCHEMA)

    def bound(self, store: Any, guard: Guard, request: Request) -> Callable[..., Any]:
        own = getattr(store, self.method)
        where, is_exact = narrowest(self.target, guard.scope.restrict(request.filter))
        if request.own is not None:
            theirs = request.own.source
            where = theirs if where is None else {"$and": [where, theirs]}
        if is_exact:
            return lambda **given: own(**given | {"where": where})

        def search(n_results: int, **given: Any) -> Any:
            def fetch(limit: int, ids: list[Any] | None) -> tuple[Any, list[Record]]:
                query = partial(own, **given | {"n_results": limit, "where": where})
                answer = query() if ids is None else self.among(query, ids)
                return answer, _records(answer["ids"][0], answer["metadatas"][0])

            nearest = Nearest(guard, request.filter, fetch, partial(self.scan, where))
            answer, positions = nearest.find(n_results)
            columns = [name for name in _COLUMNS if answer.get(name) is not None]
            return {name: [[answer[name][0][at] for at in positions]] for name in columns}

        return search

    def among(self, query: Callable[..., Any], ids: list[Any]) -> Any:
        """Chroma fails on an id that has been deleted meanwhile."""
        while ids:
            try:
                return query(ids=ids)
            except ChromaError:
                remaining = self.store.get(ids=ids, include=[])["ids"]
                if len(remaining) == len(ids):
                    raise
                ids = remaining
        return {name: [[]] for name in _COLUMNS}

    def as_filtered(self, metadata: Metadata) -> Metadata:
        """Chroma does not store a None."""
        return {name: held for name, held in metadata.items() if held is not None}

    def read(self, **which: Any) -> list[Record]:
        found = self.store.get(**which, include=["metadatas"])
        return _records(found["ids"], found["metadatas"])

    def scan(self, where: Any) -> Iterator[Record]:
        """Some come twice. A deletion moves later records to earlier offsets, so a page counts only
        if it starts within the last."""
        offset = 0
        last: set[Any] = set()
        while True:
            page = self.read(where=where, limit=_SCANNED_PAGE, offset=offset)
            if offset > 0 and not (page and page[0].id in last):
                offset = max(0, offset - _SCANNED_PAGE // 2)
                continue
            yield from page
            if len(page) < _SCANNED_PAGE:
                return
            last = {record.id for record in page}
            offset += _SCANNED_PAGE - _OVERLAP

    def records(self, ids: Sequence[Any]) -> list[Record]:
        return [record for part in in_pages(dict.fromkeys(ids)) for record in self.read(ids=part)]

    def candidates(self, guard: Guard, requested: Filter) -> list[Any]:
        where = narrowest(self.target, guard.scope.restrict(requested)).native
        return list(passing_ids(guard, requested, self.scan(where)))

    def write(self, guard: Guard, batch: Batch) -> None:
        # Chroma keeps the old keys that the new metadata lacks, so the two must pass together.
        stored = {record.id: record.metadata or {} for record in self.records(batch.ids)}
        pairs = zip(batch.ids, batch.metadata, strict=True)
        guard.additions([self.as_filtered({**stored.get(id, {}), **new}) for id, new in pairs])
        super().write(guard, batch)

    def remove(self, guard: Guard, records: Sequence[Record]) -> None:
        for page in in_pages(records):
            super().remove(guard, page)


def _records(ids: Sequence[Any], metadata: Sequence[Metadata | None]) -> list[Record]:
    return [Record(id, each or {}) for id, each in zip(ids, metadata, strict=True)]
