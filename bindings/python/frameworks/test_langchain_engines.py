import os
import runpy
import uuid
from pathlib import Path

import chromadb
import langchain_engines as engines
import pytest
import test_langchain as shared
from filterc import Filter, FilterError, Target
from filterc.integrations import _langchain_engines
from filterc.integrations.langchain import wrap
from opensearchpy import OpenSearch

BACKFILL = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "backfill.py"))
DOCUMENTS = [{"title": f"t{at:04}"} if at % 3 else {} for at in range(1_200)]
LATE = Filter('not title < "t1190"')
LATE_IDS = [at for at in range(1_200) if at % 3 == 0 or at >= 1_190]

test_the_suite = shared.test_the_suite
test_every_search_is_bound = shared.test_every_search_is_bound_and_filters_before_it_ranks
test_what_cannot_be_filtered_raises = shared.test_what_cannot_be_filtered_raises


@pytest.fixture(scope="module", params=engines.STORES, ids=lambda kind: kind.__name__)
def store(request):
    return request.param("")


def test_chroma_without_a_schema_refuses_a_large_collection(monkeypatch):
    store = engines.Chroma("")
    store.load([{"a": 1}] * 3)
    monkeypatch.setattr(_langchain_engines, "MAX_SCANNED", 2)
    with pytest.raises(FilterError, match="schema="):
        wrap(store.store).similarity_search("q", filter={"a": 1})


def test_backfilling_chroma():
    client = chromadb.Client(chromadb.Settings(anonymized_telemetry=False))
    deleted = client.create_collection(uuid.uuid4().hex, embedding_function=None)
    # The next record may inherit its tokens.
    deleted.add("0", [1.0], Target("chroma").record({"title": "a"}))
    client.delete_collection(deleted.name)
    collection = client.create_collection(uuid.uuid4().hex, embedding_function=None)

    def add(positions):
        metadata = [DOCUMENTS[at] or None for at in positions]
        collection.add(list(map(str, positions)), [[1.0]] * len(positions), metadata)

    backfill = BACKFILL["backfill_chroma"]
    add(range(1_100))
    assert backfill(collection) == 1_100
    add(range(1_100, 1_200))
    assert [backfill(collection), backfill(collection)] == [100, 0]
    found = collection.get(where=Target("chroma").compile(LATE))
    assert sorted(map(int, found["ids"])) == LATE_IDS
    assert collection.get("1")["metadatas"][0]["title"] == "t0001"


def test_backfilling_opensearch():
    client, index = OpenSearch(os.environ["OPENSEARCH_URL"]), f"filterc-{uuid.uuid4().hex}"

    def add(positions):
        pairs = [({"index": {"_id": at}}, {"metadata": DOCUMENTS[at]}) for at in positions]
        client.bulk(index=index, body=[line for pair in pairs for line in pair])

    def backfill():
        return BACKFILL["backfill_opensearch"](client, index, "metadata")

    add(range(1_100))
    assert backfill() == 1_100
    add(range(1_099, 1_200))
    assert [backfill(), backfill()] == [101, 0]
    body = {"query": Target("opensearch").compile(LATE), "size": 2_000}
    hits = client.search(index=index, body=body)["hits"]["hits"]
    assert sorted(int(hit["_id"]) for hit in hits) == LATE_IDS
    assert client.get(index=index, id=1)["_source"]["metadata"] == {"title": "t0001"}
    client.indices.delete(index=index)
