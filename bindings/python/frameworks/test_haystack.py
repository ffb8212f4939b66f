import asyncio

import haystack_stores as stores
import pytest
from filterc import FilterError
from harness import VECTOR
from haystack import Pipeline
from haystack.components.retrievers import FilterRetriever
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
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


def test_haystacks_own_filter_is_an_error_with_its_repair(tenants):
    with pytest.raises(FilterError) as caught:
        tenants.wrap().filter_documents({"field": "meta.type", "operator": "==", "value": "memo"})
    assert str(caught.value.fixes[0].filter) == 'type = "memo"'


def test_the_quick_start():
    check_quick_start("haystack")
