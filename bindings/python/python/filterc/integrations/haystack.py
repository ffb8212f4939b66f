"""Haystack's document stores, with filterc's language as their `filters`."""

import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from .. import Filter, Postgres
from ._common import EVERYTHING, WHOLE_INDEX_SCAN, Scope, Source, kind_of, passing, refuse, require

Store = TypeVar("Store")

_KNOWN = {"InMemoryDocumentStore": "haystack", "PgvectorDocumentStore": "haystack_integrations"}
# Each also with `_async` behind it. The retrievers of pgvector call the private ones.
READS = (
    "bm25_retrieval",
    "count_documents",
    "count_documents_by_filter",
    "count_unique_metadata_by_filter",
    "embedding_retrieval",
    "filter_documents",
    "get_metadata_field_min_max",
    "get_metadata_field_unique_values",
    "get_metadata_fields_info",
    "_embedding_retrieval",
    "_keyword_retrieval",
)
HARMLESS = ("write_documents", "close", "shutdown")
DELETIONS = ("delete_documents", "delete_all_documents")
_METADATA = Postgres("meta")


def wrap(store: Store, always: Source = None) -> Store:
    """The same store, for the same retrievers, whose `filters` are a mapping in filterc's language.

    `always` binds every read, whatever else is asked.
    """
    name, _ = kind_of(store, _KNOWN)
    if name == "PgvectorDocumentStore":
        require(
            store,
            "_execute_sql",
            "_execute_sql_async",
            "_embedding_retrieval",
            "_keyword_retrieval",
        )
    stock: type = type(store)
    wrapped = object.__new__(_wrapped_class(stock))
    view = _table_view if name == "PgvectorDocumentStore" else _memory_view
    vars(wrapped).update(_store=store, _scope=Scope(always), _view=view)
    result: Store = wrapped
    return result


@functools.cache
def _wrapped_class(stock: type) -> Any:
    """Retrievers ask for their store's class. Each of its public methods is replaced."""
    members: dict[str, Any] = {"__getattr__": _setting, "__del__": lambda self: None}
    for name, method in inspect.getmembers(stock):
        plain = name.removesuffix("_async")
        if plain in READS:
            members[name] = _read(method)
        elif not name.startswith("_"):
            other = _other(name, plain)
            members[name] = property(other) if isinstance(method, property) else other
    return type(f"Filtered{stock.__name__}", (stock,), members)


def _setting(self: Any, name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    return getattr(self._store, name)


def _read(method: Callable[..., Any]) -> Callable[..., Any]:
    """The stock method, without its own filters, on a view of the documents that pass."""
    signature = inspect.signature(method)

    def read(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        given = signature.bind(self._store, *args, **kwargs)
        filter = self._scope.within(given.arguments.get("filters"))
        if "filters" in given.arguments:
            given.arguments["filters"] = None
        if filter != EVERYTHING:
            given.arguments["self"] = self._view(self._store, filter)
        return method(*given.args, **given.kwargs)

    async def read_async(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        return await read(self, *args, **kwargs)

    return functools.wraps(method)(read_async if inspect.iscoroutinefunction(method) else read)


def _other(name: str, plain: str) -> Callable[..., Any]:
    def other(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        if plain not in HARMLESS and (plain not in DELETIONS or self._scope.is_bound):
            refuse(name)
        return getattr(self._store, name)(*args, **kwargs)

    return other


def _view(store: Any, mixin: type, restriction: Any) -> Any:
    """It shares the store's attributes, and so its connections."""
    stock: type = type(store)
    view = object.__new__(_view_class(stock, mixin))
    view.__dict__, view.restriction = vars(store), restriction
    return view


@functools.cache
def _view_class(stock: type, mixin: type) -> Any:
    return type(stock.__name__, (mixin, stock), {"__slots__": ("restriction",)})


class _SomeDocuments:
    restriction: dict[str, Any]

    @property
    def storage(self) -> dict[str, Any]:
        return self.restriction

    def __del__(self) -> None:
        """The executor is the store's."""


def _memory_view(store: Any, filter: Filter) -> Any:
    stored = list(store.storage.items())
    passes = passing(filter, (document.meta for _, document in stored))
    return _view(
        store, _SomeDocuments, dict(each for each, ok in zip(stored, passes, strict=True) if ok)
    )


class _SomeRows:
    """Wherever a query names the table, it gets the rows that pass."""

    restriction: tuple[Any, list[Any]]
    """The store, and the fragments of the condition."""

    def _ensure_db_setup(self) -> None:
        self.restriction[0]._ensure_db_setup()

    async def _ensure_db_setup_async(self) -> None:
        await self.restriction[0]._ensure_db_setup_async()

    def _execute_sql(self, cursor: Any, sql_query: Any, **more: Any) -> Any:
        return self.restriction[0]._execute_sql(cursor, self._restricted(sql_query, cursor), **more)

    async def _execute_sql_async(self, cursor: Any, sql_query: Any, **more: Any) -> Any:
        query = self._restricted(sql_query, cursor)
        return await self.restriction[0]._execute_sql_async(cursor, query, **more)

    def _restricted(self, query: Any, cursor: Any) -> Any:
        from psycopg.sql import SQL, Composed, Identifier, Literal

        store, fragments = self.restriction
        parts = list(_flat(query))
        name = [Identifier(store.schema_name), SQL("."), Identifier(store.table_name)]
        places = [at for at in range(len(parts)) if parts[at : at + 3] == name]
        if not places:
            raise TypeError("filterc cannot wrap this version of PgvectorDocumentStore")
        # The store's own parameters are positional, so psycopg quotes ours into the text.
        condition = "".join(
            Literal(piece).as_string(cursor) if at % 2 else piece
            for at, piece in enumerate(fragments)
        )
        where: Any = f" WHERE {WHOLE_INDEX_SCAN} AND {condition.replace('%', '%%')}) AS "
        for at in reversed(places):
            parts[at : at + 3] = [SQL("(SELECT * FROM "), *name, SQL(where), name[2]]
        return Composed(parts)


def _table_view(store: Any, filter: Filter) -> Any:
    return _view(store, _SomeRows, (store, _METADATA.fragments(filter)))


def _flat(query: Any) -> Iterator[Any]:
    from psycopg.sql import Composed

    if isinstance(query, Composed):
        for part in query:
            yield from _flat(part)
    else:
        yield query
