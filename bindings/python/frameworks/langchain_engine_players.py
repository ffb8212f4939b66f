"""LangChain's stores on Chroma, LanceDB, MongoDB and OpenSearch in the histories."""

from typing import Any

import langchain_engines as engines
from histories import SCHEMA, Stored
from langchain_players import K, Vectors, without_nulls


class Chroma(Vectors):
    harness = engines.Chroma
    share = 0.015

    def dump(self) -> dict[str, Stored]:
        found = self.stock().get()
        rows = zip(found["ids"], found["documents"], found["metadatas"], strict=True)
        return {id: Stored(text, metadata) for id, text, metadata in rows}


class ChromaWithSchema(Chroma):
    schema = SCHEMA
    holds_lists = False


class LanceDb(Vectors):
    harness = engines.LanceDb
    share = 0.012
    holds_lists = False

    def dump(self) -> dict[str, Stored]:
        rows = self.stock().get_table().to_arrow().to_pylist()
        assert len({row["id"] for row in rows}) == len(rows)
        return {row["id"]: Stored(row["text"], without_nulls(row["metadata"])) for row in rows}


class MongoDb(Vectors):
    harness = engines.MongoDb
    share = 0.04

    def dump(self) -> dict[str, Stored]:
        found = {}
        for record in self.stock().collection.find({}, {"embedding": False}):
            id = record.pop("_id")
            found[id] = Stored(record.pop("text"), record)
        return found


class OpenSearch(Vectors):
    harness = engines.OpenSearch
    share = 0.008
    holds_lists = False

    def empty(self) -> None:
        if self.stores.store is None:
            self.stores.schema = SCHEMA
            self.stores.empty()
        elif ids := list(self.dump()):
            self.stock().delete(ids)

    def dump(self) -> dict[str, Stored]:
        body = {"size": K}
        hits: Any = self.stock().client.search(index=self.stock().index_name, body=body)["hits"]
        sources = {hit["_id"]: hit["_source"] for hit in hits["hits"]}
        return {id: Stored(each["text"], each["metadata"]) for id, each in sources.items()}


class OpenSearchWithSchema(OpenSearch):
    schema = SCHEMA


PLAYERS = [Chroma, ChromaWithSchema, LanceDb, MongoDb, OpenSearch, OpenSearchWithSchema]
