"""Haystack's store on PostgreSQL."""

import copy
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from haystack import Document
from psycopg.sql import SQL, Composed, Identifier, Literal
from psycopg.types.json import Jsonb

from .. import Filter, Postgres
from ._common import CONFLICT_ATTEMPTS, CONFLICT_STATES, WHOLE_INDEX_SCAN, T, require
from ._guard import Guard, Record
from ._haystack_glue import Table, view_of
from ._requests import Request

_METADATA = Postgres("meta")


class Pgvector:
    """All threads share the store's connection, so transactions run on a second one, in turns."""

    def __init__(self, store: Any) -> None:
        require(store, "_execute_sql", "_execute_sql_async", "_cursor", "_dict_cursor")
        require(store, "_embedding_retrieval", "_keyword_retrieval", "_table_initialized")
        self.store = store
        self.turn = threading.Lock()
        self.writer: Any = None

    def view(self, guard: Guard, request: Request) -> Any:
        fragments = _METADATA.fragments(guard.scope.restrict(request.filter))
        is_fenced = request.own is not None and not guard.scope.is_unrestricted
        return view_of(self.store, _SomeRows, _Rows(self.store, fragments, is_fenced))

    def change(self, work: Callable[[Table], T]) -> T:
        """PostgreSQL refuses to touch a row that changed after the check. Then all is redone."""
        with self.turn:
            self.connect()
            for _ in range(CONFLICT_ATTEMPTS - 1):
                try:
                    return self.in_snapshot(work)
                except Exception as error:
                    if getattr(error.__cause__ or error, "sqlstate", None) not in CONFLICT_STATES:
                        raise
            return self.in_snapshot(work)

    def connect(self) -> None:
        if not self.store._table_initialized:
            self.store._ensure_db_setup()
        if self.writer is None:
            self.writer = copy.copy(self.store)
            self.writer._connection = None
            # Within a transaction, it must not go on with a new connection.
            self.writer._ensure_db_setup = lambda: None
        type(self.store)._ensure_db_setup(self.writer)

    def in_snapshot(self, work: Callable[[Table], T]) -> T:
        connection = self.writer._connection
        connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            result = work(self)
        except BaseException:
            connection.rollback()
            raise
        connection.commit()
        return result

    def close(self) -> None:
        with self.turn:
            if self.writer is not None:
                self.writer.close()

    def execute(self, statement: Any, *parameters: Any) -> Any:
        table = Identifier(self.store.schema_name, self.store.table_name)
        before, _, after = statement.partition("{table}")
        return self.writer._connection.execute(SQL(before) + table + SQL(after), parameters)

    def records(self, ids: list[str] | None, filter: Filter) -> list[Record]:
        condition = _condition(_METADATA.fragments(filter), self.writer._connection)
        query = "SELECT id, meta FROM {table} WHERE " + condition
        rows = (
            self.execute(query) if ids is None else self.execute(f"{query} AND id = ANY(%s)", ids)
        )
        return [Record(id, meta or {}) for id, meta in rows]

    def write(self, documents: list[Document], policy: Any) -> int:
        written: int = self.writer.write_documents(documents, policy)
        return written

    def remove(self, ids: list[str]) -> None:
        self.execute("DELETE FROM {table} WHERE id = ANY(%s)", ids)

    def update(self, ids: list[str], meta: dict[str, Any]) -> None:
        statement = "UPDATE {table} SET meta = COALESCE(meta, '{}') || %s WHERE id = ANY(%s)"
        self.execute(statement, Jsonb(meta), ids)


@dataclass
class _Rows:
    store: Any
    fragments: list[Any]
    is_fenced: bool
    """Keeps the store's own filter from other rows, whose value a failed cast would show."""
    cursors: dict[str, Any] = field(default_factory=dict)


def _own_cursor(name: str) -> Any:
    """On the store's one cursor, a request could fetch the rows of another tenant's query."""

    def cursor(self: "_SomeRows") -> Any:
        rows = self.restriction
        shared = getattr(rows.store, name)
        own = rows.cursors.get(name)
        if shared is not None and (own is None or own.connection is not shared.connection):
            own = shared.connection.cursor(row_factory=shared.row_factory)
            rows.cursors[name] = own
        return own

    return property(cursor)


class _SomeRows:
    """Wherever a query names the table, it gets the rows that pass."""

    restriction: _Rows

    _cursor = _own_cursor("_cursor")
    _dict_cursor = _own_cursor("_dict_cursor")
    _async_cursor = _own_cursor("_async_cursor")
    _async_dict_cursor = _own_cursor("_async_dict_cursor")

    def _ensure_db_setup(self) -> None:
        self.restriction.store._ensure_db_setup()

    async def _ensure_db_setup_async(self) -> None:
        await self.restriction.store._ensure_db_setup_async()

    def _execute_sql(self, cursor: Any, sql_query: Any, **more: Any) -> Any:
        query = self._restricted(sql_query, cursor)
        return self.restriction.store._execute_sql(cursor, query, **more)

    async def _execute_sql_async(self, cursor: Any, sql_query: Any, **more: Any) -> Any:
        query = self._restricted(sql_query, cursor)
        return await self.restriction.store._execute_sql_async(cursor, query, **more)

    def _restricted(self, query: Any, cursor: Any) -> Any:
        store = self.restriction.store
        parts = list(_flat(query))
        name = [Identifier(store.schema_name), SQL("."), Identifier(store.table_name)]
        places = [at for at in range(len(parts)) if parts[at : at + 3] == name]
        if not places:
            raise TypeError("filterc cannot wrap this version of PgvectorDocumentStore")
        condition = _condition(self.restriction.fragments, cursor)
        fence = " OFFSET 0" if self.restriction.is_fenced else ""
        where: Any = f" WHERE {WHOLE_INDEX_SCAN} AND {condition}{fence}) AS "
        for at in reversed(places):
            parts[at : at + 3] = [SQL("(SELECT * FROM "), *name, SQL(where), name[2]]
        return Composed(parts)


def _condition(fragments: list[Any], context: Any) -> str:
    """The store's own parameters are positional, so psycopg quotes ours into the text."""
    pieces = (
        Literal(piece).as_string(context) if at % 2 else piece for at, piece in enumerate(fragments)
    )
    return "".join(pieces).replace("%", "%%")


def _flat(query: Any) -> Iterator[Any]:
    if isinstance(query, Composed):
        for part in query:
            yield from _flat(part)
    else:
        yield query
