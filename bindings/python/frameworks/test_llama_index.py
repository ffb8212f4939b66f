import asyncio
import json
import warnings

import llama_index_stores as stores
import pytest
from filterc import FilterError, FilterWarning, ScopeWarning
from filterc.integrations.llama_index import wrap
from harness import VECTOR
from llama_index.core import MockEmbedding, StorageContext, VectorStoreIndex
from llama_index.core.llms import CompletionResponse, MockLLM
from llama_index.core.retrievers import VectorIndexAutoRetriever
from llama_index.core.schema import TextNode
from llama_index.core.vector_stores import (
    MetadataFilter,
    SimpleVectorStore,
    VectorStoreInfo,
    VectorStoreQuery,
)
from manual import check_quick_start

ACME, MEMOS = {"tenant": "acme"}, {"type": {"$ne": "note"}}
OUR_MEMOS = ["30", "32", "34", "36", "38"]


@pytest.fixture(scope="module", params=stores.STORES, ids=lambda kind: kind.__name__)
def store(request, url):
    return request.param(url)


def test_the_suite(passes_the_suite):
    passes_the_suite()


def test_every_read_is_bound_and_filters_before_it_ranks(tenants):
    wrapped, has_text = tenants.wrap(ACME), tenants.store.stores_text

    async def read_every_way():
        for mode in ["default", "mmr", *["hybrid", "sparse", "text_search"] * has_text]:
            query = VectorStoreQuery(VECTOR, 5, query_str="text", mode=mode, filters=MEMOS)
            for found in (wrapped.query(query), await wrapped.aquery(query)):
                assert sorted(found.ids) == OUR_MEMOS, mode
        if has_text:
            for nodes in (wrapped.get_nodes(["0", "31"]), await wrapped.aget_nodes(["0", "31"])):
                assert [node.id_ for node in nodes] == ["31"]
            assert sorted(node.id_ for node in wrapped.get_nodes(filters=MEMOS)) == OUR_MEMOS
            assert len(tenants.wrap().get_nodes(filters={})) == 40

    asyncio.run(read_every_way())
    assert wrapped.query(VectorStoreQuery(VECTOR, 50, node_ids=["0", "31"])).ids[0] in ("30", "31")
    assert wrapped.client is None


def either(*tests):
    filters = [MetadataFilter(key=key, operator=sign, value=value) for key, sign, value in tests]
    return stores.group("or", filters)


def test_its_own_filters_stay_inside_the_scope(tenants):
    wrapped = tenants.wrap(ACME)
    memos = list(map(int, OUR_MEMOS))
    words = either(("type", "text_match", "mem"), ("tenant", "==", "other"))
    with warnings.catch_warnings():
        warnings.simplefilter("error", ScopeWarning)
        assert tenants.search(wrapped, either(("type", "nin", ["note"])), 9) == memos
        assert tenants.search(wrapped, either(("nowhere", "!=", "a")), 2) == [30, 31]
        assert tenants.search(wrapped, words, 9) == memos
        assert tenants.search(wrapped, either(("ref_doc_id", "==", "None")), 2) == [30, 31]
        assert tenants.search(wrapped, either(), 2) == [30, 31]
    with pytest.raises(FilterError, match="search for text"):
        wrapped.delete_nodes(filters=words)
    wrapped.delete_nodes(filters=either(("type", "==", "note")))
    assert len(tenants.search(tenants.store, None, 50)) == 35


def test_a_failed_cast_shows_no_other_tenants_value(store):
    store.load([{"tenant": "other", "n": "secret"}, ACME | {"n": 2}])
    assert store.search(store.wrap(ACME), either(("n", ">", 1), ("a", "text_match", "a")), 2) == [1]


@pytest.mark.parametrize("value", ["' OR true OR '", "a\\", ":p1", ["a"]])
def test_a_value_that_postgresql_would_take_for_sql_is_refused(url, value):
    store = stores.Postgres(url)
    store.load([ACME])
    with pytest.raises(FilterError, match="for SQL"):
        store.search(store.wrap(ACME), stores.group("and", [either(("a", "text_match", value))]), 1)


def test_the_auto_retriever_runs_unchanged():
    class Model(MockLLM):
        def complete(self, *args, **kwargs):
            filters = [{"key": "year", "operator": ">", "value": 2023}]
            return CompletionResponse(text=json.dumps({"query": "q", "filters": filters}))

    store = SimpleVectorStore()
    store.add([TextNode(metadata={"tenant": "other", "year": 2024}, embedding=VECTOR)])
    nodes = [TextNode(text=str(year), metadata={"year": year}) for year in (2023, 2024)]
    context = StorageContext.from_defaults(vector_store=wrap(store, ACME))
    index = VectorStoreIndex(nodes, storage_context=context, embed_model=MockEmbedding(2))
    about = VectorStoreInfo(content_info="years", metadata_info=[])
    retriever = VectorIndexAutoRetriever(index, about, llm=Model())
    assert [hit.text for hit in retriever.retrieve("after 2023")] == ["2024"]


def test_mistakes_are_reported(tenants):
    with pytest.warns(FilterWarning, match="repair"):
        tenants.search(tenants.wrap(), either(("created", ">=", "31.12.2024")), 1)
    with pytest.raises(FilterError, match="`type`"):
        tenants.search(wrap(tenants.store, schema=tenants.schema), {"tpye": "memo"}, 1)


def test_an_index_retrieves_through_it():
    nodes = [TextNode(text=text, metadata={"tenant": text}) for text in ("acme", "other")]
    store = SimpleVectorStore()
    store.add([nodes[1].model_copy(update={"embedding": VECTOR})])
    context = StorageContext.from_defaults(vector_store=wrap(store, ACME))
    index = VectorStoreIndex(nodes[:1], storage_context=context, embed_model=MockEmbedding(2))
    assert [hit.text for hit in index.as_retriever().retrieve("q")] == ["acme"]
    assert index.as_retriever(filters={"tenant": "other"}).retrieve("q") == []


def test_the_quick_start():
    check_quick_start("llama_index")
