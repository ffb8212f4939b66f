"""Two tenants on LlamaIndex's stores, and in its indexes and retrievers."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import histories
import llama_index_players as players
import pytest
from filterc import Filter, FilterError, ScopeError, ScopeWarning
from filterc.integrations.llama_index import wrap
from harness import VECTOR
from histories import Stored
from llama_index.core import (
    Document,
    MockEmbedding,
    StorageContext,
    SummaryIndex,
    VectorStoreIndex,
    load_index_from_storage,
)
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.llms import MockLLM
from llama_index.core.node_parser import TokenTextSplitter
from llama_index.core.postprocessor import PrevNextNodePostprocessor
from llama_index.core.retrievers import QueryFusionRetriever
from llama_index.core.schema import BaseComponent, MetadataMode, NodeRelationship, TextNode
from llama_index.core.vector_stores import VectorStoreQuery
from llama_index.retrievers.bm25 import BM25Retriever
from manual import check_example
from unoffered import LLAMA_INDEX

ACME, OTHER = {"tenant": "acme"}, {"tenant": "other"}
SPLITTER = TokenTextSplitter(tokenizer=str.split)
MODELS = {"embed_model": MockEmbedding(2), "transformations": [SPLITTER]}


@pytest.fixture(scope="module", params=players.PLAYERS, ids=lambda kind: kind.__name__)
def player(request, url):
    return request.param(url)


@pytest.fixture(params=[players.Simple, players.Postgres])
def context(request, url):
    player = request.param(url)
    player.reset({})
    return StorageContext.from_defaults(vector_store=player.stock())


def texts(retriever):
    return sorted(hit.text for hit in retriever.retrieve("text"))


def found(index):
    return texts(index.as_retriever(similarity_top_k=9))


def test_histories(player):
    histories.play(player)


def test_every_public_method_is_classified(player):
    # Pydantic's see the wrapper's own two settings, and the store in memory has no `get_nodes`.
    harmless = {*dir(BaseComponent), "client", "get_nodes", "aget_nodes"}
    refused = LLAMA_INDEX[type(player.stock()).__name__]
    histories.check_classified(player, refused, harmless - set(refused))


def test_refreshing_and_deleting_sources_of_the_same_name(context):
    acme = VectorStoreIndex([], storage_context=wrap(context, ACME), **MODELS)
    other = VectorStoreIndex([], storage_context=wrap(context, OTHER), **MODELS)
    first = [Document(id_="handbook", text="first")]
    assert [index.refresh_ref_docs(first) for index in (acme, other, acme)] == [
        [True],
        [True],
        [False],
    ]
    assert acme.refresh_ref_docs([Document(id_="handbook", text="second")]) == [True]
    assert (found(acme), found(other)) == (["second"], ["first"])

    acme.delete_ref_doc("handbook", delete_from_docstore=True)
    assert other.refresh_ref_docs(first) == [False]
    assert (found(acme), found(other)) == ([], ["first"])
    assert asyncio.run(acme.arefresh_ref_docs(first)) == [True]
    assert (found(acme), found(other)) == (["first"], ["first"])


def test_a_source_from_before_the_scope_is_replaced_and_not_doubled(context):
    old = [Document(id_="handbook", text="old", metadata=ACME)]
    VectorStoreIndex.from_documents(old, context, **MODELS)
    acme = load_index_from_storage(wrap(context, ACME), **MODELS)
    acme.refresh_ref_docs([Document(id_="handbook", text="new")])
    assert found(acme) == ["new"]


def test_a_pipeline_skips_what_it_has(context):
    scoped = wrap(context, ACME)
    pipeline = IngestionPipeline(
        transformations=[SPLITTER, MockEmbedding(2)],
        docstore=scoped.docstore,
        vector_store=scoped.vector_store,
    )
    runs = [pipeline.run(documents=[Document(id_="a", text=text)]) for text in ("1", "1", "2")]
    assert list(map(len, runs)) == [1, 0, 1]
    assert len(scoped.vector_store.query(VectorStoreQuery(VECTOR, 9)).ids) == 1


def test_tenants_share_one_index_and_one_folder(tmp_path):
    VectorStoreIndex([], **MODELS).storage_context.persist(tmp_path / "all")

    def load(tenant, folder="all"):
        context = StorageContext.from_defaults(persist_dir=str(tmp_path / folder))
        return load_index_from_storage(wrap(context, tenant) if tenant else context, **MODELS)

    acme, other = load(ACME), load(OTHER)
    for index, text in [(acme, "ours"), (other, "secret"), (acme, "more")]:
        index.insert(Document(id_=text, text=text))
        index.storage_context.persist(tmp_path / "all")
    assert found(load(None)) == ["more", "ours", "secret"]

    acme = load(ACME)
    assert sorted(acme.ref_doc_info) == ["more", "ours"]
    acme.delete_ref_doc("more", delete_from_docstore=True)
    acme.delete_ref_doc("secret", delete_from_docstore=True)
    for folder in ("all", "export"):
        acme.storage_context.persist(tmp_path / folder)
    assert (found(load(None)), found(load(None, "export"))) == (["ours", "secret"], ["ours"])
    assert not any("secret" in file.read_text() for file in (tmp_path / "export").iterdir())
    assert load(OTHER).refresh_ref_docs([Document(id_="secret", text="secret")]) == [False]


def test_keywords_fusion_and_neighbours_stay_inside():
    tenants = [ACME, ACME, OTHER]
    nodes = [TextNode(text=f"text {at}", metadata=each) for at, each in enumerate(tenants)]
    for node, following in zip(nodes, nodes[1:], strict=False):
        node.relationships[NodeRelationship.NEXT] = following.as_related_node_info()
    context = VectorStoreIndex(nodes, **MODELS).storage_context
    acme = load_index_from_storage(wrap(context, ACME), **MODELS)

    by_words = BM25Retriever.from_defaults(acme, similarity_top_k=2)
    both = [by_words, acme.as_retriever(similarity_top_k=9)]
    fusion = QueryFusionRetriever(both, MockLLM(), num_queries=1, similarity_top_k=9)
    assert texts(by_words) == texts(fusion) == ["text 0", "text 1"]
    neighbours = PrevNextNodePostprocessor(docstore=acme.docstore, num_nodes=5)
    hits = neighbours.postprocess_nodes(fusion.retrieve("text"))
    assert sorted(hit.text for hit in hits) == ["text 0", "text 1"]
    assert "other" not in repr(hits)
    with pytest.raises(NotImplementedError, match="only a VectorStoreIndex"):
        SummaryIndex([], storage_context=acme.storage_context)


def test_the_scopes_values_stay_out_of_the_prompt(context):
    index = VectorStoreIndex([TextNode(text="ours")], storage_context=wrap(context, ACME), **MODELS)
    (hit,) = index.as_retriever().retrieve("q")
    assert (hit.metadata, hit.node.get_content(MetadataMode.LLM)) == (ACME, "ours")


@pytest.mark.parametrize("field", ["document_id", "doc_id", "ref_doc_id"])
def test_a_field_that_llama_index_overwrites_is_refused(context, field):
    with pytest.raises(FilterError, match=f"overwrites the field `{field}`"):
        wrap(context.vector_store).query(VectorStoreQuery(VECTOR, filters={field: {"$ne": "7"}}))
    with pytest.raises(FilterError, match=field):
        wrap(context, Filter({field: {"$ne": "7"}}))


def test_doc_ids_select_by_source(context):
    acme = wrap(context.vector_store, ACME)
    acme.add(players.nodes_of({"1": Stored("1", {}, "a"), "2": Stored("2", {}, "b")}))
    assert acme.query(VectorStoreQuery(VECTOR, 9, doc_ids=["b"])).ids == ["2"]


def test_a_filter_under_another_keyword_is_refused(context):
    index = VectorStoreIndex([], storage_context=wrap(context, ACME), **MODELS)
    for keywords in ({"filter": OTHER}, {"vector_store_kwargs": {"filter": OTHER}}):
        with pytest.raises(TypeError, match="takes no filter"):
            index.as_retriever(**keywords)
    with pytest.raises(TypeError, match="takes no where"):
        index.vector_store.query(VectorStoreQuery(VECTOR), where=OTHER)
    engine = index.as_query_engine(MockLLM(), response_mode="refine", similarity_top_k=3)
    assert engine.retrieve("q") == []
    assert VectorStoreIndex([], **MODELS).as_retriever(filter=OTHER).retrieve("q") == []


def test_a_record_with_stale_keys_is_withheld_and_not_changed(url):
    player = players.Postgres(url)
    before = {"1": Stored("1", OTHER, "a")}
    player.reset(before)
    stale = """UPDATE data_chunks SET metadata_ = metadata_::jsonb || '{"tenant": "acme"}'"""
    player.stores.execute(stale)
    acme = wrap(player.stock(), ACME)
    with pytest.warns(ScopeWarning, match="the id '1'"):
        assert acme.query(VectorStoreQuery(VECTOR)).nodes == []
    acme.clear()
    assert player.dump() == before


def test_a_hit_is_checked_on_the_docstores_node():
    node = TextNode(text="moved", metadata=ACME)
    context = VectorStoreIndex([node], **MODELS).storage_context
    acme = load_index_from_storage(wrap(context, ACME), **MODELS)
    context.docstore.add_documents([node.model_copy(update={"metadata": OTHER})])
    with pytest.warns(ScopeWarning):
        assert found(acme) == []


def test_of_two_tenants_that_race_for_an_id_one_is_refused(context):
    start = threading.Barrier(2)

    def write(tenant, id):
        start.wait()
        try:
            return wrap(context.vector_store, tenant).add(players.nodes_of({id: Stored("1", {})}))
        except ScopeError:
            return None

    with ThreadPoolExecutor(2) as pool:
        for id in map(str, range(20)):
            assert list(filter(None, pool.map(write, (ACME, OTHER), (id, id)))) == [[id]]


def test_no_dump_of_a_wrapper_holds_records():
    player = players.Simple("")
    player.reset({"1": Stored("1", {"tenant": "secret"})})
    acme = wrap(player.stock(), ACME)
    assert "secret" not in repr([acme, acme.model_dump(), acme.model_dump_json(), dict(acme)])


def test_the_example_in_the_manual():
    check_example("tenants.md", "integrations.llama_index")
