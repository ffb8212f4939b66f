"""LangChain's store on MongoDB, whose metadata is the top level of each record."""

import copy
import math
from collections.abc import Callable, Sequence
from typing import Any

from bson import ObjectId
from langchain_core.documents import Document
from langchain_mongodb.utils import str_to_oid
from pymongo import DeleteOne, InsertOne, ReplaceOne
from pymongo.errors import BulkWriteError

from .. import Diagnostic, Filter, FilterError, ScopeError, Target
from ._common import require
from ._guard import Guard, Metadata, Record, Schema, kept
from ._langchain_glue import Batch, Funnel
from ._requests import Request, read_either

_DUPLICATE_KEY = 11000
_ATTEMPTS = 3
_EXACT = {"locale": "simple"}


class MongoDb(Funnel):
    method = "_similarity_search_with_score"
    search_keywords = ("oversampling_factor",)
    filter_keywords = ("filter", "pre_filter")
    add_keywords = ("batch_size",)
    target = Target("mongodb", vector_search=True)

    def __init__(self, store: Any, schema: Schema) -> None:
        super().__init__(store, schema)
        require(store, "_text_key", "_embedding_key")
        self.own_keys = {store._text_key, store._embedding_key} - {None}
        self.overwritten = {"_id", *self.own_keys}

    def request(self, source: Any, schema: Schema) -> Request:
        # Self-query writes its dates as on LangChain's other stores.
        return read_either(source, schema, "mongodb", "langchain")

    def query(self, guard: Guard, requested: Filter) -> Any:
        self.refuse_misfits(guard, requested)
        return self.target.compile(guard.scope.restrict(requested))

    def refuse_misfits(self, guard: Guard, requested: Filter) -> None:
        """A hit shows an ObjectId or a date as a string, which the engine does not take it for."""
        misfits = self.target.misfits(guard.scope.restrict(requested))
        if misfits is None:
            return
        inside = [self.target.compile(guard.scope.filter)]
        if doubtful := self.target.misfits(guard.scope.filter):
            inside.append(doubtful)
        collection = self.store.collection
        record = collection.find_one({"$and": [misfits, {"$or": inside}]}, collation=_EXACT)
        if record is None:
            return
        tests = misfits.get("$or", [misfits])
        met = (test for test in tests if collection.find_one({"_id": record["_id"]} | test))
        (field,) = next(met, tests[0])
        held = record.get(field)
        items = held if isinstance(held, list) else [held]
        types = sorted({type(item).__name__ for item in items if _as_json(item) is None})
        message = (
            f"the field `{field}` holds a value of type {', '.join(types)} in some record, which "
            "MongoDB cannot compare exactly with this operand; store it as text or as a double"
        )
        raise FilterError([Diagnostic("not_expressible", message, "")])

    def delete(self, guard: Guard, ids: list[Any] | None, requested: Filter) -> None:
        if ids is not None:
            self.refuse_misfits(guard, requested)
        super().delete(guard, ids, requested)

    def bound(self, store: Any, guard: Guard, request: Request) -> Callable[..., Any]:
        own = getattr(store, self.method)
        requested = request.filter
        query = self.query(guard, requested)
        if request.own is not None:
            query = {"$and": [query, request.own.source]} if query else request.own.source
        forced = {"pre_filter": query}
        return lambda *args, **given: self.completed(own(*args, **given | forced), guard, requested)

    def completed(self, found: Any, guard: Guard, requested: Filter) -> Any:
        """The store's query overwrites `score` and drops it, so the user's value is read again."""
        if "score" in guard.scope.restrict(requested).fields:
            records = self.records([hit.id for hit, _ in found])
            stored = {str(record.id): record.metadata or {} for record in records}
            for hit, _ in found:
                if "score" in stored.get(hit.id, {}):
                    hit.metadata["score"] = stored[hit.id]["score"]
        return found

    def hit_record(self, hit: Document) -> Record:
        return Record(hit.id, _json_fields(hit.metadata))

    def new_id(self) -> str:
        return str(ObjectId())

    def stamp(self, guard: Guard, batch: Batch) -> None:
        super().stamp(guard, batch)
        for position, (id, metadata) in enumerate(zip(batch.ids, batch.metadata, strict=True)):
            # A hit has its id among its metadata, and may be written back.
            if str(metadata.get("_id")) == str(id):
                del metadata["_id"]
            for key in metadata.keys() & {"_id", *self.own_keys}:
                raise ScopeError(
                    f"document {position}: the field `{key}` would replace the record's own; "
                    "store your value under another name, and pass ids as `ids`"
                )

    def records(self, ids: Sequence[Any]) -> list[Record]:
        query = {"_id": {"$in": list(map(str_to_oid, ids))}}
        found = self.store.collection.find(query, dict.fromkeys(self.own_keys, False))
        return [Record(each["_id"], each) for each in found]

    def doomed(self, guard: Guard, records: Sequence[Record], requested: Filter) -> list[Record]:
        own = guard.changeable(records)
        return kept(own, guard.passing(requested, [_json_fields(each.metadata) for each in own]))

    def candidates(self, guard: Guard, requested: Filter) -> list[Any]:
        query = self.query(guard, requested)
        found = self.store.collection.find(query, {"_id": True}, collation=_EXACT)
        return [each["_id"] for each in found]

    def write(self, guard: Guard, batch: Batch) -> None:
        store = copy.copy(self.store)
        store.collection = Conditional(self, guard)
        store.add_texts(batch.texts, batch.metadata, ids=batch.ids, **batch.keywords)

    def remove(self, guard: Guard, records: Sequence[Record]) -> None:
        self.store.collection.bulk_write([DeleteOne(_unchanged(guard, each)) for each in records])


class Conditional:
    """Stands for the collection. It writes a record only if that is still as it was checked."""

    def __init__(self, glue: MongoDb, guard: Guard) -> None:
        self.glue = glue
        self.guard = guard

    def bulk_write(self, replacements: Sequence[Any]) -> Any:
        documents = {each._doc["_id"]: each._doc for each in replacements}
        for _ in range(_ATTEMPTS - 1):
            try:
                return self.checked_write(documents)
            except BulkWriteError as error:
                if any(each["code"] != _DUPLICATE_KEY for each in error.details["writeErrors"]):
                    raise
        return self.checked_write(documents)

    def checked_write(self, documents: dict[Any, dict[str, Any]]) -> Any:
        stored = {record.id: record for record in self.glue.records(list(documents))}
        self.guard.check_overwrite(stored.values())
        writes: list[Any] = []
        for id, document in documents.items():
            if id in stored:
                writes.append(ReplaceOne(_unchanged(self.guard, stored[id]), document, upsert=True))
            else:
                writes.append(InsertOne(document))
        return self.glue.store.collection.bulk_write(writes)


def _unchanged(guard: Guard, record: Record) -> dict[str, Any]:
    """Selects the record while the scope's fields hold what they did."""
    seen = record.metadata or {}
    query = {"_id": record.id}
    for field in guard.scope.filter.fields:
        query[field] = {"$eq": seen[field]} if field in seen else {"$exists": False}
    return query


def _json_fields(metadata: Metadata | None) -> Metadata:
    return {name: _as_json(held) for name, held in (metadata or {}).items()}


def _as_json(held: Any) -> Any:
    """What JSON lacks makes a field exist, and is no value."""
    if isinstance(held, list):
        return [None if isinstance(item, list) else _as_json(item) for item in held]
    if isinstance(held, float):
        return held if math.isfinite(held) else None
    return held if isinstance(held, str | int) else None
