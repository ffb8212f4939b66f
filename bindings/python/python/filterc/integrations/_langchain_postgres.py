"""LangChain's two stores on PostgreSQL. Each write is one transaction with its checks."""

import copy
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import sqlalchemy as sa
from langchain_core.documents import Document
from sqlalchemy.dialects.postgresql import insert

from .. import Filter, Postgres, ScopeError
from ._columns import columns_file
from ._common import WHOLE_INDEX_SCAN, intercept, require
from ._guard import Guard, Metadata, Record, Schema, refuse_id
from ._langchain_glue import Batch, Glue
from ._postgres import in_parts, in_snapshot, only_inside, text_clause
from ._requests import Request
from ._typed import row_as_metadata

Work = Callable[[sa.Connection], None]


class Compiled(dict[str, None]):
    """A compiled filter. A store that misses the hook finds an unknown operator in it."""

    def __init__(self, clause: Any) -> None:
        super().__init__({"$filterc": None})
        self.clause = clause


def take_compiled(store: Any) -> None:
    intercept(store, "_create_filter_clause", Compiled, lambda compiled: compiled.clause)


class PGVector(Glue):
    target = Postgres("cmetadata", table="langchain_pg_embedding", placeholders="named")

    def __init__(self, store: Any, schema: Schema) -> None:
        super().__init__(store, schema)
        require(store, "_engine", "_async_engine")
        take_compiled(store)

    def native(self, guard: Guard, requested: Filter) -> Any:
        return Compiled(text_clause(self.target, guard.scope.restrict(requested)))

    def joined(self, native: Any, own: Any) -> Any:
        return Compiled(only_inside(native.clause, self.store._create_filter_clause(own)))

    async def asearch(self, name: str, guard: Guard, request: Request) -> Callable[..., Any]:
        return self.search(name, guard, request)

    async def aget(self, ids: list[Any]) -> list[Document]:
        await self.aset_up()
        return await super().aget(ids)

    def add(self, guard: Guard, batch: Batch) -> None:
        self.stamp(guard, batch)
        if batch.embeddings is None:
            batch.embeddings = self.store.embeddings.embed_documents(batch.texts)
        self.run(partial(self.upsert, guard, batch))

    async def aadd(self, guard: Guard, batch: Batch) -> None:
        self.stamp(guard, batch)
        if batch.embeddings is None:
            batch.embeddings = await self.store.embeddings.aembed_documents(batch.texts)
        await self.arun(partial(self.upsert, guard, batch))

    def delete(self, guard: Guard, ids: list[Any] | None, requested: Filter) -> None:
        self.run(partial(self.delete_rows, guard, ids, requested))

    async def adelete(self, guard: Guard, ids: list[Any] | None, requested: Filter) -> None:
        await self.arun(partial(self.delete_rows, guard, ids, requested))

    def run(self, work: Work) -> None:
        if self.store.async_mode:
            raise ValueError("this PGVector has `async_mode`, so call the async method")
        with self.store._engine.connect() as connection:
            in_snapshot(connection, work)

    async def arun(self, work: Work) -> None:
        await self.aset_up()
        async with self.store._async_engine.connect() as connection:
            await connection.run_sync(in_snapshot, work)

    async def aset_up(self) -> None:
        if not self.store.async_mode:
            raise ValueError("this PGVector lacks `async_mode`, so call the sync method")
        await self.store.__apost_init__()

    def collection_id(self, connection: sa.Connection) -> Any:
        collections = self.store.CollectionStore
        query = sa.select(collections.uuid).where(collections.name == self.store.collection_name)
        found = connection.scalar(query)
        if found is None:
            raise ValueError(f"there is no collection {self.store.collection_name!r}")
        return found

    def upsert(self, guard: Guard, batch: Batch, connection: sa.Connection) -> None:
        table = self.store.EmbeddingStore.__table__
        collection = self.collection_id(connection)
        query = sa.select(table.c.id, table.c.cmetadata, table.c.collection_id)
        for ids in in_parts(batch.ids):
            for row in connection.execute(query.where(table.c.id.in_(ids))).all():
                # All collections share the table, and its ids.
                if row.collection_id != collection:
                    refuse_id(row.id)
                guard.check_overwrite([Record(row.id, row.cmetadata or {})])
        names = ("id", "document", "cmetadata", "embedding")
        columns = (batch.ids, batch.texts, batch.metadata, batch.embeddings or [])
        rows = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
        statement = insert(table).values(collection_id=collection)
        replaced = {name: statement.excluded[name] for name in names[1:]}
        connection.execute(statement.on_conflict_do_update(None, ["id"], set_=replaced), rows)

    def delete_rows(
        self, guard: Guard, ids: list[Any] | None, requested: Filter, connection: sa.Connection
    ) -> None:
        table = self.store.EmbeddingStore.__table__
        query = sa.select(table.c.id, table.c.cmetadata).where(
            table.c.collection_id == self.collection_id(connection),
            self.native(guard, requested).clause,
        )
        queries = [query]
        if ids is not None:
            queries = [query.where(table.c.id.in_(part)) for part in in_parts(ids)]
        rows = [row for each in queries for row in connection.execute(each)]
        doomed = guard.changeable([Record(row.id, row.cmetadata or {}) for row in rows], requested)
        for part in in_parts([record.id for record in doomed]):
            connection.execute(sa.delete(table).where(table.c.id.in_(part)))


class Recorder:
    """Stands for the store's engine, which would commit each row on its own."""

    def __init__(self) -> None:
        self.statements: list[tuple[Any, Any]] = []

    @asynccontextmanager
    async def connect(self) -> AsyncIterator["Recorder"]:
        yield self

    async def execute(self, statement: Any, parameters: Any) -> None:
        self.statements.append((statement, parameters))

    async def commit(self) -> None:
        """The statements run later, in one transaction."""


class PGVectorStore(Glue):
    """Typed columns and a JSON column, whose types are read from the table on first use."""

    search_keywords = ("hybrid_search_config", "fts_query")

    def __init__(self, store: Any, schema: Schema) -> None:
        super().__init__(store, schema)
        require(store, "_PGVectorStore__vs", "_engine")
        require(store._engine, "_run_as_sync", "_run_as_async")
        self.inner = store._PGVectorStore__vs
        take_compiled(self.inner)
        self.target: Postgres | None = None
        self.types: dict[str, str | None] = {}
        self.padded: set[str] = set()

    async def describe(self) -> Postgres:
        """Runs on the engine's loop."""
        if self.target is not None:
            return self.target
        inner = self.inner
        rest = inner.metadata_json_column
        async with inner.engine.connect() as connection:
            found = await connection.run_sync(
                lambda sync: sa.inspect(sync).get_columns(inner.table_name, inner.schema_name)
            )
        wanted = {rest, *inner.metadata_columns}
        declared = {column["name"]: column["type"] for column in found if column["name"] in wanted}
        file = columns_file(declared, rest, "postgresql")
        self.types = {
            name: file["fields"].get(name, {}).get("type") for name in inner.metadata_columns
        }
        self.padded = {
            name
            for name, sql_type in declared.items()
            if isinstance(getattr(sql_type, "item_type", sql_type), sa.CHAR)
        }
        self.target = Postgres(columns=file, placeholders="named")
        return self.target

    def described(self) -> Postgres:
        target: Postgres = self.target or self.store._engine._run_as_sync(self.describe())
        return target

    async def adescribed(self) -> Postgres:
        target: Postgres = self.target or await self.store._engine._run_as_async(self.describe())
        return target

    def native(self, guard: Guard, requested: Filter) -> Any:
        sql, params = self.described().compile(guard.scope.restrict(requested))
        return Compiled((f"({WHOLE_INDEX_SCAN} AND {sql})", params))

    def joined(self, native: Any, own: Any) -> Any:
        ours, our_params = native.clause
        theirs, their_params = self.inner._create_filter_clause(own)
        # As `only_inside` does.
        both = f"({ours} AND CASE WHEN {ours} THEN ({theirs}) ELSE false END)"
        return Compiled((both, their_params | our_params))

    async def asearch(self, name: str, guard: Guard, request: Request) -> Callable[..., Any]:
        await self.adescribed()
        return self.search(name, guard, request)

    def search_arguments(self, name: str, given: dict[str, Any]) -> dict[str, Any]:
        # Unless it is given one, the store fetches only `k` candidates of its own default.
        if "marginal" in name:
            given = {"fetch_k": self.inner.fetch_k} | given
        # The store keeps the first query in this object, and would search every tenant with it.
        if config := given.get("hybrid_search_config", self.inner.hybrid_search_config):
            parameters = dict(config.fusion_function_parameters)
            own = replace(config, fusion_function_parameters=parameters)
            given = given | {"hybrid_search_config": own}
        return given

    def get(self, ids: list[Any]) -> list[Document]:
        self.described()
        return super().get(ids)

    async def aget(self, ids: list[Any]) -> list[Document]:
        await self.adescribed()
        return await super().aget(ids)

    def as_filtered(self, metadata: Metadata) -> Metadata:
        return row_as_metadata(metadata, self.types, self.padded)

    def add(self, guard: Guard, batch: Batch) -> None:
        self.store._engine._run_as_sync(self.add_on_loop(guard, batch))

    async def aadd(self, guard: Guard, batch: Batch) -> None:
        await self.store._engine._run_as_async(self.add_on_loop(guard, batch))

    def delete(self, guard: Guard, ids: list[Any] | None, requested: Filter) -> None:
        self.store._engine._run_as_sync(self.run(partial(self.delete_rows, guard, ids, requested)))

    async def adelete(self, guard: Guard, ids: list[Any] | None, requested: Filter) -> None:
        work = partial(self.delete_rows, guard, ids, requested)
        await self.store._engine._run_as_async(self.run(work))

    async def run(self, work: Work) -> None:
        await self.describe()
        async with self.inner.engine.connect() as connection:
            await connection.run_sync(in_snapshot, work)

    async def add_on_loop(self, guard: Guard, batch: Batch) -> None:
        # This refuses a scope on a field that the table has no place for.
        (await self.describe()).compile(guard.scope.filter)
        self.stamp(guard, batch)
        recorder = Recorder()
        inner = copy.copy(self.inner)
        inner.engine = recorder
        if batch.embeddings is None:
            await inner.aadd_texts(batch.texts, batch.metadata, batch.ids)
        else:
            await inner.aadd_embeddings(batch.texts, batch.embeddings, batch.metadata, batch.ids)
        await self.run(partial(self.upsert, guard, batch.ids, recorder))

    def upsert(
        self, guard: Guard, ids: list[Any], recorder: Recorder, connection: sa.Connection
    ) -> None:
        guard.check_overwrite(self.rows(connection, ids))
        for statement, parameters in recorder.statements:
            connection.execute(statement, parameters)
        # A column converts what it is given: "07" in a column of integers is another tenant's 7.
        for record in self.rows(connection, ids):
            if not guard.may_change(record.metadata):
                raise ScopeError(
                    f"the table's columns would convert the document {str(record.id)!r} to one "
                    f"outside {guard.scope!r}; give the scope values of the columns' types"
                )

    def delete_rows(
        self, guard: Guard, ids: list[Any] | None, requested: Filter, connection: sa.Connection
    ) -> None:
        sql, params = self.described().compile(guard.scope.restrict(requested))
        found = self.rows(connection, ids, sa.text(sql).bindparams(**params))
        table = self.table()
        for part in in_parts([record.id for record in guard.changeable(found, requested)]):
            connection.execute(sa.delete(table).where(self.has_id(table, part)))

    def table(self) -> sa.TableClause:
        inner = self.inner
        names = filter(None, [inner.id_column, inner.metadata_json_column, *inner.metadata_columns])
        return sa.table(inner.table_name, *map(sa.column, names), schema=inner.schema_name)

    def has_id(self, table: sa.TableClause, ids: Sequence[Any]) -> Any:
        # Without a type, the server reads each id as its column does.
        untyped = [sa.bindparam(None, id, type_=sa.types.NullType()) for id in ids]
        return table.c[self.inner.id_column].in_(untyped)

    def rows(self, connection: sa.Connection, ids: list[Any] | None, *where: Any) -> list[Record]:
        inner = self.inner
        table = self.table()
        query = sa.select(table).where(*where)
        queries = [query]
        if ids is not None:
            queries = [query.where(self.has_id(table, part)) for part in in_parts(ids)]
        records = []
        for each in queries:
            for row in connection.execute(each).mappings():
                rest = row.get(inner.metadata_json_column or "") or {}
                typed = {name: row[name] for name in inner.metadata_columns}
                records.append(Record(row[inner.id_column], self.as_filtered(rest | typed)))
        return records
