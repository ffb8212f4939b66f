"""LangChain's stores inside a tenant's scope, with filterc's language as their `filter`."""

import functools
import hashlib
import importlib
import inspect
import json
import uuid
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar, overload

from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.indexing import RecordManager
from langchain_core.stores import BaseStore
from langchain_core.vectorstores import VectorStore, VectorStoreRetriever

from .. import Filter
from .._scope import schema_json
from ._common import EVERYTHING, Source, full_name, id_list, kind_of, refuse_keywords
from ._guard import (
    NO_SCOPE,
    Always,
    Guard,
    Schema,
    detached,
    guard_of,
    kept,
    refuse_empty,
    refuse_overwritten,
)
from ._langchain_docstore import ScopedDocstore
from ._langchain_glue import Batch, Glue
from ._langchain_records import ScopedRecords
from ._mistakes import report_mistakes, schema_of
from ._requests import Request

Value = TypeVar("Value")

# By the name of each store: its package, and the module and the class of its glue.
_KNOWN = {
    "InMemoryVectorStore": ("langchain_core", "_langchain_memory", "InMemory"),
    "PGVector": ("langchain_postgres", "_langchain_postgres", "PGVector"),
    "PGVectorStore": ("langchain_postgres", "_langchain_postgres", "PGVectorStore"),
    "QdrantVectorStore": ("langchain_qdrant", "_langchain_qdrant", "Qdrant"),
    "Chroma": ("langchain_chroma", "_langchain_chroma", "Chroma"),
    "LanceDB": ("langchain_community", "_langchain_lancedb", "LanceDb"),
    "MongoDBAtlasVectorSearch": ("langchain_mongodb", "_langchain_mongodb", "MongoDb"),
    "OpenSearchVectorSearch": ("langchain_community", "_langchain_opensearch", "OpenSearch"),
}
_PACKAGES = {name: package for name, (package, _, _) in _KNOWN.items()}
# Each also with an `a` in front. `search` and the retrievers call these.
SEARCHES = (
    "similarity_search",
    "similarity_search_by_vector",
    "similarity_search_with_score",
    "similarity_search_with_score_by_vector",
    "similarity_search_with_relevance_scores",
    "similarity_search_by_vector_with_relevance_scores",
    "max_marginal_relevance_search",
    "max_marginal_relevance_search_by_vector",
    "max_marginal_relevance_search_with_score",
    "max_marginal_relevance_search_with_score_by_vector",
)
_WRITES = ("add_texts", "add_documents", "add_embeddings", "delete")
_SEARCH_OF_RETRIEVER = {
    "similarity": "similarity_search",
    "similarity_score_threshold": "similarity_search_with_relevance_scores",
    "mmr": "max_marginal_relevance_search",
}


@overload
def wrap(store: VectorStore, always: Always = ..., *, schema: Schema = ...) -> "Filtered": ...
@overload
def wrap(
    store: BaseStore[str, Value], always: Always = ..., *, schema: Schema = ...
) -> BaseStore[str, Value]: ...
@overload
def wrap(store: RecordManager, always: Always = ..., *, schema: Schema = ...) -> RecordManager: ...
def wrap(store: Any, always: Always = NO_SCOPE, *, schema: Schema = None) -> Any:
    """The same vector store, docstore or record manager, inside a scope.

    `always` binds every read, write and deletion: plain values such as `{"tenant": "acme"}`, or a
    `Filter`. Written documents must obey `schema`, with which Qdrant, Chroma and OpenSearch also
    run more of a filter by themselves. `filter=` takes a filter of filterc, or the store's own.
    """
    guard = guard_of(always, schema)
    if isinstance(store, Filtered):
        glue = store._glue if schema is None else _glue_of(store._store, schema)
        return Filtered(glue, store._guard.narrowed(guard))
    if isinstance(store, ScopedDocstore | ScopedRecords):
        kind: Any = type(store)
        return kind(store._store, store._guard.narrowed(guard))
    if isinstance(store, BaseStore):
        return ScopedDocstore(store, guard)
    if isinstance(store, RecordManager):
        return ScopedRecords(store, guard)
    return Filtered(_glue_of(store, schema), guard)


def _glue_of(store: Any, schema: Schema) -> Glue:
    """Kept on the store, so that wrapping it for each request asks the engine nothing."""
    stock: type = type(store)
    make = _glue_class(stock)
    made: dict[str | None, Glue] = vars(store).setdefault("_filterc_glue", {})
    key = None if schema is None else schema_json(schema)
    glue = made.get(key)
    # A copy of a store has its original's.
    if glue is None or glue.store is not store:
        glue = make(store, None if key is None else json.loads(key))
        made[key] = glue
    return glue


@functools.cache
def _glue_class(stock: type) -> type[Glue]:
    _refuse_own(stock, SEARCHES)
    _, module, name = _KNOWN[kind_of(stock, _PACKAGES)[0]]
    glue: type[Glue] = getattr(importlib.import_module(f".{module}", __package__), name)
    return glue


@functools.cache
def _refuse_own(stock: type, methods: tuple[str, ...]) -> None:
    """What a subclass does in their place, we cannot know."""
    _, known = kind_of(stock, _PACKAGES)
    for name in (*methods, *(f"a{method}" for method in methods)):
        if getattr(stock, name, None) is not getattr(known, name, None):
            raise TypeError(f"filterc cannot wrap {full_name(stock)}: it has its own {name}")


def _search(name: str) -> Callable[..., Any]:
    def search(self: "Filtered", /, *args: Any, **kwargs: Any) -> Any:
        given, request = self._search_arguments(name, args, kwargs)
        bound = self._glue.search(name, self._guard, request)
        return self._checked(bound(**given), request.filter)

    async def asearch(self: "Filtered", /, *args: Any, **kwargs: Any) -> Any:
        given, request = self._search_arguments(name, args, kwargs)
        bound = await self._glue.asearch(name, self._guard, request)
        return self._checked(await bound(**given), request.filter)

    return asearch if name.startswith("a") else search


@functools.cache
def _positional(store: type, method: str) -> list[str]:
    """The names of the parameters, or the usual ones where a store only passes them on."""
    parameters = list(inspect.signature(getattr(store, method)).parameters.values())[1:]
    names = [each.name for each in parameters if each.kind == each.POSITIONAL_OR_KEYWORD]
    return names or ["query", "k", "filter"]


class Filtered(VectorStore):
    """A wrapped store. It has no other methods than those of `VectorStore`, the searches,
    `add_embeddings` and `key_encoder`."""

    def __init__(self, glue: Glue, guard: Guard) -> None:
        self._glue = glue
        self._store = glue.store
        self._guard = guard
        self._refuse_overwritten(guard.scope.filter)
        vars(self).update(glue.shown)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """Self-query chooses its translator by the store's class."""
        return type(self._store)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        """Otherwise a copy would be of that class."""
        return Filtered, (self._glue, self._guard)

    @property
    def embeddings(self) -> Embeddings | None:
        embeddings: Embeddings | None = self._store.embeddings
        return embeddings

    similarity_search = _search("similarity_search")

    def as_retriever(self, **kwargs: Any) -> VectorStoreRetriever:
        """The retriever would ignore a `filter` or `k` outside of `search_kwargs`."""
        known = VectorStoreRetriever.model_fields.keys() - {"vectorstore"}
        refuse_keywords("as_retriever", kwargs, known)
        retriever = super().as_retriever(**kwargs)
        search = _SEARCH_OF_RETRIEVER[retriever.search_type]
        self._search_arguments(search, (), retriever.search_kwargs)
        return retriever

    def get_by_ids(self, ids: Sequence[str], /) -> list[Document]:
        wanted = id_list(ids)
        return self._readable(self._glue.get(wanted)) if wanted else []

    async def aget_by_ids(self, ids: Sequence[str], /) -> list[Document]:
        wanted = id_list(ids)
        return self._readable(await self._glue.aget(wanted)) if wanted else []

    def add_texts(
        self,
        texts: Iterable[str],
        metadatas: list[dict[str, Any]] | None = None,
        ids: Sequence[str | None] | None = None,
        **kwargs: Any,
    ) -> list[str]:
        return self._add(self._batch(texts, metadatas, ids, None, **kwargs))

    async def aadd_texts(
        self,
        texts: Iterable[str],
        metadatas: list[dict[str, Any]] | None = None,
        ids: Sequence[str | None] | None = None,
        **kwargs: Any,
    ) -> list[str]:
        return await self._aadd(self._batch(texts, metadatas, ids, None, **kwargs))

    def add_documents(
        self, documents: list[Document], ids: Sequence[str] | None = None, **kwargs: Any
    ) -> list[str]:
        return self._add(self._batch_of_documents(documents, ids, kwargs))

    async def aadd_documents(
        self, documents: list[Document], ids: Sequence[str] | None = None, **kwargs: Any
    ) -> list[str]:
        return await self._aadd(self._batch_of_documents(documents, ids, kwargs))

    def add_embeddings(self, *args: Any, **kwargs: Any) -> list[str]:
        """With the parameters of the store's own."""
        return self._add(self._batch_of_embeddings("add_embeddings", args, kwargs))

    async def aadd_embeddings(self, *args: Any, **kwargs: Any) -> list[str]:
        return await self._aadd(self._batch_of_embeddings("aadd_embeddings", args, kwargs))

    def delete(
        self,
        ids: list[str] | None = None,
        *,
        filter: Source = None,
        delete_all: bool = False,
        **kwargs: Any,
    ) -> bool:
        """Deletes what the scope could have written: by id, by filter, by both, or all of it."""
        wanted, requested = self._deletion(ids, filter, delete_all, kwargs)
        if wanted != []:
            self._glue.delete(self._guard, wanted, requested)
        return True

    async def adelete(
        self,
        ids: list[str] | None = None,
        *,
        filter: Source = None,
        delete_all: bool = False,
        **kwargs: Any,
    ) -> bool:
        wanted, requested = self._deletion(ids, filter, delete_all, kwargs)
        if wanted != []:
            await self._glue.adelete(self._guard, wanted, requested)
        return True

    def key_encoder(self, document: Document) -> str:
        """For `index()`, whose own ids are the same for two tenants with the same document."""
        parts = [self._guard.digest, document.page_content, document.metadata]
        digest = hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).digest()
        return str(uuid.UUID(bytes=digest[:16]))

    @classmethod
    def from_texts(cls, *args: Any, **kwargs: Any) -> "Filtered":
        raise NotImplementedError("make the store, and then wrap it")

    def _refuse_overwritten(self, filter: Filter) -> None:
        if self._glue.overwritten:
            refuse_overwritten(filter, self._glue.overwritten, type(self._store).__name__)

    def _request(self, source: Any) -> Request:
        request = self._glue.request(source, schema_of(self._guard.scope))
        self._refuse_overwritten(request.filter)
        report_mistakes(request.filter, self._guard.scope)
        return request

    def _by_name(self, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
        stock: type = type(self._store)
        if not hasattr(stock, name):
            raise NotImplementedError(f"{stock.__name__} has no {name}")
        names = _positional(stock, name)
        if len(args) > len(names) or not kwargs.keys().isdisjoint(names[: len(args)]):
            raise TypeError(f"{name} takes the positional arguments {', '.join(names)}, each once")
        return dict(zip(names, args, strict=False)) | kwargs

    def _search_arguments(
        self, name: str, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> tuple[dict[str, Any], Request]:
        given = self._by_name(name, args, kwargs)
        known = {"query", "embedding", "k", *self._glue.search_keywords}
        known.update(self._glue.filter_keywords)
        if "marginal" in name:
            known |= {"fetch_k", "lambda_mult"}
        if "relevance_scores" in name:
            known |= {"score_threshold"}
        refuse_keywords(name, given, known)
        taken = {keyword: given.pop(keyword, None) for keyword in self._glue.filter_keywords}
        filters = {keyword: each for keyword, each in taken.items() if each is not None}
        if len(filters) > 1:
            raise TypeError(f"{name} takes only one of {', '.join(filters)}")
        request = self._request(next(iter(filters.values()), None))
        return self._glue.search_arguments(name, given), request

    def _checked(self, hits: list[Any], requested: Filter) -> list[Any]:
        """A hit is a document, or a document and its score."""
        documents = [hit[0] if isinstance(hit, tuple) else hit for hit in hits]
        for document in documents:
            document.metadata = detached(document.metadata)
        records = list(map(self._glue.hit_record, documents))
        return kept(hits, self._guard.check_hits(requested, records))

    def _readable(self, documents: list[Document]) -> list[Document]:
        for document in documents:
            document.metadata = detached(document.metadata)
        metadata = [self._glue.as_filtered(document.metadata) for document in documents]
        return kept(documents, self._guard.readable(metadata))

    def _batch(
        self,
        texts: Iterable[str],
        metadatas: Iterable[dict[str, Any] | None] | None,
        ids: Iterable[Any] | None,
        embeddings: Iterable[list[float]] | None,
        /,
        **keywords: Any,
    ) -> Batch:
        stock: type = type(self._store)
        _refuse_own(stock, _WRITES)
        # `index()` passes `batch_size` to every store.
        refuse_keywords("adding", keywords, {"batch_size", *self._glue.add_keywords})
        if isinstance(texts, str):
            raise TypeError("expected a list of texts, not a single text")
        texts = list(texts)
        batch = Batch(
            ids=[
                self._glue.new_id() if id in (None, "") else id
                for id in id_list(ids or [None] * len(texts))
            ],
            texts=texts,
            metadata=[each or {} for each in metadatas or [None] * len(texts)],
            embeddings=None if embeddings is None else list(embeddings),
            keywords={name: keywords[name] for name in keywords.keys() & self._glue.add_keywords},
        )
        lists = {"ids": batch.ids, "metadatas": batch.metadata, "embeddings": batch.embeddings}
        for name, given in lists.items():
            if given is not None and len(given) != len(texts):
                raise ValueError(f"there are {len(given)} {name} for {len(texts)} texts")
        return batch

    def _batch_of_documents(
        self, documents: Iterable[Document], ids: Sequence[str] | None, keywords: dict[str, Any]
    ) -> Batch:
        documents = list(documents)
        texts = [document.page_content for document in documents]
        metadata = [document.metadata for document in documents]
        own_ids = [document.id for document in documents]
        return self._batch(texts, metadata, ids or own_ids, None, **keywords)

    def _batch_of_embeddings(self, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Batch:
        given = self._by_name(name, args, kwargs)
        if "text_embeddings" in given:
            pairs = list(given.pop("text_embeddings"))
        elif "texts" in given and "embeddings" in given:
            pairs = list(zip(given.pop("texts"), given.pop("embeddings"), strict=True))
        else:
            raise TypeError(f"{name} needs texts and their embeddings")
        texts = [text for text, _ in pairs]
        embeddings = [embedding for _, embedding in pairs]
        metadata = given.pop("metadatas", None)
        ids = given.pop("ids", None)
        return self._batch(texts, metadata, ids, embeddings, **given)

    def _add(self, batch: Batch) -> list[str]:
        if batch.ids:
            self._glue.add(self._guard, batch)
        return batch.ids

    async def _aadd(self, batch: Batch) -> list[str]:
        if batch.ids:
            await self._glue.aadd(self._guard, batch)
        return batch.ids

    def _deletion(
        self, ids: list[str] | None, filter: Source, delete_all: bool, keywords: dict[str, Any]
    ) -> tuple[list[Any] | None, Filter]:
        stock: type = type(self._store)
        _refuse_own(stock, _WRITES)
        refuse_keywords("delete", keywords, ("ids", "filter", "delete_all"))
        if delete_all:
            if ids is not None or filter is not None:
                raise TypeError("delete takes `delete_all` alone, without ids or a filter")
            return None, EVERYTHING
        requested = self._request(filter).translated()
        if ids is None:
            refuse_empty(requested, "delete(delete_all=True)")
            return None, requested
        return id_list(ids), requested


for _name in SEARCHES:
    setattr(Filtered, _name, _search(_name))
    setattr(Filtered, f"a{_name}", _search(f"a{_name}"))
