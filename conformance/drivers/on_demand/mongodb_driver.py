# /// script
# dependencies = ["pymongo>=4.10"]
# ///
"""MongoDB at MONGODB_URL, for the target `mongodb`, in a collection that ignores case."""

import os
import uuid
from typing import Any

import pymongo
from serve import TABLE, serve

# A collection takes 64.
MAX_INDEXES = 3
SIMPLE = {"locale": "simple"}


class MongoDb:
    def __init__(self, target: str) -> None:
        self.client: Any = pymongo.MongoClient(os.environ["MONGODB_URL"])
        self.engine = f"mongodb {self.client.server_info()['version']}"
        self.options: dict[str, Any] = {}
        self.database = self.client[f"filterc_{uuid.uuid4().hex}"]
        self.collection = self.database.create_collection(
            TABLE, collation={"locale": "en", "strength": 2}
        )
        self.indexed: list[str] = []

    def store(self, request: dict[str, Any]) -> None:
        documents = [row["document"] for row in request["rows"]]
        is_nested = len(documents) % 2 == 1 or any("_id" in each for each in documents)
        self.options = {"payload_key": "metadata" if is_nested else None}
        if self.indexed:
            self.collection.drop_indexes()
            self.indexed = []
        self.collection.delete_many({})
        if documents:
            self.collection.insert_many(
                {"_id": id} | ({"metadata": document} if is_nested else document)
                for id, document in enumerate(documents)
            )

    def query(self, setup: list[Any], query: Any) -> list[int]:
        for index in setup:
            (path,) = index["key"]
            if path not in self.indexed and path != "_id" and len(self.indexed) < MAX_INDEXES:
                self.collection.create_index(path, name=f"i{len(self.indexed)}", collation=SIMPLE)
                self.indexed.append(path)
        return [each["_id"] for each in self.collection.find(query, ["_id"], collation=SIMPLE)]

    def close(self) -> None:
        self.client.drop_database(self.database)
        self.client.close()


if __name__ == "__main__":
    serve(MongoDb)
