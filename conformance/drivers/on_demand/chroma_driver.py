# /// script
# dependencies = ["chromadb>=1.5"]
# ///
"""Chroma's embedded engine, for the targets `chroma` and `chroma-native`."""

import tempfile
from typing import Any

import chromadb
from serve import serve

BATCH = 5_000


class Chroma:
    engine = f"chromadb {chromadb.__version__}"

    def __init__(self, target: str) -> None:
        self.options: dict[str, Any] = {}
        self.is_native = target == "chroma-native"
        self.folder = tempfile.TemporaryDirectory()
        settings = chromadb.Settings(anonymized_telemetry=False)
        self.client: Any = chromadb.PersistentClient(self.folder.name, settings)
        self.collection = self.client.create_collection("documents", embedding_function=None)
        self.loads = 0

    def store(self, request: dict[str, Any]) -> None:
        rows = request["rows"]
        # Every other derived load is written over the last, whose keys `upsert` leaves behind.
        self.loads += 1
        is_afresh = self.is_native or self.loads % 2 == 0 or any("unencoded" in r for r in rows)
        kept = 0 if is_afresh else len(rows)
        # First by id, or their lists would reappear in the next records.
        if surplus := list(map(str, range(kept, self.collection.count()))):
            self.collection.delete(ids=surplus)
        if not kept:
            # Deleted vectors stay in the index, and slow it down.
            self.client.delete_collection("documents")
            self.collection = self.client.create_collection("documents", embedding_function=None)
        records = [self.metadata(row) or None for row in rows]
        if self.is_native:
            records[::2] = map(with_floats, records[::2])
        for start in range(0, len(records), BATCH):
            batch = records[start : start + BATCH]
            ids = list(map(str, range(start, start + len(batch))))
            self.collection.upsert(ids, [[1.0]] * len(batch), batch)
            stored = self.collection.get(ids)
            for id, metadata in zip(stored["ids"], stored["metadatas"], strict=True):
                written, found = records[int(id)] or {}, metadata or {}
                if not (written.items() <= found.items() if kept else written == found):
                    raise ValueError(f"Chroma has altered {written} to {found}")

    def metadata(self, row: dict[str, Any]) -> Any:
        # A document that uses our own key has no record, and may hold what Chroma cannot.
        return row.get("record", row["document"] if self.is_native else row.get("derived"))

    def query(self, setup: list[Any], query: Any) -> list[int]:
        return list(map(int, self.collection.get(where=query, include=[])["ids"]))

    def close(self) -> None:
        self.folder.cleanup()


def with_floats(stored: Any) -> Any:
    """Small integers as floats, as another writer may have stored them."""
    if isinstance(stored, dict):
        return {key: with_floats(value) for key, value in stored.items()}
    items = stored if isinstance(stored, list) else [stored]
    if not all(type(item) is int and abs(item) < 10**9 for item in items):
        return stored
    return list(map(float, items)) if isinstance(stored, list) else float(stored)


if __name__ == "__main__":
    serve(Chroma)
