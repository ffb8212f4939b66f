# /// script
# dependencies = ["opensearch-py>=3"]
# ///
"""OpenSearch at OPENSEARCH_URL, for the targets `opensearch` and `opensearch-native`."""

import os
import uuid
from typing import Any

from opensearchpy import OpenSearch
from serve import serve

# Making an index is slow, so loads share one, each under a key of its own.
LOADS_PER_INDEX = 20
SETTINGS = {
    "number_of_replicas": 0,
    "refresh_interval": -1,
    "translog.durability": "async",
    "mapping.total_fields.limit": 100_000,
}


class Index:
    def __init__(self, target: str) -> None:
        self.client: Any = OpenSearch(os.environ["OPENSEARCH_URL"], timeout=60)
        self.engine = f"opensearch {self.client.info()['version']['number']}"
        self.is_native = target == "opensearch-native"
        self.options: dict[str, Any] = {"mapping": {"properties": {}}} if self.is_native else {}
        self.name, self.loads, self.count = f"filterc-{uuid.uuid4().hex}", 0, 0

    def store(self, request: dict[str, Any]) -> None:
        rows = request["rows"]
        self.misfits = {id for id, row in enumerate(rows) if row.get("misfit")}
        if not self.is_native:
            self.start_load()
            self.write([row.get("derived", {}) for row in rows])
            return
        fields = {
            name: field
            for name, field in request["schema"]["fields"].items()
            if field["type"] != "any" and name.strip()
        }
        documents = [
            {name: value for name, value in row["document"].items() if name in fields}
            for row in rows
        ]
        if len(rows) % 3 == 0:
            try:
                return self.store_under_key(documents, {})
            except ValueError:
                # The first value has fixed a type that a later one does not have.
                pass
        sound = [document for id, document in enumerate(documents) if id not in self.misfits]
        mapped = {name: mapping_of(name, field, sound) for name, field in fields.items()}
        self.store_under_key(documents, mapped)

    def store_under_key(self, documents: list[Any], mapped: dict[str, Any]) -> None:
        """The engine maps by itself what `mapped` lacks."""
        self.start_load()
        key = f"m{self.loads}"
        if mapped:
            mapping = {"properties": {key: {"properties": mapped}}}
            self.client.indices.put_mapping(index=self.name, body=mapping)
        self.write([{key: with_negative_zero(document, mapped)} for document in documents])
        self.options = {
            "mapping": self.client.indices.get_mapping(index=self.name),
            "payload_key": key,
        }

    def start_load(self) -> None:
        if self.loads == 0 or (self.is_native and self.loads % LOADS_PER_INDEX == 0):
            self.close()
            derived = {"properties": {"filterc_v1": {"type": "keyword", "doc_values": False}}}
            body = {"settings": SETTINGS, "mappings": derived}
            self.client.indices.create(index=self.name, body=body)
        self.loads += 1

    def write(self, documents: list[Any]) -> None:
        actions = [{"delete": {"_id": id}} for id in range(len(documents), self.count)]
        # A rejected misfit must not leave the last load's document in its place.
        actions += [{"delete": {"_id": id}} for id in self.misfits]
        for id, document in enumerate(documents):
            actions += [{"index": {"_id": id}}, document]
        self.count = len(documents)
        if actions:
            reply = self.client.bulk(index=self.name, body=actions, refresh=True)
            for item in (each["index"] for each in reply["items"] if "index" in each):
                if "error" in item and not (self.is_native and int(item["_id"]) in self.misfits):
                    raise ValueError(item["error"])

    def query(self, setup: list[Any], query: Any) -> list[int]:
        for mapping in setup:
            self.client.indices.put_mapping(index=self.name, body=mapping)
        body = {"query": query, "size": self.count + 1, "_source": False}
        hits = self.client.search(index=self.name, body=body)["hits"]["hits"]
        return [int(hit["_id"]) for hit in hits]

    def close(self) -> None:
        self.client.indices.delete(index=self.name, ignore_unavailable=True)


def mapping_of(name: str, field: dict[str, Any], documents: list[Any]) -> dict[str, Any]:
    """One of the explicit mappings that can hold the field."""
    values = [document.get(name) for document in documents]
    values = [item for each in values for item in (each if isinstance(each, list) else [each])]
    values = [value for value in values if value is not None]
    is_odd = len(values) % 2 == 1
    match field["type"]:
        case "timestamp" if is_odd and " " not in field["format"] and len(field["format"]) < 25:
            return {"type": "date"}
        case "string" if any(len(value.encode()) > 32_766 for value in values):
            return {"type": "text", "fields": {"raw": {"type": "keyword", "ignore_above": 8191}}}
        case "string" | "timestamp":
            return {"type": "keyword"}
        case "integer" if is_odd and all(abs(value) < 128 for value in values):
            return {"type": "byte"}
        case "integer" if len(values) % 4 != 0:
            return {"type": "long"}
        case "integer" | "number":
            return {"type": "double"}
    return {"type": "boolean"}


def with_negative_zero(document: dict[str, Any], mapped: dict[str, Any]) -> dict[str, Any]:
    """As another writer may have stored it."""
    doubles = [name for name, mapping in mapped.items() if mapping["type"] == "double"]
    return document | {name: -0.0 for name in doubles if document.get(name) == 0}


if __name__ == "__main__":
    serve(Index)
