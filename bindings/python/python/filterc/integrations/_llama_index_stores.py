"""How each of LlamaIndex's vector stores is searched and changed."""

import asyncio
import json
import re
import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import sqlalchemy as sa
from llama_index.core.schema import BaseNode
from llama_index.core.vector_stores import MetadataFilters, SimpleVectorStore, VectorStoreQuery
from sqlalchemy.orm import Session

from .. import Filter, Postgres
from ._common import EVERYTHING, intercept, require
from ._guard import Guard, Record, kept
from ._llama_index_files import saved
from ._locks import locked
from ._postgres import in_parts, in_snapshot, only_inside, text_clause
from ._requests import Request, untranslatable

# Writers of ids that share a lock wait for each other. PostgreSQL has room for few locks.
_ADVISORY_LOCKS = 64
# What would end a string in the store's SQL, or put a parameter into one.
_LEAVES_A_STRING = re.compile(r"['\\]|(?<![:\w]):\w")
_TAKE_A_LIST = ("in", "nin", "any", "all")


@dataclass
class Selection:
    """The nodes to delete. What is None does not narrow them."""

    node_ids: list[str] | None = None
    source_id: str | None = None
    filter: Filter = EVERYTHING


class Simple:
    query_keywords: Collection[str] = ("mmr_threshold",)

    def __init__(self, store: Any) -> None:
        self.store = store

    def bound(self, guard: Guard, query: VectorStoreQuery, request: Request) -> VectorStoreQuery:
        requested = request.filter
        if guard.scope.is_unrestricted and requested == EVERYTHING and not query.doc_ids:
            return replace(query, filters=request.own_source)
        data = self.store.data
        ids = list(data.embedding_dict)
        if query.node_ids is not None:
            ids = [id for id in query.node_ids if id in data.embedding_dict]
        if query.doc_ids:
            ids = [id for id in ids if data.text_id_to_ref_doc_id.get(id) in query.doc_ids]
        if ids and not data.metadata_dict:
            raise ValueError("this store was saved without metadata, so it cannot be filtered")
        passes = guard.passing(requested, [data.metadata_dict.get(id) for id in ids])
        return replace(query, filters=request.own_source, node_ids=kept(ids, passes))

    def native(self, filter: Filter, own: MetadataFilters | None) -> Any:
        """For `get_nodes`, which this store lacks."""
        return None

    def add(self, guard: Guard, nodes: Sequence[BaseNode]) -> None:
        ids = [node.node_id for node in nodes]
        with locked(ids):
            guard.check_overwrite(_records(self.store, ids))
            self.store.add(nodes)

    async def aadd(self, guard: Guard, nodes: Sequence[BaseNode]) -> None:
        await asyncio.to_thread(self.add, guard, nodes)

    def delete(self, guard: Guard, selection: Selection) -> None:
        sources = self.store.data.text_id_to_ref_doc_id
        ids = list(sources) if selection.node_ids is None else selection.node_ids
        with locked(ids):
            if selection.source_id is not None:
                ids = [id for id in ids if sources.get(id) == selection.source_id]
            doomed = guard.changeable(_records(self.store, ids), selection.filter)
            self.store.delete_nodes([record.id for record in doomed])

    async def adelete(self, guard: Guard, selection: Selection) -> None:
        await asyncio.to_thread(self.delete, guard, selection)

    def persist(self, guard: Guard, path: str, fs: Any) -> None:
        data = self.store.data
        fs = fs or self.store._fs
        with saved(path, fs, SimpleVectorStore.from_persist_path, SimpleVectorStore()) as file:
            old = guard.changeable(_records(file, list(file.data.embedding_dict)))
            file.delete_nodes([record.id for record in old])
            for record in _records(self.store, list(data.embedding_dict)):
                if guard.may_change(record.metadata):
                    guard.check_overwrite(_records(file, [record.id]))
                if guard.may_read(record.metadata) and record.id not in file.data.embedding_dict:
                    file.data.embedding_dict[record.id] = data.embedding_dict[record.id]
                    file.data.metadata_dict[record.id] = record.metadata
                    source = data.text_id_to_ref_doc_id[record.id]
                    file.data.text_id_to_ref_doc_id[record.id] = source


def _records(store: Any, ids: Sequence[str]) -> list[Record]:
    data = store.data
    return [Record(id, data.metadata_dict.get(id)) for id in ids if id in data.embedding_dict]


class Compiled:
    """Stands for `MetadataFilters`. A store that misses the hook fails on it."""

    def __init__(self, clause: Any) -> None:
        self.clause = clause


def _target(column_type: str) -> Postgres:
    rest = {"column": "metadata_", "type": column_type}
    return Postgres(columns={"version": 1, "rest": rest}, placeholders="named")


class Pgvector:
    query_keywords: Collection[str] = (
        *("mmr_threshold", "mmr_prefetch_factor", "mmr_prefetch_k"),
        *("hnsw_ef_search", "ivfflat_probes"),
    )
    targets = {name: _target(name) for name in ("json", "jsonb")}

    def __init__(self, store: Any) -> None:
        if "_recursively_apply_filters" not in vars(store):
            require(store, "_initialize", "_node_to_table_row", "_table_class")
            intercept(store, "_recursively_apply_filters", Compiled, lambda given: given.clause)
        self.store = store
        self.target = self.targets["jsonb" if store.use_jsonb else "json"]

    def native(self, filter: Filter, own: MetadataFilters | None) -> Any:
        if own is None:
            return None if filter == EVERYTHING else Compiled(text_clause(self.target, filter))
        _refuse_sql(own)
        theirs = self.store._recursively_apply_filters(own)
        return Compiled(only_inside(text_clause(self.target, filter), theirs))

    def bound(self, guard: Guard, query: VectorStoreQuery, request: Request) -> VectorStoreQuery:
        filter = guard.scope.restrict(request.filter)
        if query.doc_ids:
            filter &= Filter({"ref_doc_id": {"$in": query.doc_ids}})
        return replace(query, filters=self.native(filter, request.own_source))

    def add(self, guard: Guard, nodes: Sequence[BaseNode]) -> None:
        self.run(partial(self.insert, guard, nodes))

    async def aadd(self, guard: Guard, nodes: Sequence[BaseNode]) -> None:
        await self.arun(partial(self.insert, guard, nodes))

    def delete(self, guard: Guard, selection: Selection) -> None:
        self.run(partial(in_snapshot, work=partial(self.delete_rows, guard, selection)))

    async def adelete(self, guard: Guard, selection: Selection) -> None:
        await self.arun(partial(in_snapshot, work=partial(self.delete_rows, guard, selection)))

    def persist(self, guard: Guard, path: str, fs: Any) -> None:
        """The table has everything already."""

    def run(self, work: Callable[[sa.Connection], None]) -> None:
        self.store._initialize()
        with self.store._engine.connect() as connection:
            work(connection)

    async def arun(self, work: Callable[[sa.Connection], None]) -> None:
        self.store._initialize()
        async with self.store._async_engine.connect() as connection:
            await connection.run_sync(work)

    def insert(self, guard: Guard, nodes: Sequence[BaseNode], connection: sa.Connection) -> None:
        """Node ids are not unique in the table, so writers of one id take turns by a lock."""
        table = self.store._table_class
        ids = [node.node_id for node in nodes]
        space = zlib.crc32(self.store.table_name.encode()) >> 1
        connection.execution_options(isolation_level="READ COMMITTED")
        with connection.begin(), Session(connection) as session:
            for lock in sorted({zlib.crc32(id.encode()) % _ADVISORY_LOCKS for id in ids}):
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(space, lock)))
            for part in in_parts(ids):
                query = sa.select(table.node_id, table.metadata_).where(table.node_id.in_(part))
                for id, stored in connection.execute(query).all():
                    guard.check_overwrite([Record(id, stored or {}), _as_shown(id, stored)])
            session.add_all(map(self.store._node_to_table_row, nodes))
            session.flush()

    def delete_rows(self, guard: Guard, selection: Selection, connection: sa.Connection) -> None:
        table = self.store._table_class
        inside = text_clause(self.target, guard.scope.restrict(selection.filter))
        query = sa.select(table.id, table.metadata_).where(inside)
        if selection.source_id is not None:
            query = query.where(table.metadata_["ref_doc_id"].astext == selection.source_id)
        queries = [query]
        if selection.node_ids is not None:
            queries = [query.where(table.node_id.in_(ids)) for ids in in_parts(selection.node_ids)]
        rows = [row for each in queries for row in connection.execute(each)]
        found = [_as_shown(key, stored) for key, stored in rows if guard.may_change(stored or {})]
        for part in in_parts([record.id for record in guard.changeable(found, selection.filter)]):
            connection.execute(sa.delete(table).where(table.id.in_(part)))


def _refuse_sql(filters: MetadataFilters) -> None:
    """The store pastes keys and values into its SQL, where they could reach past the scope."""
    for each in filters.filters:
        if isinstance(each, MetadataFilters):
            _refuse_sql(each)
            continue
        values: Any = each.value if each.operator in _TAKE_A_LIST else [each.value]
        for text in map(str, [each.key, *(values or [])]):
            if _LEAVES_A_STRING.search(text):
                raise untranslatable(
                    "these filters have no counterpart in filterc's language, and PGVectorStore "
                    f"would take {text!r} for SQL; leave out quotes, backslashes and `:name`"
                )


def _as_shown(id: Any, stored: dict[str, Any] | None) -> Record:
    """A row has its metadata twice: as keys to filter on, and inside the node that a hit shows."""
    try:
        return Record(id, json.loads((stored or {})["_node_content"])["metadata"])
    except (LookupError, TypeError, ValueError):
        return Record(id, stored or {})
