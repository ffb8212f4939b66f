import asyncio
import subprocess
import sys

import haystack_stores as stores
import pytest
from filterc import Filter, FilterError, FilterWarning, ScopeError, infer_schema
from filterc.integrations.haystack import wrap
from harness import VECTOR
from haystack import Document, Pipeline
from haystack.components.caching import CacheChecker
from haystack.components.retrievers import FilterRetriever, SentenceWindowRetriever
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
from haystack.utils import Secret
from haystack_integrations.components.retrievers.pgvector import PgvectorKeywordRetriever
from manual import check_quick_start

ACME, MEMOS = {"tenant": "acme"}, {"type": {"$ne": "note"}, "50% ?": {"$exists": False}}
OUR_MEMOS = ["30", "32", "34", "36", "38"]


@pytest.fixture(scope="module", params=stores.STORES, ids=lambda kind: kind.__name__)
def store(request, url):
    return request.param(url)


def test_the_suite(passes_the_suite):
    passes_the_suite()


def test_every_read_is_bound_and_filters_before_it_ranks(tenants):
    wrapped = tenants.wrap(ACME)
    by_words = (
        PgvectorKeywordRetriever if type(tenants) is stores.Pgvector else InMemoryBM25Retriever
    )
    retrievers = [
        (tenants.retriever(document_store=wrapped, top_k=5), {"query_embedding": VECTOR}),
        (by_words(document_store=wrapped, top_k=5), {"query": "text"}),
        (FilterRetriever(wrapped), {}),
    ]
    reads = [
        ("count_documents", [], 10),
        ("count_documents_by_filter", [MEMOS], 5),
        ("count_unique_metadata_by_filter", [{}, ["tenant"]], {"tenant": 1}),
        ("get_metadata_field_min_max", ["tenant"], {"min": "acme", "max": "acme"}),
        ("get_metadata_field_unique_values", ["tenant"], (["acme"], 1)),
    ]

    async def read_every_way():
        for retriever, query in retrievers:
            for found in (
                retriever.run(**query, filters=MEMOS),
                await retriever.run_async(**query, filters=MEMOS),
            ):
                assert sorted(document.id for document in found["documents"]) == OUR_MEMOS
        for name, arguments, expected in reads:
            assert getattr(wrapped, name)(*arguments) == expected, name
            assert await getattr(wrapped, f"{name}_async")(*arguments) == expected, name
        assert (
            "secret"
            not in wrapped.get_metadata_fields_info()
            | await wrapped.get_metadata_fields_info_async()
        )

    asyncio.run(read_every_way())
    pipeline = Pipeline()
    pipeline.add_component("retriever", FilterRetriever(wrapped))
    assert len(pipeline.run({"retriever": {"filters": MEMOS}})["retriever"]["documents"]) == 5
    assert tenants.store.count_documents() == 40


def condition(field, operator, value):
    return {"field": field, "operator": operator, "value": value}


def ids_of(documents):
    return sorted(document.id for document in documents)


def test_its_own_filters_stay_inside_the_scope(tenants):
    wrapped = tenants.wrap(ACME)
    assert ids_of(wrapped.filter_documents(condition("meta.type", "not in", ["note"]))) == OUR_MEMOS
    texts = condition("content", "in", ["text 0", "text 31", "text 32"])
    assert tenants.search(wrapped, texts, 5) == [31, 32]
    assert wrapped.count_documents_by_filter(texts) == 2
    assert wrapped.update_by_filter(texts, {"seen": True}) == 2
    assert wrapped.delete_by_filter(condition("content", "==", "text 0")) == 0
    assert wrapped.delete_by_filter(texts) == 2
    assert tenants.store.count_documents() == 38


def test_a_failed_cast_shows_no_other_tenants_value(store):
    store.load([{"tenant": "other", "n": "secret"}, ACME | {"n": 2}])
    both = stores.group("AND", [condition("meta.n", ">", 1), condition("content", "!=", "")])
    assert store.search(store.wrap(ACME), both, 2) == [1]


def test_components_that_write_filters_run_unchanged(store):
    parts = [{"source_id": "s", "split_id": at} for at in range(5)]
    store.load([{"tenant": tenant} | part for tenant in ("other", "acme") for part in parts])
    wrapped = store.wrap(ACME)
    hits = wrapped.filter_documents({"split_id": 2})
    window = SentenceWindowRetriever(wrapped, window_size=1).run(hits)
    assert ids_of(window["context_documents"]) == ["6", "7", "8"]
    for field in ("tenant", "meta.tenant"):
        cached = CacheChecker(wrapped, field).run(["other", "acme"])
        assert (len(cached["hits"]), cached["misses"]) == (5, ["other"])


def test_a_saved_pipeline_loads_with_its_scope_or_not_at_all(tenants, monkeypatch):
    if type(tenants) is stores.Pgvector:
        monkeypatch.setenv("PG_CONN_STR", tenants.url)
        monkeypatch.setattr(tenants.store, "connection_string", Secret.from_env_var("PG_CONN_STR"))
    schema = infer_schema([{"type": "memo"}])
    wrapped = wrap(wrap(tenants.store, ACME, schema=schema), Filter('type != "note"'))
    pipeline = Pipeline()
    pipeline.add_component("near", tenants.retriever(document_store=wrapped))
    pipeline.add_component("all", FilterRetriever(wrapped))
    saved = pipeline.dumps()
    loaded = Pipeline.loads(saved)
    for found in loaded.run({"near": {"query_embedding": VECTOR}, "all": {}}).values():
        assert ids_of(found["documents"]) == OUR_MEMOS
    store = loaded.get_component("near").document_store
    with pytest.raises(ScopeError, match="type"):
        store.write_documents([Document(content="a", meta={"type": 1})])
    store.write_documents([Document(id="new", content="a")])
    assert store.filter_documents("not type exists")[0].meta == ACME

    without_filterc = "import sys, haystack; haystack.Pipeline.loads(sys.stdin.read())"
    command = [sys.executable, "-c", without_filterc]
    run = subprocess.run(command, input=saved, capture_output=True, text=True)
    assert run.returncode != 0 and "filterc_scope" in run.stderr


def test_mistakes_are_reported(tenants):
    with pytest.warns(FilterWarning, match="repair"):
        tenants.wrap().filter_documents({"created": {"$gte": "31.12.2024"}})
    with pytest.raises(FilterError, match="`type`"):
        wrap(tenants.store, schema=tenants.schema).delete_by_filter(
            condition("meta.tpye", "!=", "")
        )


def test_the_quick_start():
    check_quick_start("haystack")
