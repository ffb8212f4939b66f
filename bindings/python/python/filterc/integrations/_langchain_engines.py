"""LangChain's stores whose searches all end in one private method. Some of those searches drop the
filter on the way there, so it is added at the end."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

from .. import DocumentError, Filter, ScopeError, Target
from ._common import EVERYTHING, require
from ._guard import Guard, Metadata, Record, Schema
from ._langchain_glue import MAX_SCANNED, Batch, Glue, passing_ids, too_many
from ._typed import row_as_metadata

_PAGE = 1_000

ARROW_TYPES = {"string": "text", "large_string": "text", "bool": "boolean"}
ARROW_TYPES |= {"float": "float32", "double": "float64", "date32[day]": "date"}
ARROW_TYPES |= {f"int{bits}": "int64" for bits in (8, 16, 32, 64)}


class Funnel(Glue):
    method: str

    def __init__(self, store: Any, schema: Schema) -> None:
        super().__init__(store, schema)
        require(store, self.method)

    def keywords(self, store: Any, guard: Guard, requested: Filter) -> dict[str, Any]:
        """For the method. `store` is a copy that serves one search."""
        raise NotImplementedError

    def completed(self, found: Any, guard: Guard, requested: Filter) -> Any:
        """What the method gave, with anything more that the check of the hits needs."""
        return found

    def search(self, name: str, guard: Guard, requested: Filter) -> Callable[..., Any]:
        store = copy.copy(self.store)
        if not guard.scope.is_unrestricted or requested != EVERYTHING:
            own = getattr(store, self.method)
            forced = self.keywords(store, guard, requested)
            vars(store)[self.method] = lambda *args, **kwargs: self.completed(
                own(*args, **kwargs | forced), guard, requested
            )
        search: Callable[..., Any] = getattr(store, name)
        return search


class Chroma(Funnel):
    method = "_Chroma__query_collection"

    def __init__(self, store: Any, schema: Schema) -> None:
        super().__init__(store, schema)
        self.target = None if schema is None else Target("chroma-native", {"schema": schema})

    def keywords(self, store: Any, guard: Guard, requested: Filter) -> dict[str, Any]:
        if self.target is not None:
            return {"where": self.target.compile(guard.scope.restrict(requested))}
        stored = self.read(limit=MAX_SCANNED + 1)
        if len(stored) > MAX_SCANNED:
            raise too_many(store)
        ids = passing_ids(guard, requested, stored)
        return {"ids": ids} if ids else {"where": Target("chroma").compile(Filter("false"))}

    def as_filtered(self, metadata: Metadata) -> Metadata:
        """Chroma does not store a None."""
        return {name: held for name, held in metadata.items() if held is not None}

    def read(self, **which: Any) -> list[Record]:
        found = self.store.get(**which, include=["metadatas"])
        pairs = zip(found["ids"], found["metadatas"], strict=True)
        return [Record(id, metadata or {}) for id, metadata in pairs]

    def records(self, ids: Sequence[Any]) -> list[Record]:
        unique = list(dict.fromkeys(ids))
        parts = (unique[start : start + _PAGE] for start in range(0, len(unique), _PAGE))
        return [record for part in parts for record in self.read(ids=part)]

    def candidates(self, guard: Guard, requested: Filter) -> list[Any]:
        # One call, since pages by offset skip records when another tenant deletes meanwhile.
        filter = guard.scope.restrict(requested)
        is_native = self.target is not None and filter != EVERYTHING
        where = self.keywords(self.store, guard, requested) if is_native else {}
        return passing_ids(guard, requested, self.read(**where))

    def write(self, guard: Guard, batch: Batch) -> None:
        # Chroma keeps the old keys that the new metadata lacks, so the two must pass together.
        stored = {record.id: record.metadata or {} for record in self.records(batch.ids)}
        pairs = zip(batch.ids, batch.metadata, strict=True)
        guard.additions([self.as_filtered({**stored.get(id, {}), **new}) for id, new in pairs])
        super().write(guard, batch)

    def remove(self, guard: Guard, records: Sequence[Record]) -> None:
        for start in range(0, len(records), _PAGE):
            super().remove(guard, records[start : start + _PAGE])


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

    def keywords(self, store: Any, guard: Guard, requested: Filter) -> dict[str, Any]:
        table = store.get_table()
        if table is None:
            raise ValueError("this LanceDB store has no table yet")
        vars(store)["get_table"] = lambda name=None: table
        sql = self.target(table).compile(guard.scope.restrict(requested))["sql"]
        return {"filter": sql, "prefilter": True}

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
