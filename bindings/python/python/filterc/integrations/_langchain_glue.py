"""What the wrapper needs of each of LangChain's stores, and how most of them provide it."""

import asyncio
import uuid
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from langchain_core.documents import Document

from .. import Diagnostic, Filter, FilterError
from ._common import EVERYTHING
from ._guard import Guard, Metadata, Record, Schema, detached
from ._locks import locked

# Without a schema, each search reads the metadata of every document.
MAX_SCANNED = 10_000


def too_many(store: Any) -> FilterError:
    message = (
        f"{type(store).__name__} cannot run a filter exactly on more than "
        f"{MAX_SCANNED:,} documents without a schema; pass `schema=` to `wrap`"
    )
    return FilterError([Diagnostic("not_expressible", message, "")])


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
    add_keywords: Collection[str] = ()
    overwritten: Collection[str] = ()
    """Fields for which a hit does not show the user's value."""

    def __init__(self, store: Any, schema: Schema) -> None:
        self.store = store

    # Reading

    def search(self, name: str, guard: Guard, requested: Filter) -> Callable[..., Any]:
        """The store's method of this name, bound to the scope and the filter."""
        is_open = guard.scope.is_unrestricted and requested == EVERYTHING
        native = None if is_open else self.native(guard, requested)
        return partial(getattr(self.store, name), filter=native)

    async def asearch(self, name: str, guard: Guard, requested: Filter) -> Callable[..., Any]:
        return await asyncio.to_thread(self.search, name, guard, requested)

    def native(self, guard: Guard, requested: Filter) -> Any:
        """What the store's searches take as `filter`."""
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


def passing_ids(guard: Guard, requested: Filter, records: Sequence[Record]) -> list[Any]:
    passes = guard.passing(requested, [record.metadata for record in records])
    return [record.id for record, ok in zip(records, passes, strict=True) if ok]
