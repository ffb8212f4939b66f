"""LlamaIndex's stores inside a tenant's scope, with filterc's language as their `filters`."""

import functools
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any, overload

from llama_index.core import StorageContext
from llama_index.core.indices.base import BaseIndex
from llama_index.core.schema import BaseNode
from llama_index.core.storage.docstore.keyval_docstore import KVDocumentStore
from llama_index.core.storage.docstore.types import BaseDocumentStore
from llama_index.core.vector_stores.types import (
    BasePydanticVectorStore,
    MetadataFilters,
    VectorStoreQuery,
    VectorStoreQueryResult,
)
from pydantic import PrivateAttr

from .. import Filter, FilterError
from ._common import as_filter, id_list, kind_of, refuse, refuse_keywords
from ._guard import (
    NO_SCOPE,
    Always,
    Guard,
    Record,
    Schema,
    guard_of,
    kept,
    refuse_empty,
    refuse_overwritten,
)
from ._llama_index_context import NoGraphStore, ScopedIndexStore
from ._llama_index_docstore import ScopedDocstore
from ._llama_index_nodes import OVERWRITTEN, shown, stamped
from ._llama_index_retrievers import check_keywords
from ._llama_index_stores import Pgvector, Selection, Simple
from ._mistakes import report_mistakes, schema_of
from ._requests import Request, left_to_the_store, read_theirs

_KNOWN = dict.fromkeys(("SimpleVectorStore", "PGVectorStore"), "llama_index")
# An index passes its own keywords on to the store.
_INDEX_KEYWORDS = ("show_progress",)


@overload
def wrap(
    store: BasePydanticVectorStore, always: Always = ..., *, schema: Schema = ...
) -> BasePydanticVectorStore: ...
@overload
def wrap(
    store: BaseDocumentStore, always: Always = ..., *, schema: Schema = ...
) -> BaseDocumentStore: ...
@overload
def wrap(
    store: StorageContext, always: Always = ..., *, schema: Schema = ...
) -> StorageContext: ...
def wrap(store: Any, always: Always = NO_SCOPE, *, schema: Schema = None) -> Any:
    """The same storage context, vector store or docstore, inside a scope.

    `always` binds every read, write and deletion: plain values such as `{"tenant": "acme"}`, or a
    `Filter`. Written nodes must obey `schema`. `filters` are filterc's, or `MetadataFilters`.
    """
    guard = guard_of(always, schema)
    refuse_overwritten(guard.scope.filter, OVERWRITTEN, "LlamaIndex")
    if isinstance(store, StorageContext):
        return _context(store, guard)
    if isinstance(store, KVDocumentStore | ScopedDocstore):
        return _docstore(store, guard)
    if isinstance(store, BaseIndex):
        raise TypeError("wrap the index's `storage_context`, and load the index from the result")
    return _vector_store(store, guard, None)


def _context(context: StorageContext, guard: Guard) -> StorageContext:
    docstore = _docstore(context.docstore, guard)
    indexes = context.index_store
    if isinstance(indexes, ScopedIndexStore):
        indexes = indexes._store
    stores = context.vector_stores.items()
    no_graph: Any = NoGraphStore()
    return StorageContext(
        docstore=docstore,
        index_store=ScopedIndexStore(indexes, docstore),
        vector_stores={name: _vector_store(store, guard, docstore) for name, store in stores},
        graph_store=no_graph,
    )


def _docstore(store: BaseDocumentStore, guard: Guard) -> ScopedDocstore:
    if isinstance(store, ScopedDocstore):
        return ScopedDocstore(store._store, store._guard.narrowed(guard))
    return ScopedDocstore(store, guard)


def _vector_store(store: Any, guard: Guard, docstore: ScopedDocstore | None) -> "Filtered":
    if isinstance(store, Filtered):
        glue = store._glue
        guard = store._guard.narrowed(guard)
        docstore = docstore or store._docstore
    else:
        stock: type = type(store)
        glue = _glue_class(stock)(store)
    wrapped = Filtered(stores_text=store.stores_text, is_embedding_query=store.is_embedding_query)
    # Pydantic's own private attributes take most of the time that wrapping may.
    vars(wrapped).update(_glue=glue, _guard=guard, _docstore=docstore)
    return wrapped


@functools.cache
def _glue_class(stock: type) -> type[Simple | Pgvector]:
    name, _ = kind_of(stock, _KNOWN)
    return Pgvector if name == "PGVectorStore" else Simple


class Filtered(BasePydanticVectorStore):
    """A wrapped store."""

    if TYPE_CHECKING:
        _glue: Simple | Pgvector = PrivateAttr(init=False)
        _guard: Guard = PrivateAttr(init=False)
        _docstore: ScopedDocstore | None = PrivateAttr(init=False)

    @property
    def client(self) -> Any:
        return self._glue.store.client if self._guard.scope.is_unrestricted else None

    def query(self, query: VectorStoreQuery, **kwargs: Any) -> VectorStoreQueryResult:
        requested, bound = self._bound(query, kwargs)
        return self._checked(self._glue.store.query(bound, **kwargs), requested)

    async def aquery(self, query: VectorStoreQuery, **kwargs: Any) -> VectorStoreQueryResult:
        requested, bound = self._bound(query, kwargs)
        return self._checked(await self._glue.store.aquery(bound, **kwargs), requested)

    def get_nodes(self, node_ids: list[str] | None = None, filters: Any = None) -> list[BaseNode]:
        request = _request(filters, self._guard)
        nodes = self._glue.store.get_nodes(*self._lookup(node_ids, request))
        return self._checked_nodes(nodes, request.filter)

    async def aget_nodes(
        self, node_ids: list[str] | None = None, filters: Any = None
    ) -> list[BaseNode]:
        request = _request(filters, self._guard)
        nodes = await self._glue.store.aget_nodes(*self._lookup(node_ids, request))
        return self._checked_nodes(nodes, request.filter)

    def add(self, nodes: Sequence[BaseNode], **kwargs: Any) -> list[str]:
        nodes = self._stamped(nodes, kwargs)
        self._glue.add(self._guard, nodes)
        return [node.node_id for node in nodes]

    async def async_add(self, nodes: Sequence[BaseNode], **kwargs: Any) -> list[str]:
        nodes = self._stamped(nodes, kwargs)
        await self._glue.aadd(self._guard, nodes)
        return [node.node_id for node in nodes]

    def delete(self, ref_doc_id: str, **kwargs: Any) -> None:
        self._glue.delete(self._guard, _of_source(ref_doc_id, kwargs))

    async def adelete(self, ref_doc_id: str, **kwargs: Any) -> None:
        await self._glue.adelete(self._guard, _of_source(ref_doc_id, kwargs))

    def delete_nodes(
        self, node_ids: list[str] | None = None, filters: Any = None, **kwargs: Any
    ) -> None:
        self._glue.delete(self._guard, _selection(self._guard, node_ids, filters, kwargs))

    async def adelete_nodes(
        self, node_ids: list[str] | None = None, filters: Any = None, **kwargs: Any
    ) -> None:
        await self._glue.adelete(self._guard, _selection(self._guard, node_ids, filters, kwargs))

    def clear(self) -> None:
        self._glue.delete(self._guard, Selection())

    async def aclear(self) -> None:
        await self._glue.adelete(self._guard, Selection())

    def persist(self, persist_path: str, fs: Any = None) -> None:
        """The file gets this scope's nodes, and keeps the others that it has."""
        self._glue.persist(self._guard, persist_path, fs)

    def to_dict(self, **kwargs: Any) -> dict[str, Any]:
        refuse("to_dict")

    def _bound(
        self, query: VectorStoreQuery, keywords: dict[str, Any]
    ) -> tuple[Filter, VectorStoreQuery]:
        refuse_keywords("query", keywords, self._glue.query_keywords)
        request = _request(query.filters, self._guard)
        return request.filter, self._glue.bound(self._guard, query, request)

    def _lookup(self, node_ids: list[str] | None, request: Request) -> tuple[list[str], Any]:
        """The store takes no ids for all nodes."""
        filter = self._guard.scope.restrict(request.filter)
        if node_ids is not None and not id_list(node_ids):
            filter = Filter("false")
        return node_ids or [], self._glue.native(filter, request.own_source)

    def _stamped(self, nodes: Sequence[BaseNode], keywords: dict[str, Any]) -> list[BaseNode]:
        refuse_keywords("add", keywords, _INDEX_KEYWORDS)
        copies = stamped(self._guard, list(nodes))
        for node in copies:
            # Raises for a node without one, at which the store would stop halfway.
            node.get_embedding()
        if self._docstore is not None:
            self._guard.check_overwrite(self._docstore._records([node.node_id for node in copies]))
        return copies

    def _shown(self, node: BaseNode) -> BaseNode:
        docstore = self._docstore
        return shown(self._guard, node, docstore._is_hidden if docstore else lambda id: False)

    def _checked_nodes(self, nodes: Sequence[BaseNode], requested: Filter) -> list[BaseNode]:
        records = [Record(node.node_id, node.metadata) for node in nodes]
        return list(map(self._shown, kept(nodes, self._guard.check_hits(requested, records))))

    def _checked(self, found: VectorStoreQueryResult, requested: Filter) -> VectorStoreQueryResult:
        if found.nodes is not None:
            records = [Record(node.node_id, node.metadata) for node in found.nodes]
        else:
            records = list(map(self._record, found.ids or []))
        passes = self._guard.check_hits(requested, records)
        return VectorStoreQueryResult(
            nodes=found.nodes and list(map(self._shown, kept(found.nodes, passes))),
            similarities=found.similarities and kept(found.similarities, passes),
            ids=found.ids and kept(found.ids, passes),
        )

    def _record(self, id: str) -> Record:
        """For a store without text, the caller will see the docstore's node."""
        in_docstore = self._docstore._records([id]) if self._docstore else []
        if in_docstore:
            return in_docstore[0]
        return Record(id, self._glue.store.data.metadata_dict.get(id))


def _request(source: Any, guard: Guard) -> Request:
    is_theirs = isinstance(source, MetadataFilters)
    if is_theirs:
        request = read_theirs(source, source.model_dump(mode="json"), "llama-index")
    else:
        request = Request(as_filter(source, schema_of(guard.scope)))
    try:
        refuse_overwritten(request.filter, OVERWRITTEN, "LlamaIndex")
    except FilterError as refusal:
        if not is_theirs:
            raise
        # In its own filters, these fields have always meant LlamaIndex's values.
        return left_to_the_store(source, refusal)
    report_mistakes(request.filter, guard.scope)
    return request


def _of_source(ref_doc_id: str, keywords: dict[str, Any]) -> Selection:
    refuse_keywords("delete", keywords)
    if not isinstance(ref_doc_id, str):
        raise TypeError(f"expected the id of a source document, not {ref_doc_id!r}")
    return Selection(source_id=ref_doc_id)


def _selection(
    guard: Guard, node_ids: list[str] | None, filters: Any, keywords: dict[str, Any]
) -> Selection:
    refuse_keywords("delete_nodes", keywords)
    requested = _request(filters, guard).translated()
    if node_ids is None:
        refuse_empty(requested, "clear()")
        return Selection(filter=requested)
    return Selection(node_ids=id_list(node_ids), filter=requested)


def _query_keywords(store: object) -> Collection[str] | None:
    return store._glue.query_keywords if isinstance(store, Filtered) else None


check_keywords(_query_keywords)
