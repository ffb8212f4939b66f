"""LangChain's vector stores, with filterc's language as their `filter`."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import VectorStore

from . import _langchain_engines as engines
from . import _langchain_stores as stores
from ._common import Scope, Source, full_name, kind_of, refuse

# By the name of each store, its package and its glue.
_KNOWN: dict[str, tuple[str, Callable[..., stores.Glue]]] = {
    "InMemoryVectorStore": ("langchain_core", stores.InMemory),
    "PGVector": ("langchain_postgres", stores.PGVector),
    "PGVectorStore": ("langchain_postgres", stores.PGVectorStore),
    "QdrantVectorStore": ("langchain_qdrant", stores.Qdrant),
    "Chroma": ("langchain_chroma", engines.Chroma),
    "LanceDB": ("langchain_community", engines.LanceDb),
    "MongoDBAtlasVectorSearch": ("langchain_mongodb", engines.MongoDb),
    "OpenSearchVectorSearch": ("langchain_community", engines.OpenSearch),
}
_TAKE_A_SCHEMA = ("QdrantVectorStore", "Chroma", "OpenSearchVectorSearch")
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
ADDITIONS = ("add_texts", "add_documents", "add_embeddings")
# The stores ignore other keywords, or let them replace the filter.
_KEYWORDS = {
    *("query", "embedding", "k", "fetch_k", "lambda_mult", "score_threshold", "offset"),
    *("search_params", "consistency", "hybrid_fusion", "hybrid_search_config", "fts_query"),
}


def wrap(
    store: VectorStore, always: Source = None, *, schema: Mapping[str, object] | None = None
) -> VectorStore:
    """The same store, whose `filter=` takes a mapping, a string or a `Filter` of filterc.

    `always` binds every read, whatever else is asked. `schema` is for Qdrant, Chroma and
    OpenSearch, which then filter by themselves, on documents that obey it.
    """
    name, known = kind_of(store, {name: package for name, (package, _) in _KNOWN.items()})
    for search in (*SEARCHES, *(f"a{search}" for search in SEARCHES)):
        if getattr(type(store), search, None) is not getattr(known, search, None):
            raise TypeError(f"filterc cannot wrap {full_name(store)}: it has its own {search}")
    glue = _KNOWN[name][1]
    if name in _TAKE_A_SCHEMA:
        return Filtered(glue(store, schema), always)
    if schema is not None:
        raise TypeError(f"`schema` is for {', '.join(_TAKE_A_SCHEMA)}; {name} needs none")
    return Filtered(glue(store), always)


def _search(name: str) -> Callable[..., Any]:
    def search(self: "Filtered", /, *args: Any, **kwargs: Any) -> Any:
        kwargs, filter = self._arguments(name, args, kwargs)
        return self._glue.search(name, filter)(**kwargs)

    async def asearch(self: "Filtered", /, *args: Any, **kwargs: Any) -> Any:
        kwargs, filter = self._arguments(name, args, kwargs)
        return await (await self._glue.asearch(name, filter))(**kwargs)

    return asearch if name.startswith("a") else search


def _addition(name: str) -> Callable[..., Any]:
    return lambda self, /, *args, **kwargs: getattr(self._store, name)(*args, **kwargs)


@functools.cache
def _positional(store: type, method: str) -> list[str]:
    """The names of the parameters, or the usual ones where a store only passes them on."""
    parameters = list(inspect.signature(getattr(store, method)).parameters.values())[1:]
    names = [each.name for each in parameters if each.kind == each.POSITIONAL_OR_KEYWORD]
    return names or ["query", "k", "filter"]


class Filtered(VectorStore):
    """A wrapped store. It has no other methods than those of `VectorStore` and the searches."""

    def __init__(self, glue: stores.Glue, always: Source) -> None:
        self._glue, self._store, self._scope = glue, glue.store, Scope(always)

    def _arguments(self, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        if not hasattr(self._store, name):
            raise NotImplementedError(f"{type(self._store).__name__} has no {name}")
        stock: type = type(self._store)
        names = _positional(stock, name)
        if len(args) > len(names) or not kwargs.keys().isdisjoint(names[: len(args)]):
            raise TypeError(f"{name} takes the positional arguments {', '.join(names)}, each once")
        given = dict(zip(names, args, strict=False)) | kwargs
        if "marginal" in name:
            given = self._glue.mmr_defaults | given
        filter = self._scope.within(given.pop("filter", None))
        if unknown := given.keys() - _KEYWORDS:
            raise TypeError(f"{name} takes no {', '.join(sorted(unknown))} here")
        return given, filter

    similarity_search = _search("similarity_search")

    @property
    def embeddings(self) -> Embeddings | None:
        embeddings: Embeddings | None = self._store.embeddings
        return embeddings

    def get_by_ids(self, ids: Sequence[str], /) -> list[Document]:
        return self._glue.admitted(self._store.get_by_ids(ids), self._scope.always)

    async def aget_by_ids(self, ids: Sequence[str], /) -> list[Document]:
        return await self._glue.aadmitted(await self._store.aget_by_ids(ids), self._scope.always)

    def delete(self, ids: list[str] | None = None, **kwargs: Any) -> Any:
        self._check_deletion(kwargs)
        return self._store.delete(ids, **kwargs)

    async def adelete(self, ids: list[str] | None = None, **kwargs: Any) -> Any:
        self._check_deletion(kwargs)
        return await self._store.adelete(ids, **kwargs)

    def _check_deletion(self, kwargs: dict[str, Any]) -> None:
        if self._scope.is_bound or "filter" in kwargs:
            refuse("delete")

    @classmethod
    def from_texts(cls, *args: Any, **kwargs: Any) -> "Filtered":
        raise NotImplementedError("make the store, and then wrap it")


for _prefix in ("", "a"):
    for _name in SEARCHES:
        setattr(Filtered, _prefix + _name, _search(_prefix + _name))
    for _name in ADDITIONS:
        setattr(Filtered, _prefix + _name, _addition(_prefix + _name))
