"""LangChain's stores on Chroma, LanceDB, MongoDB and OpenSearch.

The last two servers come without vector search. Their clients here rank by the text instead, and
the server runs the filter that LangChain has put into the vector query.
"""

import os
import tempfile
import uuid
from typing import Any

import langchain_chroma
import pymongo
from chromadb.config import Settings
from filterc import Diagnostic, DocumentError, Filter, FilterError, Target, infer_schema
from filterc.integrations.langchain import wrap
from harness import NO_SCOPE, SIGNS, Harness, Language, Metadata
from langchain_community import vectorstores
from langchain_mongodb import MongoDBAtlasVectorSearch
from langchain_stores import LangChain, Near
from pymongo.collection import Collection


class Partial(LangChain):
    """A field that the store cannot hold is left out, and a filter on it refused."""

    def target(self) -> Target:
        """Its `record` decides what can be stored."""
        raise NotImplementedError

    def fill(self, documents: list[Metadata]) -> None:
        self.left_out: set[str] = set()
        target = self.target()
        for document in documents:
            for field, value in document.items():
                try:
                    target.record({field: value})
                except DocumentError:
                    self.left_out.add(field)
        self.kept = [{key: d[key] for key in d.keys() - self.left_out} for d in documents]
        self.schema = infer_schema(self.kept)
        super().fill([target.record(document) or {} for document in self.kept])

    def check_stored(self, filter: Any) -> None:
        if lost := self.left_out.intersection(Filter(filter).fields):
            raise FilterError([Diagnostic("not_expressible", f"{lost} cannot be stored", "")])

    def wrapped_match(self, filter: str) -> list[int]:
        self.check_stored(Filter.from_json(filter).to_dict())
        return super().wrapped_match(filter)

    def translated(self, filter: Metadata) -> Any:
        self.check_stored(filter)
        return super().translated(filter)

    def typed_fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = self.schema["fields"]
        return {name: field for name, field in fields.items() if field["type"] != "any"}


def chroma_test(field: str, operator: str, operand: Any, is_list: bool) -> Any:
    if is_list and operator in ("$in", "$nin"):
        each = [chroma_test(field, "$eq" if operator == "$in" else "$ne", v, True) for v in operand]
        return each[0] if len(each) == 1 else {"$or" if operator == "$in" else "$and": each}
    on_lists = {"$eq": "$contains", "$ne": "$not_contains"} if is_list else {}
    return {field: {on_lists.get(operator, operator): operand}}


class Chroma(Partial):
    name, packages = "LangChain Chroma", ("langchain-chroma", "chromadb")
    own_language = Language(
        chroma_test, lambda parts: {"$and": parts}, lambda parts: {"$or": parts}, None
    )

    def target(self) -> Target:
        return Target("chroma-native", {"schema": self.schema})

    def empty(self) -> None:
        if self.store is None:
            settings = Settings(anonymized_telemetry=False)
            self.store = langchain_chroma.Chroma(uuid.uuid4().hex, Near(), client_settings=settings)
        # Not `reset_collection`, whose lists would reappear in the next records.
        if ids := self.store.get(include=[])["ids"]:
            self.store.delete(ids)


class ChromaWithSchema(Chroma):
    name = "LangChain Chroma, with a schema"

    def wrap(self, always: Any = NO_SCOPE) -> Any:
        return wrap(self.store, always, schema=self.schema)


def lance_test(field: str, operator: str, operand: Any, is_list: bool) -> str:
    def literal(value: Any) -> str:
        return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else repr(value)

    name = "metadata.`" + field.replace("`", "``") + "`"
    listed = ", ".join(map(literal, operand if operator == "$in" else [operand]))
    if operator == "$exists":
        return f"{name} IS {'NOT ' * operand}NULL"
    if is_list and operator in ("$eq", "$ne", "$in"):
        return f"{'NOT ' * (operator == '$ne')}array_has_any({name}, [{listed}])"
    if is_list:
        name = f"array_{'max' if 'g' in operator else 'min'}({name})"
    return f"{name} {SIGNS[operator]} ({listed})"


class LanceDb(Partial):
    name, packages = "LangChain LanceDB", ("langchain-community", "lancedb")
    own_language = Language(
        lance_test,
        lambda parts: f"({' AND '.join(parts)})",
        lambda parts: f"({' OR '.join(parts)})",
        lambda part: f"(NOT ({part}))",
    )

    def target(self) -> Target:
        types = {"integer": "int64", "number": "float64", "boolean": "boolean"}
        fields = {
            name: {"type": types.get(field["type"], "text"), "array": field.get("list", False)}
            for name, field in self.typed_fields().items()
        }
        # A struct needs a member.
        fields["unused"] = {"type": "text", "array": False}
        return Target("lancedb", {"columns": {"version": 1, "fields": fields}})

    def empty(self) -> None:
        self.folder = tempfile.TemporaryDirectory()
        self.store = vectorstores.LanceDB(embedding=Near(), uri=self.folder.name)

    def search(self, store: Any, filter: Any, limit: int) -> list[int]:
        if not self.count:
            return []
        keywords = {"prefilter": True} if store is self.store else {}
        hits = store.similarity_search("q", k=limit, filter=filter, **keywords)
        return [int(hit.page_content) for hit in hits]


class RankedByText(Collection[Any]):
    def aggregate(self, pipeline: Any, *args: Any, **kwargs: Any) -> Any:
        if search := pipeline[0].get("$vectorSearch"):
            rank = {"$set": {"score": {"$divide": [1, {"$add": [1, {"$toInt": "$text"}]}]}}}
            ranking = [rank, {"$sort": {"score": -1}}, {"$limit": search["limit"]}]
            pipeline = [{"$match": search.get("filter", {})}, *ranking, *pipeline[2:]]
        return super().aggregate(pipeline, *args, **kwargs)


class MongoDb(LangChain):
    name, packages = "LangChain MongoDBAtlasVectorSearch", ("langchain-mongodb",)
    own_language = Language(
        lambda field, operator, operand, _: {field: {operator: operand}},
        lambda parts: {"$and": parts},
        lambda parts: {"$or": parts},
        lambda part: {"$nor": [part]},
    )

    def empty(self) -> None:
        if self.store is None:
            client: Any = pymongo.MongoClient(os.environ["MONGODB_URL"])
            collection = RankedByText(client["filterc"], uuid.uuid4().hex)
            self.store = MongoDBAtlasVectorSearch(collection, Near(), text_key="text")
        self.store.collection.delete_many({})

    def search(self, store: Any, filter: Any, limit: int) -> list[int]:
        keywords = {"pre_filter" if store is self.store else "filter": filter}
        return [int(hit.page_content) for hit in store.similarity_search("q", limit, **keywords)]


def opensearch_test(field: str, operator: str, operand: Any, _: bool) -> Any:
    path = f"metadata.{field}"
    if operator == "$ne" or (operator == "$exists" and not operand):
        opposite, value = ("$eq", operand) if operator == "$ne" else ("$exists", True)
        return {"bool": {"must_not": [opensearch_test(field, opposite, value, False)]}}
    if operator == "$exists":
        return {"exists": {"field": path}}
    if operator in ("$eq", "$in"):
        return {"terms": {path: operand if operator == "$in" else [operand]}}
    return {"range": {path: {operator[1:]: operand}}}


class OpenSearch(Partial):
    name, packages = "LangChain OpenSearchVectorSearch", ("langchain-community",)
    own_language = Language(
        opensearch_test,
        lambda parts: {"bool": {"filter": parts}},
        lambda parts: {"bool": {"should": parts, "minimum_should_match": 1}},
        lambda part: {"bool": {"must_not": [part]}},
    )

    def properties(self) -> dict[str, Any]:
        types = {"integer": "long", "number": "double", "boolean": "boolean"}
        fields = self.typed_fields().items()
        return {
            name: {"type": types.get(f["type"], "keyword")} for name, f in fields if name.strip()
        }

    def target(self) -> Target:
        mapping = {"properties": self.properties()}
        return Target("opensearch-native", {"schema": self.schema, "mapping": mapping})

    def fill(self, documents: list[Metadata]) -> None:
        mapped = self.properties()
        super().fill([{key: d[key] for key in d.keys() & mapped} for d in documents])
        self.left_out |= {key for document in documents for key in document} - mapped.keys()

    def empty(self) -> None:
        if self.store is None:
            url, name = os.environ["OPENSEARCH_URL"], f"filterc-{uuid.uuid4().hex}"
            self.store = vectorstores.OpenSearchVectorSearch(url, name, Near(), engine="lucene")
            self.store.bulk_size, search = 10_000, self.store.client.search

            def ranked_by_text(index: str, body: Any, **more: Any) -> Any:
                if "knn" not in body.get("query", {}):
                    return search(index=index, body=body, **more)
                filter = body["query"]["knn"]["vector_field"].get("filter", {"match_all": {}})
                query = {"query": filter, "size": body["size"], "sort": "text"}
                return search(index=index, body=query | {"track_scores": True})

            self.store.client.search = ranked_by_text
        indices, name = self.store.client.indices, self.store.index_name
        indices.delete(index=name, ignore_unavailable=True)
        properties = {"text": {"type": "long"}, "metadata": {"properties": self.properties()}}
        settings = {"mapping.total_fields.limit": 100_000}
        indices.create(
            index=name, body={"settings": settings, "mappings": {"properties": properties}}
        )


class OpenSearchWithSchema(OpenSearch):
    name = "LangChain OpenSearchVectorSearch, with a schema"

    def wrap(self, always: Any = NO_SCOPE) -> Any:
        return wrap(self.store, always, schema=self.schema)


STORES: list[type[Harness]] = [Chroma, ChromaWithSchema, LanceDb, MongoDb]
STORES += [OpenSearch, OpenSearchWithSchema]
