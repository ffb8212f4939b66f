import datetime
import os
import runpy
import uuid
from pathlib import Path

import chromadb
import langchain_engines as engines
import pytest
import test_langchain as shared
from filterc import Filter, Target
from filterc.integrations import _langchain_chroma
from filterc.integrations.langchain import wrap
from langchain_stores import id_of
from opensearchpy import OpenSearch

BACKFILL = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "backfill.py"))
DOCUMENTS = [{"title": f"t{at:04}"} if at % 3 else {} for at in range(1_200)]
LATE = Filter('not title < "t1190"')
LATE_IDS = [at for at in range(1_200) if at % 3 == 0 or at >= 1_190]

test_the_suite = shared.test_the_suite
test_every_search_is_bound = shared.test_every_search_is_bound_and_filters_before_it_ranks
test_few_pass = shared.test_the_nearest_are_found_however_few_pass
test_what_cannot_be_filtered_raises = shared.test_what_cannot_be_filtered_raises


@pytest.fixture(scope="module", params=engines.STORES, ids=lambda kind: kind.__name__)
def store(request):
    return request.param("")


@pytest.mark.parametrize("deleted", [3, 40, 70, 150])
def test_a_scan_of_chroma_skips_nothing_while_records_are_deleted(monkeypatch, deleted):
    monkeypatch.setattr(_langchain_chroma, "_SCANNED_PAGE", 80)
    monkeypatch.setattr(_langchain_chroma, "_OVERLAP", 5)
    store = engines.Chroma("")
    store.load([{"a": 1}] * 300)
    seen = set()
    for count, record in enumerate(wrap(store.store)._glue.scan(None)):
        seen.add(record.id)
        if count == 159:
            store.store.delete([id_of(at) for at in range(155 - deleted, 155)])
    assert seen == set(map(id_of, range(300)))


@pytest.mark.parametrize(("deleted", "expected"), [([57], [58, 59]), ([57, 58, 59], [])])
def test_chroma_ranks_what_remains_of_a_page(monkeypatch, deleted, expected):
    shared.fetch_little(monkeypatch)
    store = engines.Chroma("")
    store.load([{"s": f"{at:02}"} for at in range(60)])
    scan = _langchain_chroma.Chroma.scan

    def overtaken(glue, where):
        yield from scan(glue, where)
        store.store.delete(list(map(id_of, deleted)))

    monkeypatch.setattr(_langchain_chroma.Chroma, "scan", overtaken)
    assert store.search(store.wrap(), 's >= "57"', 3) == expected


def test_lancedb_filters_on_columns_that_it_lacks_or_cannot_test(monkeypatch):
    shared.fetch_little(monkeypatch)
    store = engines.LanceDb("")
    store.empty()
    store.count = 60
    start = datetime.datetime(2024, 1, 1)
    metadata = [{"at": start + datetime.timedelta(days=at)} for at in range(60)]
    store.store.add_texts(list(map(str, range(60))), metadata, ids=["same"] * 60)
    assert store.search(wrap(store.store), 'at >= "2024-02-20" and a != 1', 3) == [50, 51, 52]
    assert store.search(wrap(store.store), {"a": 1}, 3) == []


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
