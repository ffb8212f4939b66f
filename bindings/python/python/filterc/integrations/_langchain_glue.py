"""What the wrapper needs of each of LangChain's stores, and how most of them provide it."""

import asyncio
import copy
import uuid
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from langchain_core.documents import Document

from .. import Filter
from ._common import EVERYTHING, require
from ._guard import Guard, Metadata, Record, Schema, detached
from ._locks import locked
from ._requests import Request, read_either


@dataclass
class Batch:
    """Documents to add."""

    ids: list[Any]
    texts: list[str]
    metadata: list[dict[str, Any]]
    embeddings: list[list[float]] | None
    keywords: dict[str, Any]


class Glue:
    """It knows one store and no scope, so all wrappers of that store share it."""

    search_keywords: Collection[str] = ()
    """Those that this store obeys, beside the ones that all do."""
    filter_keywords: Collection[str] = ("filter",)
    """The names under which a search takes its filter."""
    add_keywords: Collection[str] = ()
    overwritten: Collection[str] = ()
    """Fields for which a hit does not show the user's value."""

    def __init__(self, store: Any, schema: Schema) -> None:
        self.store = store
        self.shown: dict[str, Any] = {}
        """The store's settings that LangChain's own components read."""

    # Reading

    def request(self, source: Any, schema: Schema) -> Request:
        """Reads a filter of ours, or of the store's own."""
        return read_either(source, schema, "langchain")

    def search(self, name: str, guard: Guard, request: Request) -> Callable[..., Any]:
        """The store's method of this name, bound to the scope and the filter."""
        if _is_open(guard, request):
            return partial(getattr(self.store, name), filter=None)
        native = self.native(guard, request.filter)
        if request.own is not None:
            native = self.joined(native, request.own.source)
        return partial(getattr(self.store, name), filter=native)

    async def asearch(self, name: str, guard: Guard, request: Request) -> Callable[..., Any]:
        return await asyncio.to_thread(self.search, name, guard, request)

    def native(self, guard: Guard, requested: Filter) -> Any:
        """What the store's searches take as `filter`."""
        raise NotImplementedError

    def joined(self, native: Any, own: Any) -> Any:
        """What passes both our filter and one of the store's own."""
        raise NotImplementedError

    def search_arguments(self, name: str, given: dict[str, Any]) -> dict[str, Any]:
        return given

    def get(self, ids: list[Any]) -> list[Document]:
        documents: list[Document] = self.store.get_by_ids(ids)
        return documents

    async def aget(self, ids: list[Any]) -> list[Document]:
        documents: list[Document] = await self.store.aget_by_ids(ids)
        return documents

    def as_filtered(self, metadata: Metadata) -> Metadata:
        """A document's metadata as the engine's filter sees it."""
        return metadata

    def hit_record(self, hit: Document) -> Record:
        return Record(hit.id, self.as_filtered(hit.metadata))

    # Writing

    def new_id(self) -> str:
        return str(uuid.uuid4())

    def stamp(self, guard: Guard, batch: Batch) -> None:
        added = guard.additions([self.as_filtered(each) for each in batch.metadata])
        pairs = zip(batch.metadata, added, strict=True)
        batch.metadata = [detached(given) | values for given, values in pairs]

    def add(self, guard: Guard, batch: Batch) -> None:
        self.stamp(guard, batch)
        with locked(batch.ids):
            guard.check_overwrite(self.records(batch.ids))
            self.write(guard, batch)

    async def aadd(self, guard: Guard, batch: Batch) -> None:
        await asyncio.to_thread(self.add, guard, batch)

    def delete(self, guard: Guard, ids: list[Any] | None, requested: Filter) -> None:
        """Without ids, all that passes the filter."""
        if ids is None:
            ids = self.candidates(guard, requested)
        with locked(ids):
            doomed = self.doomed(guard, self.records(ids), requested) if ids else []
            if doomed:
                self.remove(guard, doomed)

    async def adelete(self, guard: Guard, ids: list[Any] | None, requested: Filter) -> None:
        await asyncio.to_thread(self.delete, guard, ids, requested)

    def doomed(self, guard: Guard, records: Sequence[Record], requested: Filter) -> list[Record]:
        return guard.changeable(records, requested)

    def records(self, ids: Sequence[Any]) -> list[Record]:
        """Whatever is stored under these ids, whoever it belongs to."""
        raise NotImplementedError

    def candidates(self, guard: Guard, requested: Filter) -> list[Any]:
        """The ids of at least all records that pass."""
        raise NotImplementedError

    def write(self, guard: Guard, batch: Batch) -> None:
        self.store.add_texts(batch.texts, batch.metadata, ids=batch.ids, **batch.keywords)

    def remove(self, guard: Guard, records: Sequence[Record]) -> None:
        self.store.delete([record.id for record in records])


class Funnel(Glue):
    """A store whose searches all end in one private method. Some of those searches drop the filter
    on the way there, so it is added at the end."""

    method: str

    def __init__(self, store: Any, schema: Schema) -> None:
        super().__init__(store, schema)
        require(store, self.method)

    def bound(self, store: Any, guard: Guard, request: Request) -> Callable[..., Any]:
        """What takes the method's place in `store`, a copy that serves one search."""
        raise NotImplementedError

    def search(self, name: str, guard: Guard, request: Request) -> Callable[..., Any]:
        store = copy.copy(self.store)
        if not _is_open(guard, request):
            vars(store)[self.method] = self.bound(store, guard, request)
        search: Callable[..., Any] = getattr(store, name)
        return search


def _is_open(guard: Guard, request: Request) -> bool:
    return guard.scope.is_unrestricted and request.filter == EVERYTHING and request.own is None
