"""filterc on qdrant-edge-py, Qdrant's embedded engine, as a conformance adapter."""

import tempfile
from contextlib import closing
from typing import Any

import qdrant_edge as edge
from adapter import serve
from filterc import Filter, Qdrant


def edge_filter(rest: dict[str, Any]) -> edge.Filter:
    """The package takes no REST JSON. This covers all that the derived layout compiles to."""
    lists: dict[str, Any] = {name: list(map(edge_condition, each)) for name, each in rest.items()}
    return edge.Filter(**lists)


def edge_condition(rest: dict[str, Any]) -> edge.Filter | edge.FieldCondition:
    match rest:
        case {"key": key, "match": {"value": keyword}}:
            return edge.FieldCondition(key, match=edge.MatchValue(keyword))
        case {"key": key, "match": {"any": keywords}}:
            return edge.FieldCondition(key, match=edge.MatchAny(keywords))
        case {"key": key, "range": bounds}:
            return edge.FieldCondition(key, range=edge.RangeFloat(**bounds))
        case _:
            return edge_filter(rest)


class EdgeStore:
    def __init__(self, shard: edge.EdgeShard) -> None:
        # The suite has longer string bounds than the default allows.
        self.target = Qdrant(max_bound_bytes=256)
        self.shard = shard
        self.count = 0

    def load(self, documents: list[dict[str, Any]]) -> None:
        points = [
            edge.Point(id, [1.0], {"metadata": document, **self.target.encode(document)})
            for id, document in enumerate(documents)
        ]
        self.shard.update(edge.UpdateOperation.delete_points_by_filter(edge.Filter()))
        self.shard.update(edge.UpdateOperation.upsert_points(points))
        self.count = len(points)

    def select(self, filter: Filter) -> list[int]:
        condition = edge_filter(self.target.compile(filter))
        request = edge.ScrollRequest(filter=condition, limit=self.count + 1, with_payload=False)
        records, _ = self.shard.scroll(request)
        return [int(record.id) for record in records]


if __name__ == "__main__":
    config = edge.EdgeConfig(edge.EdgeVectorParams(1, edge.Distance.Dot), on_disk_payload=False)
    with tempfile.TemporaryDirectory() as folder:
        with closing(edge.EdgeShard.create(folder, config)) as shard:
            serve("qdrant-edge-py", EdgeStore(shard))
