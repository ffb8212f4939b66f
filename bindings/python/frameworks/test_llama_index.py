import asyncio

import llama_index_stores as stores
import pytest
from filterc.integrations.llama_index import wrap
from harness import VECTOR
from llama_index.core import MockEmbedding, StorageContext, VectorStoreIndex
from llama_index.core.schema import TextNode
from llama_index.core.vector_stores import MetadataFilters, SimpleVectorStore, VectorStoreQuery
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


def test_its_own_filters_are_refused(tenants):
    with pytest.raises(TypeError, match="not MetadataFilters"):
        tenants.wrap(ACME).query(VectorStoreQuery(VECTOR, filters=MetadataFilters(filters=[])))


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
