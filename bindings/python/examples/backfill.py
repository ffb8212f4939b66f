"""Gives a collection that exists the derived data of `chroma` or `opensearch`.

Each function encodes what lacks it and returns how much that was. It can be stopped and run again;
the collection is ready when a run returns 0.
"""

from typing import Any

from filterc import Filter, Target

PAGE = 500


def backfill_chroma(collection: Any) -> int:
    """Pause other writers meanwhile: Chroma has no conditional write."""
    target, count = Target("chroma"), 0
    while True:
        page = collection.get(where=target.unencoded(), limit=PAGE, include=["metadatas"])
        if not page["ids"]:
            return count
        derived = [target.encode(metadata or {}) for metadata in page["metadatas"]]
        collection.update(ids=page["ids"], metadatas=derived)
        count += len(derived)


def backfill_opensearch(client: Any, index: str, payload_key: str | None = None) -> int:
    """`payload_key` is the key that the metadata lies under, as LangChain's `metadata`."""
    target, count = Target("opensearch"), 0
    for mapping in target.indexes(Filter({})):
        client.indices.put_mapping(index=index, body=mapping)
    search = {"query": target.unencoded(), "size": PAGE, "seq_no_primary_term": True}
    while True:
        client.indices.refresh(index=index)
        hits = client.search(index=index, body=search)["hits"]["hits"]
        if not hits:
            return count
        actions: list[Any] = []
        for hit in hits:
            metadata = hit["_source"].get(payload_key) if payload_key else hit["_source"]
            place = {"_index": hit["_index"], "_id": hit["_id"], "routing": hit.get("_routing")}
            unchanged = {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}
            actions += [{"update": place | unchanged}, {"doc": target.encode(metadata or {})}]
        for item in client.bulk(body=actions)["items"]:
            done = item["update"]
            # After a conflict with another writer, the next page has the document again.
            if "error" in done and done["status"] != 409:
                raise RuntimeError(f"{done['_id']}: {done['error']}")
            count += "error" not in done
