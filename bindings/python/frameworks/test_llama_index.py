import asyncio
import inspect

import llama_index_stores as stores
import pytest
from filterc.integrations.llama_index import Filtered, wrap
from harness import VECTOR
from llama_index.core import MockEmbedding, StorageContext, VectorStoreIndex
from llama_index.core.schema import BaseComponent, TextNode
from llama_index.core.vector_stores import MetadataFilters, SimpleVectorStore, VectorStoreQuery
from llama_index.core.vector_stores.types import BasePydanticVectorStore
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


def test_what_cannot_be_filtered_raises(tenants, tmp_path):
    wrapped = tenants.wrap(ACME)
    for call in (
        wrapped.clear,
        lambda: wrapped.delete("0"),
        lambda: wrapped.persist(tmp_path / "x"),
    ):
        with pytest.raises(NotImplementedError):
            call()
    with pytest.raises(TypeError, match="not MetadataFilters"):
        wrapped.query(VectorStoreQuery(VECTOR, filters=MetadataFilters(filters=[])))
    with pytest.raises(TypeError, match="cannot wrap"):
        wrap(wrapped)


def test_every_public_method_is_accounted_for():
    def public(kind):
        return {name for name, _ in inspect.getmembers(kind, callable) if not name.startswith("_")}

    # These call the method without the `a`.
    inherited = {"aclear", "adelete", "adelete_nodes"}
    assert (
        public(BasePydanticVectorStore) - public(BaseComponent) - vars(Filtered).keys() == inherited
    )


def test_an_index_retrieves_through_it():
    nodes = [TextNode(text=text, metadata={"tenant": text}) for text in ("acme", "other")]
    context = StorageContext.from_defaults(vector_store=wrap(SimpleVectorStore(), ACME))
    index = VectorStoreIndex(nodes, storage_context=context, embed_model=MockEmbedding(2))
    assert [hit.text for hit in index.as_retriever().retrieve("q")] == ["acme"]
    assert index.as_retriever(filters={"tenant": "other"}).retrieve("q") == []


def test_the_quick_start():
    check_quick_start("llama_index")
