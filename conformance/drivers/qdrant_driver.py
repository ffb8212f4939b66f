# /// script
# dependencies = ["numpy", "qdrant-edge-py==0.9.0"]
# ///
"""Qdrant's embedded engine, for the targets `qdrant` and `qdrant-native`."""

import tempfile
from importlib.metadata import version
from typing import Any

import numpy
import qdrant_edge as edge
from serve import serve

# More indexes than this take longer to build than they could show.
MAX_INDEXES = 3


class Qdrant:
    engine = f"qdrant-edge-py {version('qdrant-edge-py')}"

    def __init__(self, target: str) -> None:
        self.options: dict[str, Any] = (
            {"max_bound_bytes": 256} if target == "qdrant" else {"payload_key": "metadata"}
        )
        self.folder = tempfile.TemporaryDirectory()
        config = edge.EdgeConfig(edge.EdgeVectorParams(1, edge.Distance.Dot), on_disk_payload=False)
        self.shard = edge.EdgeShard.create(self.folder.name, config)
        self.is_native = target == "qdrant-native"
        self.count = 0
        self.indexed: set[str] = set()

    def store(self, request: dict[str, Any]) -> None:
        while self.indexed:
            self.shard.update(edge.UpdateOperation.delete_field_index(self.indexed.pop()))
        points = [
            edge.Point(id, [1.0], {"metadata": row["document"], **row.get("derived", {})})
            for id, row in enumerate(request["rows"])
        ]
        self.shard.update(edge.UpdateOperation.delete_points_by_filter(edge.Filter()))
        self.shard.update(edge.UpdateOperation.upsert_points(points))
        self.count = len(points)

    def query(self, setup: list[Any], query: Any) -> list[int]:
        for index in setup[:MAX_INDEXES]:
            key = index["field_name"]
            if key not in self.indexed:
                # Owners often give text a `uuid` index, which ignores how a UUID is spelled.
                is_uuid = index["field_schema"] == "keyword" and self.is_native and self.count % 2
                kind = index_kind("uuid" if is_uuid else index["field_schema"])
                self.shard.update(edge.UpdateOperation.create_field_index(key, kind))
                self.indexed.add(key)
        request = edge.ScrollRequest(filter=group(query), limit=self.count + 1, with_payload=False)
        records, _ = self.shard.scroll(request)
        return [int(record.id) for record in records]

    def close(self) -> None:
        self.shard.close()
        self.folder.cleanup()


def index_kind(schema: str | dict[str, Any]) -> Any:
    if isinstance(schema, str):
        return getattr(edge.PayloadSchemaType, schema.capitalize())
    return edge.IntegerIndexParams(lookup=schema["lookup"], range=schema["range"])


def group(rest: dict[str, Any]) -> edge.Filter:
    """The package takes no REST JSON."""
    parts: dict[str, Any] = {}
    for name, each in rest.items():
        if name == "min_should":
            conditions = list(map(condition, each["conditions"]))
            parts[name] = edge.MinShould(conditions, each["min_count"])
        else:
            parts[name] = list(map(condition, each))
    return edge.Filter(**parts)


def condition(rest: dict[str, Any]) -> Any:
    match rest:
        case {"key": key, "match": {"value": bool(value)}}:
            # The package reads Python's own True as the integer 1.
            boolean: Any = numpy.bool_(value)
            return edge.FieldCondition(key, match=edge.MatchValue(boolean))
        case {"key": key, "match": {"value": keyword}}:
            return edge.FieldCondition(key, match=edge.MatchValue(keyword))
        case {"key": key, "match": {"any": keywords}}:
            return edge.FieldCondition(key, match=edge.MatchAny(keywords))
        case {"key": key, "range": bounds} if any(isinstance(b, str) for b in bounds.values()):
            return edge.FieldCondition(key, range=edge.RangeDateTime(**bounds))
        case {"key": key, "range": bounds}:
            return edge.FieldCondition(key, range=edge.RangeFloat(**bounds))
        case {"key": key, "values_count": counts}:
            return edge.FieldCondition(key, values_count=edge.ValuesCount(**counts))
        case {"is_null": {"key": key}}:
            return edge.IsNullCondition(key)
        case {"is_empty": {"key": key}}:
            return edge.IsEmptyCondition(key)
        case _:
            return group(rest)


if __name__ == "__main__":
    serve(Qdrant)
