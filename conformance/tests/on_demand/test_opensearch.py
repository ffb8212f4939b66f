"""What the suite cannot say: an index that lacks our mapping, or skips malformed values."""

import json
import os
import subprocess
import uuid

import pytest
from opensearchpy import OpenSearch


def filterc(*arguments, input=""):
    return json.loads(
        subprocess.check_output([os.environ["FILTERC"], *arguments], input=input.encode())
    )


@pytest.fixture
def index():
    client, name = OpenSearch(os.environ["OPENSEARCH_URL"]), f"filterc-{uuid.uuid4().hex}"
    yield client, name
    client.indices.delete(index=name)


def test_without_the_mapping_nothing_passes(index):
    client, name = index
    long = "x" * 200
    record = filterc("encode", "--target", "opensearch", input=json.dumps({"status": long}))
    client.index(index=name, body=record, refresh=True)
    for filter in [f'status != "{long}"', 'status > "y"']:
        query = filterc("compile", "--target", "opensearch", filter)
        assert client.count(index=name, body={"query": query})["count"] == 0


def test_a_value_that_the_index_has_skipped_passes_no_negation(index, tmp_path):
    client, name = index
    mapping = {"properties": {"level": {"type": "long"}}}
    settings = {"mapping.ignore_malformed": True}
    client.indices.create(index=name, body={"settings": settings, "mappings": mapping})
    for level in ["high", 1]:
        client.index(index=name, body={"level": level}, refresh=True)
    schema = tmp_path / "schema.json"
    schema.write_text('{"version": 1, "fields": {"level": {"type": "integer"}}}')
    flags = ["--target", "opensearch-native", "--schema", schema, "--mapping", "-"]
    query = filterc("compile", *flags, 'level != "high"', input=json.dumps(mapping))
    assert client.count(index=name, body={"query": query})["count"] == 1
