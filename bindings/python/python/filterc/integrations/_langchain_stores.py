"""How each of LangChain's stores is given a filter."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from langchain_core.documents import Document

from .. import Diagnostic, Filter, FilterError, Postgres, QdrantNative
from ._common import EVERYTHING, WHOLE_INDEX_SCAN, intercept, passing, require

# Without a schema, each search reads the metadata of every document.
MAX_SCANNED = 10_000


def too_many(store: Any) -> FilterError:
    message = (
        f"{type(store).__name__} cannot run a filter exactly on more than "
        f"{MAX_SCANNED:,} documents without a schema; pass `schema=` to `wrap`"
    )
    return FilterError([Diagnostic("not_expressible", message, "")])


class Glue:
    def __init__(self, store: Any) -> None:
        self.store = store
        self.mmr_defaults: dict[str, Any] = {}

    def search(self, name: str, filter: Filter) -> Callable[..., Any]:
        """The store's method of this name, bound to the filter."""
        native = None if filter == EVERYTHING else self.native(filter)
        return partial(getattr(self.store, name), filter=native)

    async def asearch(self, name: str, filter: Filter) -> Callable[..., Any]:
        native = None if filter == EVERYTHING else await self.anative(filter)
        return partial(getattr(self.store, name), filter=native)

    def native(self, filter: Filter) -> Any:
        """What the store's searches take as `filter`."""
        raise NotImplementedError

    async def anative(self, filter: Filter) -> Any:
        return self.native(filter)

    def admitted(self, documents: list[Document], filter: Filter) -> list[Document]:
        """Those of the store's documents that pass."""
        passes = passing(filter, (document.metadata for document in documents))
        return [document for document, ok in zip(documents, passes, strict=True) if ok]

    async def aadmitted(self, documents: list[Document], filter: Filter) -> list[Document]:
        return self.admitted(documents, filter)


class InMemory(Glue):
    def native(self, filter: Filter) -> Any:
        stored = list(self.store.store.values())
        passes = passing(filter, (each["metadata"] for each in stored))
        ids = {each["id"] for each, ok in zip(stored, passes, strict=True) if ok}
        return lambda document: document.id in ids


class Compiled(dict[str, None]):
    """A compiled filter. A store that misses the hook finds an unknown operator in it."""

    def __init__(self, clause: Any) -> None:
        super().__init__({"$filterc": None})
        self.clause = clause


def take_compiled(store: Any) -> None:
    intercept(store, "_create_filter_clause", Compiled, lambda compiled: compiled.clause)


class PGVector(Glue):
    def __init__(self, store: Any) -> None:
        super().__init__(store)
        take_compiled(store)
        self.target = Postgres("cmetadata", table="langchain_pg_embedding", placeholders="named")

    def native(self, filter: Filter) -> Any:
        from ._postgres import text_clause

        return Compiled(text_clause(self.target, filter))


class PGVectorStore(Glue):
    """Typed columns and a JSON column, whose types are read from the table on first use."""

    def __init__(self, store: Any) -> None:
        super().__init__(store)
        require(store, "_PGVectorStore__vs", "_engine")
        require(store._engine, "_run_as_sync", "_run_as_async")
        self.inner = store._PGVectorStore__vs
        take_compiled(self.inner)
        self.target: Postgres | None = None
        # Unless it is given one, the store fetches only `k` candidates of its own default.
        self.mmr_defaults = {"fetch_k": self.inner.fetch_k}

    async def described(self) -> Postgres:
        from sqlalchemy import inspect

        from ._columns import columns_file

        inner, rest = self.inner, self.inner.metadata_json_column
        async with inner.engine.connect() as connection:
            found = await connection.run_sync(
                lambda sync: inspect(sync).get_columns(inner.table_name, inner.schema_name)
            )
        wanted = {rest, *inner.metadata_columns}
        declared = {column["name"]: column["type"] for column in found if column["name"] in wanted}
        return Postgres(columns=columns_file(declared, rest, "postgresql"), placeholders="named")

    def native(self, filter: Filter) -> Any:
        target: Postgres = self.target or self.store._engine._run_as_sync(self.described())
        self.target, (sql, params) = target, target.compile(filter)
        return Compiled((f"({WHOLE_INDEX_SCAN} AND {sql})", params))

    async def anative(self, filter: Filter) -> Any:
        self.target = self.target or await self.store._engine._run_as_async(self.described())
        return self.native(filter)

    def admitted(self, documents: list[Document], filter: Filter) -> list[Document]:
        """A document shows a NULL as None and a timestamp as an object, so the table decides."""
        if not documents:
            return []
        ids = [document.id for document in documents]
        return having(documents, self.store.get(ids, self.native(filter), include=[])["ids"])

    async def aadmitted(self, documents: list[Document], filter: Filter) -> list[Document]:
        if not documents:
            return []
        ids, where = [document.id for document in documents], await self.anative(filter)
        return having(documents, (await self.store.aget(ids, where, include=[]))["ids"])


def having(documents: list[Document], ids: Sequence[str]) -> list[Document]:
    wanted = set(ids)
    return [document for document in documents if document.id in wanted]


class Qdrant(Glue):
    def __init__(self, store: Any, schema: Mapping[str, object] | None) -> None:
        super().__init__(store)
        self.key = store.metadata_payload_key
        self.target = None if schema is None else QdrantNative(schema, payload_key=self.key)

    def native(self, filter: Filter) -> Any:
        from qdrant_client import models

        if self.target is not None:
            return models.Filter(**self.target.compile(filter))
        points, more = self.store.client.scroll(
            self.store.collection_name, limit=MAX_SCANNED, with_payload=[self.key]
        )
        if more is not None:
            raise too_many(self.store)
        passes = passing(filter, (point.payload.get(self.key) for point in points))
        ids = [point.id for point, ok in zip(points, passes, strict=True) if ok]
        return models.Filter(must=[models.HasIdCondition(has_id=ids)])

    async def anative(self, filter: Filter) -> Any:
        from langchain_core.runnables.config import run_in_executor

        return await run_in_executor(None, self.native, filter)
