"""What the suite's JSON cannot say: collations, and BSON's own types."""

import json
import os
import subprocess
import uuid
from datetime import datetime

import pymongo
import pytest
from bson import Binary, Decimal128, ObjectId

ID, UUID = "65a1b2c3d4e5f60718293a4b", "550e8400-e29b-41d4-a716-446655440000"


def compile(filter):
    command = [os.environ["FILTERC"], "compile", "--target", "mongodb", filter]
    return json.loads(subprocess.check_output(command))


@pytest.fixture
def database():
    with pymongo.MongoClient(os.environ["MONGODB_URL"]) as client:
        name = f"filterc_{uuid.uuid4().hex}"
        yield client[name]
        client.drop_database(name)


@pytest.mark.parametrize(
    "collation",
    [{"locale": "en", "strength": 2}, {"locale": "de", "strength": 5}, {"locale": "en_US_POSIX"}],
)
def test_a_collation_is_an_error_that_says_what_to_pass(database, collation):
    documents = database.create_collection("documents", collation=collation)
    documents.insert_many([{"t": "acme", "n": 1}, {"t": "ACME", "n": 1}])
    with pytest.raises(pymongo.errors.OperationFailure, match="pass collation"):
        documents.count_documents(compile('t = "acme"'))
    assert documents.count_documents(compile('t = "acme"'), collation={"locale": "simple"}) == 1
    assert documents.count_documents(compile("n = 1")) == 2


def test_the_guard_keeps_the_index(database):
    database.documents.insert_many([{"t": str(n)} for n in range(100)])
    database.documents.create_index("t")
    work = database.documents.find(compile('t = "7"')).explain()["executionStats"]
    assert work["totalDocsExamined"] == 1


@pytest.mark.parametrize(
    ("stored", "excluding"),
    [
        (ObjectId(ID), f'f != "{ID}"'),
        ([ObjectId(ID)], f'not f in ["{ID}", "x"]'),
        (Binary.from_uuid(uuid.UUID(UUID)), f'f != "{UUID}"'),
        (datetime(2024, 3, 1), 'f != "2024-03-01T00:00:00"'),
        (datetime(2024, 3, 1), 'not f > "2024"'),
        (Decimal128("19.99"), "f != 19.99"),
        (Decimal128("19.99"), "f > 19.99"),
        (Decimal128("0.1"), "f < 0.1"),
    ],
)
def test_a_value_that_is_shown_as_the_operand_is_not_returned(database, stored, excluding):
    database.documents.insert_one({"f": stored})
    assert database.documents.count_documents(compile(excluding)) == 0
    for unrelated in ['f != "draft"', "f != 7.5"]:
        assert database.documents.count_documents(compile(unrelated)) == 1
