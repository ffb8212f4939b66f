"""LangChain's store on Qdrant."""

import copy
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from langchain_core.documents import Document
from qdrant_client import models
from qdrant_client.http.models import QueryResponse

from .. import Filter, QdrantNative
from ._common import EVERYTHING, require
from ._guard import Guard, Record, Schema
from ._langchain_glue import Glue
from ._nearest import NO_SCHEMA, PAGE, Nearest, narrowest, passing_ids
from ._requests import Request, read_theirs


class Qdrant(Glue):
    search_keywords = ("score_threshold", "offset", "search_params", "consistency", "hybrid_fusion")
    add_keywords = ("batch_size",)
    overwritten = ("_id", "_collection_name")

    def __init__(self, store: Any, schema: Schema) -> None:
        super().__init__(store, schema)
        require(store, "_client")
        self.key = store.metadata_payload_key
        self.shown = {"metadata_payload_key": self.key}
        self.target = QdrantNative(schema or NO_SCHEMA, payload_key=self.key)

    def request(self, source: Any, schema: Schema) -> Request:
        if isinstance(source, models.Filter):
            as_json = source.model_dump(mode="json", by_alias=True, exclude_none=True)
            return read_theirs(source, as_json, "qdrant", self.key)
        return Request(super().request(source, schema).translated())

    def search(self, name: str, guard: Guard, request: Request) -> Callable[..., Any]:
        filter = guard.scope.restrict(request.filter)
        query = narrowest(self.target, filter)
        native = None if filter == EVERYTHING else models.Filter(**query.native)
        if request.own is not None:
            native = models.Filter(must=[models.Filter(**query.native), request.own.source])
        store = self.store
        if not query.is_exact:
            store = copy.copy(store)
            store._client = Rechecking(self, guard, request.filter, native)
        return partial(getattr(store, name), filter=native)

    def hit_record(self, hit: Document) -> Record:
        return Record(hit.metadata.get("_id"), hit.metadata)

    def records_of(self, points: Sequence[Any]) -> list[Record]:
        return [Record(point.id, (point.payload or {}).get(self.key) or {}) for point in points]

    def records(self, ids: Sequence[Any]) -> list[Record]:
        name = self.store.collection_name
        return self.records_of(self.store.client.retrieve(name, ids, with_payload=[self.key]))

    def scan(self, native: Any) -> Iterator[Record]:
        offset = None
        while True:
            points, offset = self.store.client.scroll(
                self.store.collection_name, native, PAGE, offset=offset, with_payload=[self.key]
            )
            yield from self.records_of(points)
            if offset is None:
                return

    def candidates(self, guard: Guard, requested: Filter) -> list[Any]:
        query = narrowest(self.target, guard.scope.restrict(requested))
        return list(passing_ids(guard, requested, self.scan(models.Filter(**query.native))))


class Rechecking:
    """Stands for the client in a search whose filter is a superset."""

    def __init__(self, glue: Qdrant, guard: Guard, requested: Filter, superset: Any) -> None:
        self.glue = glue
        self.client = glue.store.client
        self.guard = guard
        self.requested = requested
        self.superset = superset

    def get_collection(self, *args: Any, **kwargs: Any) -> Any:
        return self.client.get_collection(*args, **kwargs)

    def query_points(self, **given: Any) -> Any:
        """Fusion and MMR choose among the nearest points, so those are found first."""
        if stages := given.get("prefetch"):
            ids = []
            for stage in stages:
                ids += self.nearest_ids(given, stage.query, stage.using, stage.limit)
            only = self.among(ids)
            stages = [stage.model_copy(update={"filter": only}) for stage in stages]
            return self.client.query_points(**given | {"prefetch": stages, "query_filter": only})
        query = given["query"]
        if isinstance(query, models.NearestQuery) and query.mmr is not None:
            limit = query.mmr.candidates_limit or given["limit"]
            only = self.among(self.nearest_ids(given, query.nearest, given["using"], limit))
            return self.client.query_points(**given | {"query_filter": only})
        skipped = given.get("offset") or 0
        points = self.nearest(given | {"offset": 0}, skipped + given["limit"])
        return QueryResponse(points=points[skipped:])

    def nearest_ids(self, given: dict[str, Any], query: Any, using: Any, count: int) -> list[Any]:
        shared = {
            name: given.get(name) for name in ("collection_name", "search_params", "consistency")
        }
        search = shared | {"query": query, "using": using, "with_payload": [self.glue.key]}
        return [point.id for point in self.nearest(search, count)]

    def nearest(self, search: dict[str, Any], count: int) -> list[Any]:
        def fetch(limit: int, ids: list[Any] | None) -> tuple[list[Any], list[Record]]:
            filter = self.superset if ids is None else self.among(ids)
            answer = self.client.query_points(**search | {"limit": limit, "query_filter": filter})
            return answer.points, self.glue.records_of(answer.points)

        scan = partial(self.glue.scan, self.superset)
        points, positions = Nearest(self.guard, self.requested, fetch, scan).find(count)
        return [points[position] for position in positions]

    def among(self, ids: list[Any]) -> Any:
        return models.Filter(must=[self.superset, models.HasIdCondition(has_id=ids)])
