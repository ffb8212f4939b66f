"""LlamaIndex's vector stores, with filterc's language as their `filters`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from llama_index.core.schema import BaseNode
from llama_index.core.vector_stores.types import (
    BasePydanticVectorStore,
    VectorStoreQuery,
    VectorStoreQueryResult,
)
from pydantic import PrivateAttr

from .. import Filter, Postgres
from ._common import EVERYTHING, Scope, Source, intercept, kind_of, passing, refuse

_KNOWN = {"SimpleVectorStore": "llama_index", "PGVectorStore": "llama_index"}


def wrap(store: BasePydanticVectorStore, always: Source = None) -> BasePydanticVectorStore:
    """The same store, whose `filters` are a mapping, a string or a `Filter` of filterc.

    `always` binds every read, whatever else is asked.
    """
    name, _ = kind_of(store, _KNOWN)
    wrapped = Filtered(stores_text=store.stores_text, is_embedding_query=store.is_embedding_query)
    wrapped._store, wrapped._scope = store, Scope(always)
    if name == "PGVectorStore":
        intercept(store, "_recursively_apply_filters", _Compiled, lambda compiled: compiled.clause)
        rest = {"column": "metadata_", "type": "jsonb" if wrapped._store.use_jsonb else "json"}
        wrapped._target = Postgres(columns={"version": 1, "rest": rest}, placeholders="named")
    return wrapped


class _Compiled:
    """Stands for `MetadataFilters`. A store that misses the hook fails on it."""

    def __init__(self, clause: Any) -> None:
        self.clause = clause


class Filtered(BasePydanticVectorStore):
    """A wrapped store."""

    _store: Any = PrivateAttr()
    _scope: Scope = PrivateAttr()
    _target: Postgres | None = PrivateAttr(default=None)

    @property
    def client(self) -> Any:
        return None if self._scope.is_bound else self._store.client

    def _native(self, filter: Filter) -> _Compiled | None:
        if self._target is None or filter == EVERYTHING:
            return None
        from ._postgres import text_clause

        return _Compiled(text_clause(self._target, filter))

    def _narrowed(self, query: VectorStoreQuery) -> VectorStoreQuery:
        requested: Any = query.filters
        filter = self._scope.within(requested)
        native: Any = self._native(filter)
        if self._target is not None or filter == EVERYTHING:
            return replace(query, filters=native)
        data = self._store.data
        ids = list(data.embedding_dict)
        if query.node_ids is not None:
            ids = [id for id in query.node_ids if id in data.embedding_dict]
        # A store that was saved without metadata raises here.
        passes = passing(filter, [data.metadata_dict[id] for id in ids])
        return replace(
            query, filters=None, node_ids=[id for id, ok in zip(ids, passes, strict=True) if ok]
        )

    def query(self, query: VectorStoreQuery, **kwargs: Any) -> VectorStoreQueryResult:
        result: VectorStoreQueryResult = self._store.query(self._narrowed(query), **kwargs)
        return result

    async def aquery(self, query: VectorStoreQuery, **kwargs: Any) -> VectorStoreQueryResult:
        result: VectorStoreQueryResult = await self._store.aquery(self._narrowed(query), **kwargs)
        return result

    def get_nodes(self, node_ids: list[str] | None = None, filters: Any = None) -> list[BaseNode]:
        native = self._native(self._scope.within(filters))
        nodes: list[BaseNode] = self._store.get_nodes(_ids(node_ids, native), native)
        return nodes

    async def aget_nodes(
        self, node_ids: list[str] | None = None, filters: Any = None
    ) -> list[BaseNode]:
        native = self._native(self._scope.within(filters))
        nodes: list[BaseNode] = await self._store.aget_nodes(_ids(node_ids, native), native)
        return nodes

    def add(self, nodes: Sequence[BaseNode], **kwargs: Any) -> list[str]:
        ids: list[str] = self._store.add(nodes, **kwargs)
        return ids

    async def async_add(self, nodes: Sequence[BaseNode], **kwargs: Any) -> list[str]:
        ids: list[str] = await self._store.async_add(nodes, **kwargs)
        return ids

    def delete(self, ref_doc_id: str, **kwargs: Any) -> None:
        self._scope.refuse_if_bound("delete")
        self._store.delete(ref_doc_id, **kwargs)

    def delete_nodes(
        self, node_ids: list[str] | None = None, filters: Any = None, **kwargs: Any
    ) -> None:
        if self._scope.is_bound or filters is not None:
            refuse("delete_nodes")
        self._store.delete_nodes(node_ids, **kwargs)

    def clear(self) -> None:
        self._scope.refuse_if_bound("clear")
        self._store.clear()

    def persist(self, persist_path: str, fs: Any = None) -> None:
        self._scope.refuse_if_bound("persist")
        self._store.persist(persist_path, fs)


def _ids(node_ids: list[str] | None, native: _Compiled | None) -> list[str] | None:
    """The store wants ids or a filter, and takes no ids for any."""
    return [] if node_ids is None and native is None else node_ids
