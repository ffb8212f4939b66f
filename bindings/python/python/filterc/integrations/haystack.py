"""Haystack's stores inside a tenant's scope, with filterc's language as their `filters`."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, TypeVar

from haystack import Document
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack.document_stores.types import DuplicatePolicy

from .. import Filter
from . import _haystack_merge
from ._common import EVERYTHING, Source, id_list, in_thread, kind_of, refuse
from ._guard import NO_SCOPE, Always, Guard, Record, Schema, detached, guard_of, kept, refuse_empty
from ._haystack_filters import read_filters
from ._haystack_glue import Glue, Table
from ._haystack_memory import InMemory
from ._haystack_saving import load_scopes, saved
from ._mistakes import report_mistakes, schema_of
from ._requests import Request

Store = TypeVar("Store")

_KNOWN = {"InMemoryDocumentStore": "haystack", "PgvectorDocumentStore": "haystack_integrations"}
# Each also with `_async` behind it. The retrievers of pgvector call the private ones.
_SEARCHES = (
    "bm25_retrieval",
    "embedding_retrieval",
    "filter_documents",
    "_embedding_retrieval",
    "_keyword_retrieval",
)
_SUMMARIES = (
    "count_documents",
    "count_documents_by_filter",
    "count_unique_metadata_by_filter",
    "get_metadata_field_min_max",
    "get_metadata_field_unique_values",
    "get_metadata_fields_info",
)
_WRITES = (
    "write_documents",
    "delete_documents",
    "delete_all_documents",
    "delete_by_filter",
    "update_by_filter",
)
_CLOSINGS = ("close", "shutdown")

_haystack_merge.install()


def wrap(store: Store, always: Always = NO_SCOPE, *, schema: Schema = None) -> Store:
    """The same store, for the same retrievers and writers, inside a scope.

    `always` binds every read, write and deletion: plain values such as `{"tenant": "acme"}`, or a
    `Filter`. Written documents must obey `schema`. `filters` are filterc's, or Haystack's own.
    """
    guard = guard_of(always, schema)
    if isinstance(store, _Scoped):
        glue = store._glue
        guard = store._guard.narrowed(guard)
    else:
        glue = _glue_of(store)
    stock: type = type(glue.store)
    wrapped: Store = object.__new__(_wrapped_class(stock))
    vars(wrapped).update(_glue=glue, _guard=guard)
    return wrapped


def _glue_of(store: Any) -> Glue:
    """Kept on the store, so that all its wrappers share one connection for writing."""
    name, _ = kind_of(type(store), _KNOWN)
    if name == "InMemoryDocumentStore":
        return InMemory(store)
    from ._haystack_pgvector import Pgvector

    glue: Glue | None = vars(store).get("_filterc_glue")
    # A copy of a store has its original's.
    if glue is None or glue.store is not store:
        glue = Pgvector(store)
        vars(store)["_filterc_glue"] = glue
    return glue


class _Scoped:
    _glue: Glue
    _guard: Guard

    def __getattr__(self, name: str) -> Any:
        """The store's settings."""
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._glue.store, name)

    def __del__(self) -> None:
        """The executor is the store's."""


class _Writes(_Scoped):
    """The wrapper has those of them that its store has."""

    def write_documents(
        self, documents: Iterable[Document], policy: DuplicatePolicy = DuplicatePolicy.NONE
    ) -> int:
        given = list(documents)
        if not all(isinstance(document, Document) for document in given):
            raise ValueError("expected a list of Documents")
        stamped = self._guard.stamped([document.meta for document in given])
        copies = [replace(each, meta=meta) for each, meta in zip(given, stamped, strict=True)]

        def write(table: Table) -> int:
            self._guard.check_overwrite(table.records([each.id for each in copies], EVERYTHING))
            return table.write(copies, policy)

        return self._glue.change(write) if copies else 0

    def delete_documents(self, document_ids: list[str]) -> None:
        _delete(self, id_list(document_ids), EVERYTHING)

    def delete_all_documents(self) -> None:
        _delete(self, None, EVERYTHING)

    def delete_by_filter(self, filters: Source) -> int:
        ids, requested = _selected(self, filters)
        if ids is None:
            refuse_empty(requested, "delete_all_documents()")
        return _delete(self, ids, requested)

    def update_by_filter(self, filters: Source, meta: dict[str, Any]) -> int:
        if filters is None:
            raise TypeError("update_by_filter needs a filter; `{}` is all documents")
        ids, requested = _selected(self, filters)

        def update(table: Table) -> int:
            records = _changeable(self, table, ids, requested)
            self._guard.additions([{**(record.metadata or {}), **meta} for record in records])
            table.update([record.id for record in records], meta)
            return len(records)

        return self._glue.change(update)


def _request(store: _Scoped, source: Any) -> Request:
    request = read_filters(source, schema_of(store._guard.scope))
    report_mistakes(request.filter, store._guard.scope)
    return request


def _selected(store: _Scoped, source: Any) -> tuple[list[str] | None, Filter]:
    """What a change applies to. The store finds the ids for a filter that only it can run."""
    request = _request(store, source)
    if request.own is None:
        return None, request.filter
    found = store._glue.view(store._guard, request).filter_documents(request.own.source)
    return [document.id for document in found], EVERYTHING


def _to_dict(store: _Scoped) -> dict[str, Any]:
    stock = store._glue.store
    return saved(stock, kind_of(type(stock), _KNOWN)[1], store._guard.scope)


def _changeable(
    store: _Scoped, table: Table, ids: list[str] | None, requested: Filter
) -> list[Record]:
    found = table.records(ids, store._guard.scope.restrict(requested))
    return store._guard.changeable(found, requested)


def _delete(store: _Scoped, ids: list[str] | None, requested: Filter) -> int:
    def delete(table: Table) -> int:
        doomed = [record.id for record in _changeable(store, table, ids, requested)]
        table.remove(doomed)
        return len(doomed)

    return store._glue.change(delete)


@functools.cache
def _wrapped_class(stock: type) -> Any:
    """Retrievers ask for their store's class. Each of its public methods is replaced."""
    members: dict[str, Any] = {}
    for name, method in inspect.getmembers(stock):
        plain = name.removesuffix("_async")
        if plain in _SEARCHES or plain in _SUMMARIES:
            members[name] = _read(method, gives_documents=plain in _SEARCHES)
        elif plain in _WRITES:
            write = getattr(_Writes, plain)
            members[name] = write if name == plain else in_thread(write)
        elif name == "to_dict":
            members[name] = _to_dict
        elif plain in _CLOSINGS:
            members[name] = _closing(name)
        elif not name.startswith("_"):
            refused = _refused(name)
            members[name] = property(refused) if isinstance(method, property) else refused
    return type(f"Filtered{stock.__name__}", (_Scoped, stock), members)


def _read(method: Callable[..., Any], gives_documents: bool) -> Callable[..., Any]:
    """The stock method, without its own filters, on a view of the documents that pass."""
    signature = inspect.signature(method)

    def call(self: _Scoped, args: Any, kwargs: Any) -> tuple[Any, Filter]:
        given = signature.bind(self._glue.store, *args, **kwargs)
        request = _request(self, given.arguments.get("filters"))
        if "filters" in given.arguments:
            given.arguments["filters"] = request.own_source
        given.arguments["self"] = self._glue.view(self._guard, request)
        return method(*given.args, **given.kwargs), request.filter

    def checked(self: _Scoped, found: Any, requested: Filter) -> Any:
        if not gives_documents:
            return found
        passes = self._guard.check_hits(requested, [Record(each.id, each.meta) for each in found])
        # The store in memory hands out the very objects that it holds.
        return [replace(each, meta=detached(each.meta)) for each in kept(found, passes)]

    def read(self: _Scoped, /, *args: Any, **kwargs: Any) -> Any:
        return checked(self, *call(self, args, kwargs))

    async def read_async(self: _Scoped, /, *args: Any, **kwargs: Any) -> Any:
        pending, requested = call(self, args, kwargs)
        return checked(self, await pending, requested)

    return functools.wraps(method)(read_async if inspect.iscoroutinefunction(method) else read)


def _closing(name: str) -> Callable[..., Any]:
    def close(self: _Scoped) -> Any:
        self._glue.close()
        return getattr(self._glue.store, name)()

    return close


def _refused(name: str) -> Callable[..., Any]:
    return lambda *args, **kwargs: refuse(name)


load_scopes(InMemoryDocumentStore, wrap)
with contextlib.suppress(ImportError):
    from haystack_integrations.document_stores.pgvector import PgvectorDocumentStore

    load_scopes(PgvectorDocumentStore, wrap)
