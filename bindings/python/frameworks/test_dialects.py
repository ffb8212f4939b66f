"""Generated filters, run by their own system and as we translate them.

The two must agree on every document to which none of the translation's differences applies.
"""

import os
import random
import re
import uuid
from itertools import product
from pathlib import Path

import pymongo
import pytest
from chromadb.config import Settings
from filterc import UntranslatableError, translate
from haystack import Document
from haystack.errors import FilterError as HaystackError
from haystack.utils.filters import document_matches_filter
from langchain_chroma import Chroma
from langchain_core.embeddings import FakeEmbeddings
from langchain_postgres import PGVector
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters
from llama_index.core.vector_stores.utils import build_metadata_filter_fn
from qdrant_client import models

CHECKS = int(os.environ.get("FILTERC_CHECKS", "500"))
DRIVERS = Path(__file__).parents[3] / "conformance" / "drivers"

# Each field is mostly of one type, so that filters on it often hold.
VALUES = {
    "number": [-3, 0, 1, 2, 7, 2.5, 2**53 + 1],
    "text": ["", "a", "ab", "B", "ä", "7"],
    "day": ["2023-12-31", "2024-01-01", "2024-06-15"],
    "flag": [True, False],
}
ODD_VALUES = [None, [], [None], [[1]], {"a": 1}, 2.0, float(2**53), "2024-01-01T00:00:00Z"]
ALL_VALUES = [value for values in VALUES.values() for value in values]


def generate_documents(rng):
    def stored(field):
        kind = rng.random()
        if kind < 0.6:
            return rng.choice(VALUES[field])
        if kind < 0.8:
            return rng.sample(VALUES[field], rng.randint(1, 2))
        return rng.choice(ALL_VALUES + ODD_VALUES * 2)

    return [{field: stored(field) for field in VALUES if rng.random() < 0.85} for _ in range(150)]


def operand(rng, field):
    return rng.choice(VALUES[field] if rng.random() < 0.9 else [*ALL_VALUES, None])


def operands(rng, field):
    return rng.sample(VALUES[field], rng.randint(0, 2))


def scalar_type(value):
    return float if type(value) is int else type(value)


def applies(difference, filter, document):
    """Whether the document is one of those that the difference names."""
    if difference.field not in document:
        return difference.stored == "missing"
    stored = document[difference.field]
    items = [it for it in (stored if isinstance(stored, list) else [stored]) if it is not None]
    operands = operands_on(filter, difference.field)
    match difference.stored:
        case "missing":
            return False
        case "null":
            return stored is None
        case "list":
            return isinstance(stored, list)
        case "not_list":
            return not isinstance(stored, list)
        case "integer":
            return any(type(item) is int for item in items)
        case "whole_float":
            return any(isinstance(item, float) and item.is_integer() for item in items)
        case "large_number":
            return any(scalar_type(item) is float and abs(item) >= 2**53 for item in items)
        case "other_type":
            return any(scalar_type(a) is not scalar_type(b) for a, b in product(items, operands))
        case "other_date_format":
            texts = [pair for pair in product(items, operands) if {*map(type, pair)} == {str}]
            return any(re.sub(r"\d", "0", a) != re.sub(r"\d", "0", b) for a, b in texts)
    raise AssertionError(f"unknown: {difference}")


def operands_on(part, field, is_inside=False):
    if isinstance(part, dict):
        for key, value in part.items():
            if key != "$exists":
                yield from operands_on(value, field, is_inside or key == field)
    elif isinstance(part, list):
        for item in part:
            yield from operands_on(item, field, is_inside)
    elif is_inside:
        yield part


def check(dialect, documents, generate, answer, **options):
    """`answer` says of each document whether it passes, or None if the system raises on it."""
    rng = random.Random(1)
    translated = 0
    agreed = {True: 0, False: 0}
    for _ in range(CHECKS):
        source = generate(rng)
        try:
            translation = translate(source, dialect, **options)
        except UntranslatableError:
            continue
        translated += 1
        ours = translation.filter.to_dict()
        for document, theirs in zip(documents, answer(source), strict=True):
            is_excused = any(applies(each, ours, document) for each in translation.differences)
            if theirs is not None and not is_excused:
                assert translation.filter.matches(document) == theirs, (source, document)
                agreed[theirs] += 1
    print(f"{dialect}: {translated} of {CHECKS} translated, {sum(agreed.values())} answers agree")
    assert translated > CHECKS / 3
    assert min(agreed.values()) > 3 * CHECKS


@pytest.fixture
def documents():
    return generate_documents(random.Random(0))


def by_id(found, documents):
    found = set(map(int, found))
    return [at in found for at in range(len(documents))]


def test_haystack(documents):
    def generate(rng, depth=2):
        if depth and rng.random() < 0.4:
            conditions = [generate(rng, depth - 1) for _ in range(rng.randint(0, 3))]
            return {"operator": rng.choice(["AND", "OR", "NOT"]), "conditions": conditions}
        field = rng.choice(list(VALUES))
        operator = rng.choice(["==", "!=", ">", ">=", "<", "<=", "in", "not in"])
        value = operands(rng, field) if "in" in operator else operand(rng, field)
        return {"field": rng.choice(["meta.", ""]) + field, "operator": operator, "value": value}

    def passes(source, document):
        try:
            return document_matches_filter(source, document)
        except (HaystackError, TypeError):
            return None

    stored = [Document(id=str(at), meta=document) for at, document in enumerate(documents)]
    check("haystack", documents, generate, lambda source: [passes(source, it) for it in stored])


def test_llama_index(documents):
    def one(rng):
        field = rng.choice(["number", "text", "day"])
        operator = rng.choice("== != > >= < <= in nin any all contains is_empty".split())
        takes_list = operator in ("in", "nin", "any", "all")
        value = operands(rng, field) if takes_list else rng.choice(VALUES[field])
        return MetadataFilter(key=field, operator=operator, value=value)

    def generate(rng):
        filters = [one(rng) for _ in range(rng.randint(0, 3))]
        condition = rng.choice(["and", "or", "not", None])
        return MetadataFilters(filters=filters, condition=condition).model_dump(mode="json")

    def answer(source):
        matches = build_metadata_filter_fn(documents.__getitem__, MetadataFilters(**source))
        for at in range(len(documents)):
            try:
                yield matches(at)
            except TypeError:
                yield None

    check("llama-index", documents, generate, answer)


def test_qdrant(documents, monkeypatch):
    monkeypatch.syspath_prepend(DRIVERS)
    from qdrant_driver import Qdrant

    def condition(rng, depth):
        if depth and rng.random() < 0.25:
            return group(rng, depth - 1)
        field = rng.choice(list(VALUES))
        whole = [value for value in VALUES[field] if not isinstance(value, float)]
        if field in ("number", "day") and rng.random() < 0.5:
            names = rng.sample(["gt", "gte", "lt", "lte"], rng.randint(1, 2))
            test = {"range": {name: rng.choice(VALUES[field]) for name in names}}
        elif field != "flag" and rng.random() < 0.5:
            test = {"match": {"any": rng.sample(whole, rng.randint(0, 2))}}
        else:
            test = {"match": {"value": rng.choice(whole)}}
        return {"key": f"metadata.{field}", **test}

    def group(rng, depth=2):
        def conditions():
            return [condition(rng, depth) for _ in range(rng.randint(0, 2))]

        names = rng.sample(["must", "should", "must_not"], rng.randint(0, 2))
        source = {name: conditions() for name in names}
        if rng.random() < 0.2:
            source["min_should"] = {"conditions": conditions(), "min_count": rng.randint(1, 2)}
        return source

    def generate(rng):
        return models.Filter(**group(rng)).model_dump(mode="json")

    def answer(source):
        without_nulls = models.Filter(**source).model_dump(mode="json", exclude_none=True)
        return by_id(engine.query([], without_nulls), documents)

    engine = Qdrant("qdrant")
    engine.store({"rows": [{"document": document} for document in documents]})
    check("qdrant", documents, generate, answer, metadata_key="metadata")
    engine.close()


def dollar_filters(logic, tests):
    """A generator of filters that have these operators."""

    def test(rng, field):
        operator = rng.choice(["$eq", "$ne", "$gt", "$gte", "$lt", "$lte", "$in", "$nin", *tests])
        if operator in ("$in", "$nin", "$all"):
            return {operator: operands(rng, field)}
        if operator == "$between":
            return {operator: [operand(rng, field), operand(rng, field)]}
        if operator == "$exists":
            return {operator: rng.random() < 0.5}
        if operator in ("$not", "$elemMatch"):
            return {operator: {**test(rng, field), **test(rng, field)}}
        return {operator: operand(rng, field)}

    def generate(rng, depth=2):
        if depth and rng.random() < 0.4:
            parts = [generate(rng, depth - 1) for _ in range(rng.randint(1, 3))]
            return {rng.choice(["$and", "$or", *logic]): parts}
        field = rng.choice(list(VALUES))
        return {field: operand(rng, field) if rng.random() < 0.15 else test(rng, field)}

    return generate


def test_mongodb(documents):
    generate = dollar_filters(["$nor"], ["$all", "$exists", "$not", "$elemMatch"])
    with pymongo.MongoClient(os.environ["MONGODB_URL"]) as client:
        database = client[f"filterc_{uuid.uuid4().hex}"]
        database.chunks.insert_many({"_id": at, **each} for at, each in enumerate(documents))

        def answer(source):
            return by_id(database.chunks.distinct("_id", source), documents)

        check("mongodb", documents, generate, answer)
        client.drop_database(database)


def check_langchain(store, documents, generate, refusals):
    texts = [str(at) for at in range(len(documents))]
    store.add_texts(texts, documents)

    def answer(source):
        try:
            hits = store.similarity_search("", k=len(documents), filter=source)
        except refusals:
            return [None] * len(documents)
        return by_id((hit.page_content for hit in hits), documents)

    check("langchain", documents, generate, answer)
    store.delete_collection()


def test_langchain_on_pgvector(documents, url):
    store = PGVector(
        FakeEmbeddings(size=2), connection=url.replace("postgresql:", "postgresql+psycopg:")
    )
    generate = dollar_filters(["$not"], ["$between", "$exists"])
    check_langchain(store, documents, generate, NotImplementedError)


def test_langchain_on_chroma(documents):
    def can_be_stored(value):
        items = value if isinstance(value, list) else [value]
        types = {type(item) for item in items}
        return len(types) == 1 and types <= {str, int, float, bool}

    documents = [
        {"kept": True, **{field: value for field, value in each.items() if can_be_stored(value)}}
        for each in documents
    ]
    # A process has one Chroma in memory, which refuses other settings than it started with.
    settings = Settings(anonymized_telemetry=False)
    store = Chroma(f"filterc_{uuid.uuid4().hex}", FakeEmbeddings(size=2), client_settings=settings)
    generate = dollar_filters([], ["$contains", "$not_contains"])
    check_langchain(store, documents, generate, ValueError)
