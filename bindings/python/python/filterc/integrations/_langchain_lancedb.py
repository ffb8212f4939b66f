"""LangChain's store on LanceDB."""

import contextlib
import copy
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

from langchain_community.vectorstores.lancedb import to_lance_filter

from .. import DocumentError, Filter, FilterError, ScopeError, Target
from ._common import require
from ._confined import check_sql
from ._guard import Guard, Metadata, Record, Schema
from ._langchain_glue import Batch, Funnel
from ._nearest import PAGE, Nearest, narrowest
from ._requests import Own, Request, left_to_the_store
from ._typed import row_as_metadata

ARROW_TYPES = {"string": "text", "large_string": "text", "bool": "boolean"}
ARROW_TYPES |= {"float": "float32", "double": "float64", "date32[day]": "date"}
ARROW_TYPES |= {f"int{bits}": "int64" for bits in (8, 16, 32, 64)}
NUMERIC = re.compile(r"u?int\d+|float|double|bool")


class LanceDb(Funnel):
    """The struct `metadata`, whose types are read from the table that is searched."""

    method = "_query"

    def __init__(self, store: Any, schema: Schema) -> None:
        super().__init__(store, schema)
        require(store, "_id_key")
        self.known: tuple[Any, Target] | None = None
        self.types: dict[str, str | None] = {}

    def target(self, table: Any) -> Target:
        struct = table.schema.field("metadata").type
        known = self.known
        if known is None or known[0] != struct:
            file = columns_file(struct)
            self.types = {name: file["fields"].get(name, {}).get("type") for name in struct.names}
            known = (struct, Target("lancedb", {"columns": file, "payload_key": "metadata"}))
            self.known = known
        return known[1]

    def request(self, source: Any, schema: Schema) -> Request:
        try:
            return super().request(source, schema)
        except FilterError as refusal:
            if not isinstance(source, str):
                raise
            return left_to_the_store(source, refusal)

    def bound(self, store: Any, guard: Guard, request: Request) -> Callable[..., Any]:
        table = store.get_table()
        if table is None:
            raise ValueError("this LanceDB store has no table yet")
        own = getattr(store, self.method)
        condition, is_exact = narrowest(self.target(table), guard.scope.restrict(request.filter))
        where = condition["sql"]
        if request.own is not None:
            where += f" AND {_one_term(table, guard, request.own)}"
            if not guard.scope.is_unrestricted:
                own = _without_values_in_errors(own)
        if is_exact:
            vars(store)["get_table"] = lambda name=None: table
            return lambda *args, **given: own(*args, **given | _prefilter(where))

        # The store's own ids need not be unique.
        numbered = SimpleNamespace(search=lambda **given: table.search(**given).with_row_id(True))
        vars(store)["get_table"] = lambda name=None: numbered

        def search(query: Any, k: int | None = None, **given: Any) -> Any:
            def fetch(limit: int, ids: list[Any] | None) -> tuple[Any, list[Record]]:
                among = "" if ids is None else f" AND _rowid IN ({', '.join(map(str, ids))})"
                rows = own(query, limit, **given | _prefilter(where + among))
                return rows, self.numbered_records(rows)

            nearest = Nearest(
                guard, request.filter, fetch, partial(self.scan, table, condition["sql"])
            )
            rows, positions = nearest.find(store.limit if k is None else k)
            return rows.take(positions) if positions else rows.slice(0, 0)

        return search

    def scan(self, table: Any, where: str) -> Iterator[Record]:
        query = table.search().where(where).select(["metadata"]).with_row_id(True).limit(None)
        for rows in query.to_batches(PAGE):
            yield from self.numbered_records(rows)

    def numbered_records(self, rows: Any) -> list[Record]:
        pairs = zip(rows["_rowid"].to_pylist(), rows["metadata"].to_pylist(), strict=True)
        return [Record(number, self.as_filtered(metadata or {})) for number, metadata in pairs]

    def as_filtered(self, metadata: Metadata) -> Metadata:
        return row_as_metadata(metadata, dict.fromkeys(metadata) | self.types)

    def read(self, table: Any, where: str) -> list[Record]:
        self.target(table)
        id_key = self.store._id_key
        rows = table.search().where(where).select([id_key, "metadata"]).limit(None).to_list()
        return [Record(row[id_key], self.as_filtered(row["metadata"] or {})) for row in rows]

    def has_id(self, ids: Sequence[Any]) -> str:
        quoted = ("'" + str(id).replace("'", "''") + "'" for id in ids)
        return f"`{self.store._id_key}` IN ({', '.join(quoted)})"

    def records(self, ids: Sequence[Any]) -> list[Record]:
        table = self.store.get_table()
        return [] if table is None else self.read(table, self.has_id(ids))

    def delete(self, guard: Guard, ids: list[Any] | None, requested: Filter) -> None:
        table = self.store.get_table()
        if table is None:
            return
        where = self.target(table).compile(guard.scope.restrict(requested))["sql"]
        found = self.read(table, where if ids is None else f"{self.has_id(ids)} AND ({where})")
        # Ids are not unique here, so the condition stays in the deletion.
        shared = {record.id for record in found if not guard.may_change(record.metadata)}
        doomed = {record.id for record in guard.changeable(found, requested)} - shared
        if doomed:
            table.delete(f"{self.has_id(list(doomed))} AND ({where})")

    def write(self, guard: Guard, batch: Batch) -> None:
        store = copy.copy(self.store)
        if not guard.scope.is_unrestricted:
            table = store.get_table()
            if table is not None:
                self.check_fits(table, guard, batch)
            # If another writer makes the table meanwhile, the store fails, and overwrites nothing.
            upserting = None if table is None else Upserting(table, store._id_key)
            vars(store)["get_table"] = lambda: upserting
        # A struct needs a member, which the store adds if it gets no metadata.
        store.add_texts(batch.texts, batch.metadata if any(batch.metadata) else None, batch.ids)

    def check_fits(self, table: Any, guard: Guard, batch: Batch) -> None:
        """Arrow would drop or convert a value that its struct has no place for."""
        target = self.target(table)
        target.compile(guard.scope.filter)
        for position, metadata in enumerate(map(self.as_filtered, batch.metadata)):
            fields = metadata.keys() & guard.scope.filter.fields
            try:
                target.record({name: metadata[name] for name in fields})
            except DocumentError as error:
                raise ScopeError(f"document {position}: {error}; nothing was written") from None


class Upserting:
    """Stands for the table, all of which the store would overwrite in its default mode."""

    def __init__(self, table: Any, id_key: str) -> None:
        self.merge = table.merge_insert(id_key)

    def add(self, rows: list[dict[str, Any]], mode: str | None = None) -> None:
        self.merge.when_matched_update_all().when_not_matched_insert_all().execute(rows)


def _one_term(table: Any, guard: Guard, own: Own) -> str:
    """The store's own filter, if it is whole. Half a condition could reach past the scope."""
    sql = own.source if isinstance(own.source, str) else to_lance_filter(own.source)
    if not guard.scope.is_unrestricted:
        members = table.schema.field("metadata").type
        numeric = (each.name for each in members if NUMERIC.fullmatch(str(each.type)))
        check_sql(sql, {f"metadata.{name}" for name in numeric})
    term = f"({sql}\n)"
    try:
        # The parser ignores what follows a condition, but no bracket closes both of these.
        for condition in (term, f"array_length([{sql}\n]) > 0"):
            table.search().where(condition).limit(1).explain_plan()
    except (RuntimeError, ValueError) as error:
        raise own.refusal from error
    return term


def _without_values_in_errors(query: Callable[..., Any]) -> Callable[..., Any]:
    """LanceDB runs each term on every tenant's rows, and its errors quote values."""

    def discreet(*args: Any, **given: Any) -> Any:
        with contextlib.suppress(RuntimeError, ValueError):
            return query(*args, **given)
        raise RuntimeError(
            "LanceDB failed on this search, and its message may show another tenant's data; "
            "to see it, search the store itself"
        )

    return discreet


def _prefilter(where: str) -> dict[str, Any]:
    return {"filter": where, "prefilter": True}


def columns_file(struct: Any) -> dict[str, Any]:
    file: dict[str, Any] = {"version": 1, "fields": {}, "left_out": {}}
    for member in struct:
        is_list = str(member.type).startswith(("list<", "large_list<"))
        known = ARROW_TYPES.get(str(member.type.value_type if is_list else member.type))
        if not member.name or "." in member.name or member.name.startswith("$"):
            continue
        if known:
            file["fields"][member.name] = {"type": known, "array": is_list}
        else:
            file["left_out"][member.name] = f"filters cannot test the type {member.type}"
    return file
