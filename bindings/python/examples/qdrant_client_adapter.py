"""filterc on a Qdrant server, through qdrant-client, as a conformance adapter.

    filterc conformance --adapter 'python qdrant_client_adapter.py URL'

It creates a collection with a new name and deletes it at the end. An API key comes from
QDRANT_API_KEY.
"""

import os
import sys
import uuid
from typing import Any

from adapter import serve
from filterc import Filter, Qdrant
from qdrant_client import QdrantClient, models


class QdrantStore:
    def __init__(self, client: QdrantClient, collection: str) -> None:
        # The suite has longer string bounds than the default allows.
        self.target = Qdrant(max_bound_bytes=256)
        self.client = client
        self.collection = collection
        self.count = 0

    def load(self, documents: list[dict[str, Any]]) -> None:
        points = [
            models.PointStruct(id=id, vector=[1.0], payload=self.target.encode(document))
            for id, document in enumerate(documents)
        ]
        self.client.delete(self.collection, models.Filter())
        if points:
            self.client.upsert(self.collection, points)
        self.count = len(points)

    def select(self, filter: Filter) -> list[int]:
        condition = models.Filter(**self.target.compile(filter))
        records, _ = self.client.scroll(
            self.collection, condition, limit=self.count + 1, with_payload=False
        )
        return [int(record.id) for record in records]


def main(url: str) -> None:
    client = QdrantClient(url, api_key=os.environ.get("QDRANT_API_KEY"), timeout=60)
    collection = f"filterc-conformance-{uuid.uuid4()}"
    client.create_collection(collection, models.VectorParams(size=1, distance=models.Distance.DOT))
    try:
        serve("qdrant-client", QdrantStore(client, collection))
    finally:
        client.delete_collection(collection)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
