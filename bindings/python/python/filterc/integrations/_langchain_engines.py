"""LangChain's stores whose searches all end in one private method. Some of those searches drop the
filter on the way there, so it is added at the end."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

from langchain_core.runnables.config import run_in_executor

from .. import Filter, FilterError, Target
from ._common import EVERYTHING, passing, require
from ._langchain_stores import MAX_SCANNED, Glue, too_many

Schema = Mapping[str, object] | None

ARROW_TYPES = {"string": "text", "large_string": "text", "bool": "boolean"}
ARROW_TYPES |= {"float": "float32", "double": "float64", "date32[day]": "date"}
ARROW_TYPES |= {f"int{bits}": "int64" for bits in (8, 16, 32, 64)}


class Funnel(Glue):
    method: str

    def __init__(self, store: Any) -> None:
        super().__init__(store)
        require(store, self.method)

    def keywords(self, store: Any, filter: Filter) -> dict[str, Any]:
        """For the method. `store` is a copy that serves one search."""
        raise NotImplementedError

    def search(self, name: str, filter: Filter) -> Callable[..., Any]:
        store = copy.copy(self.store)
        if filter != EVERYTHING:
            own, forced = getattr(store, self.method), self.keywords(store, filter)
            vars(store)[self.method] = lambda *args, **kwargs: own(*args, **kwargs | forced)
        search: Callable[..., Any] = getattr(store, name)
        return search

    async def asearch(self, name: str, filter: Filter) -> Callable[..., Any]:
        return await run_in_executor(None, self.search, name, filter)


class Chroma(Funnel):
    method = "_Chroma__query_collection"

    def __init__(self, store: Any, schema: Schema) -> None:
        super().__init__(store)
        self.target = None if schema is None else Target("chroma-native", {"schema": schema})

    def keywords(self, store: Any, filter: Filter) -> dict[str, Any]:
        if self.target is not None:
            return {"where": self.target.compile(filter)}
        stored = store.get(limit=MAX_SCANNED + 1, include=["metadatas"])
        if len(stored["ids"]) > MAX_SCANNED:
            raise too_many(store)
        passes = passing(filter, stored["metadatas"])
        ids = [id for id, ok in zip(stored["ids"], passes, strict=True) if ok]
        return {"ids": ids} if ids else {"where": Target("chroma").compile(Filter("false"))}


class LanceDb(Funnel):
    """The struct `metadata`, whose types are read from the table that is searched."""

    method = "_query"

    def __init__(self, store: Any) -> None:
        super().__init__(store)
        self.known: tuple[Any, Target] | None = None

    def keywords(self, store: Any, filter: Filter) -> dict[str, Any]:
        table = store.get_table()
        if table is None:
            raise ValueError("this LanceDB store has no table yet")
        vars(store)["get_table"] = lambda name=None: table
        struct, known = table.schema.field("metadata").type, self.known
        if known is None or known[0] != struct:
            options = {"columns": columns_file(struct), "payload_key": "metadata"}
            self.known = known = (struct, Target("lancedb", options))
        return {"filter": known[1].compile(filter)["sql"], "prefilter": True}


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


class MongoDb(Funnel):
    method = "_similarity_search_with_score"
    target = Target("mongodb")

    def keywords(self, store: Any, filter: Filter) -> dict[str, Any]:
        return {"pre_filter": self.target.compile(filter)}


class OpenSearch(Funnel):
    method = "_raw_similarity_search_with_score_by_vector"

    def __init__(self, store: Any, schema: Schema) -> None:
        super().__init__(store)
        if schema is None:
            raise TypeError("OpenSearchVectorSearch needs `schema=` to run a filter exactly")
        self.options = {"schema": schema, "payload_key": "metadata"}
        self.target: Target | None = None

    def keywords(self, store: Any, filter: Filter) -> dict[str, Any]:
        if self.target is not None:
            try:
                return {"efficient_filter": self.target.compile(filter)}
            except FilterError:
                # The mapping may have grown since.
                pass
        mapping = store.client.indices.get_mapping(index=store.index_name)
        self.target = Target("opensearch-native", self.options | {"mapping": mapping})
        return {"efficient_filter": self.target.compile(filter)}
