import asyncio
import datetime

import langchain_postgres
import langchain_stores as stores
import pytest
from filterc import Filter
from filterc.integrations import _nearest, langchain
from filterc.integrations.langchain import wrap
from harness import VECTOR
from langchain_core.vectorstores import InMemoryVectorStore, VectorStore
from langchain_postgres.v2.hybrid_search_config import HybridSearchConfig
from langchain_qdrant import QdrantVectorStore, RetrievalMode, SparseEmbeddings, SparseVector
from manual import check_quick_start

ACME, MEMOS = {"tenant": "acme"}, {"type": {"$ne": "note"}}
OUR_MEMOS = [30, 32, 34, 36, 38]


@pytest.fixture(scope="module", params=stores.STORES, ids=lambda kind: kind.__name__)
def store(request, url):
    return request.param(url)


def positions(found):
    return sorted(int((hit[0] if isinstance(hit, tuple) else hit).page_content) for hit in found)


def search_every_way(stock, wrapped, is_async):
    """Each search of the stock store must find all of the tenant's memos, and nothing else."""
    searched = 0
    for name in langchain.SEARCHES:
        name, query = "a" * is_async + name, VECTOR if "by_vector" in name else "q"
        run = asyncio.run if is_async else lambda found: found
        try:
            run(getattr(stock, name)(query, k=5))
        except (AttributeError, NotImplementedError):
            continue
        assert positions(run(getattr(wrapped, name)(query, k=5, filter=MEMOS))) == OUR_MEMOS, name
        assert min(positions(run(getattr(wrapped, name)(query, 5)))) >= 30, name
        searched += 1
    assert searched >= 4


def test_the_suite(passes_the_suite):
    passes_the_suite()


def test_every_search_is_bound_and_filters_before_it_ranks(tenants):
    wrapped = tenants.wrap(ACME)
    search_every_way(tenants.store, wrapped, is_async=False)
    if type(tenants) is not stores.PGVector:
        search_every_way(tenants.store, wrapped, is_async=True)
    for kind in ("similarity", "mmr"):
        retriever = wrapped.as_retriever(search_type=kind, search_kwargs={"k": 5})
        assert positions(retriever.invoke("q", filter='type = "memo"')) == OUR_MEMOS
    escape = {"$or": [{"tenant": "other"}, {"type": "memo"}]}
    assert positions(wrapped.search("q", "similarity", k=50, filter=Filter(escape))) == OUR_MEMOS
    if type(tenants.store).get_by_ids is not VectorStore.get_by_ids:
        assert positions(wrapped.get_by_ids([stores.id_of(0), stores.id_of(31)])) == [31]
    assert positions(tenants.store.similarity_search("q", k=2)) == [0, 1]


def fetch_little(monkeypatch):
    monkeypatch.setattr(_nearest, "MOST_HITS", 16)
    monkeypatch.setattr(_nearest, "PAGE", 4)


def test_the_nearest_are_found_however_few_pass(store, monkeypatch):
    fetch_little(monkeypatch)
    store.load(
        [{"tenant": "other" if at % 5 == 0 else "acme", "s": f"{at:02}"} for at in range(60)]
    )
    largest = []
    passing = _nearest.Nearest.passing
    monkeypatch.setattr(
        _nearest.Nearest,
        "passing",
        lambda self, hits: largest.append(len(hits)) or passing(self, hits),
    )
    wrapped = store.wrap(ACME)
    for first in (0, 12, 16, 40, 58, 60):
        expected = [at for at in range(first, 60) if at % 5][:3]
        filter = f'not s < "{first:02}"'
        assert store.search(wrapped, filter, 3) == expected
        mmr = wrapped.max_marginal_relevance_search("q", k=3, fetch_k=3, filter=filter)
        assert positions(mmr) == expected
    assert max(largest, default=0) <= 16


def test_what_cannot_be_filtered_raises(tenants):
    wrapped = tenants.wrap(ACME)
    for keyword in ("query_filter", "where", "collection_name", "post_filter_pipeline"):
        with pytest.raises(TypeError, match=keyword):
            wrapped.similarity_search("q", **{keyword: None})
    with pytest.raises(TypeError, match="where"):
        wrapped.delete([stores.id_of(31)], where={})
    with pytest.raises(TypeError, match="index_name"):
        wrapped.add_texts(["1"], index_name="another")
    for keywords in ({"filter": MEMOS}, {"k": 3}, {"search_kwargs": {"filters": MEMOS}}):
        with pytest.raises(TypeError, match="takes no (filters?|k) "):
            wrapped.as_retriever(**keywords)
    for nothing in ({}, {"ids": None}, {"filter": {}}):
        with pytest.raises(ValueError, match="delete_all=True"):
            wrapped.delete(**nothing)
    with pytest.raises(TypeError, match="list of ids"):
        wrapped.delete(stores.id_of(31))
    assert not any(hasattr(wrapped, name) for name in ("client", "store", "collection"))


def test_an_unknown_store_is_named():
    class Own(InMemoryVectorStore):
        def similarity_search(self, query, k=4, **kwargs):
            return []

    with pytest.raises(TypeError, match="Own: it has its own similarity_search"):
        wrap(Own(stores.Near()))
    with pytest.raises(TypeError, match="builtins.dict; it knows InMemoryVectorStore"):
        wrap({})


def test_pgvector_in_async_mode(url):
    async def run():
        address = stores.PGVector(url).address()
        stock = langchain_postgres.PGVector(
            stores.Near(), connection=address, async_mode=True, collection_name="a"
        )
        wrapped = wrap(stock, ACME)
        ids = await stock.aadd_texts(["0"], [{"tenant": "other"}]) + await wrapped.aadd_texts(["1"])
        searches = [name for name in langchain.SEARCHES if "by_vector" not in name]
        return [
            await wrapped.aget_by_ids(ids),
            *[await getattr(wrapped, f"a{name}")("q") for name in searches],
        ]

    assert {tuple(positions(found)) for found in asyncio.run(run())} == {(1,)}


def test_typed_columns_hybrid_search_and_an_index(url):
    store = stores.PGVectorStore(url)
    store.create("typed", {"year": "smallint", "at": "timestamptz", "tags": "varchar[]"})
    new = {"year": 2024, "at": datetime.datetime(2024, 5, 1, 12), "tags": ["hr"], "team": "x"}
    store.load([{}] * 300)
    store.store.add_texts(
        ["900", "901"], [new, {"year": 2023}], ids=[stores.id_of(900), stores.id_of(901)]
    )
    store.execute("CREATE INDEX ON typed USING hnsw (embedding vector_cosine_ops)")
    store.execute(f"ALTER DATABASE {url.rpartition('/')[2]} SET enable_seqscan = off")
    engine = langchain_postgres.PGEngine.from_connection_string(store.address())
    stock = langchain_postgres.PGVectorStore.create_sync(
        engine, stores.Near(), "typed", metadata_columns=["year", "at", "tags"]
    )
    assert stock.similarity_search("q", filter={"year": 2024}) == [], "the index must be in use"
    store.execute(f"ALTER DATABASE {url.rpartition('/')[2]} RESET enable_seqscan")

    wrapped = wrap(stock, Filter('year > 2023.5 and at >= "2024"'))
    assert positions(wrapped.similarity_search("q", filter={"tags": "hr", "team": "x"})) == [900]
    assert positions(
        wrapped.similarity_search("901", hybrid_search_config=HybridSearchConfig())
    ) == [900]
    ids = [stores.id_of(900), stores.id_of(901)]
    assert (
        positions(wrapped.get_by_ids(ids))
        == positions(asyncio.run(wrapped.aget_by_ids(ids)))
        == [900]
    )


def test_qdrants_hybrid_search(monkeypatch):
    fetch_little(monkeypatch)

    class Words(SparseEmbeddings):
        def embed_documents(self, texts):
            return [self.embed_query(text) for text in texts]

        def embed_query(self, text):
            return SparseVector(indices=[int(text)], values=[1.0])

    stock = QdrantVectorStore.from_texts(
        list(map(str, range(40))),
        stores.Near(),
        [{"tenant": "other", "s": "z"}] + [ACME | {"s": f"{at:02}"} for at in range(1, 40)],
        location=":memory:",
        sparse_embedding=Words(),
        retrieval_mode=RetrievalMode.HYBRID,
    )
    for schema in (
        None,
        {"version": 1, "fields": dict.fromkeys(["tenant", "s"], {"type": "string"})},
    ):
        wrapped = wrap(stock, ACME, schema=schema)
        assert positions(wrapped.similarity_search("0", k=1)) == [1]
        assert positions(wrapped.similarity_search("35", k=2, filter='s > "34"')) == [35, 36]


def test_qdrants_offset_counts_only_what_passes():
    store = stores.Qdrant("")
    store.load([{"s": "ab"[at % 2]} for at in range(20)])
    assert positions(store.wrap().similarity_search("q", 2, 's > "a"', offset=3)) == [7, 9]


def test_the_quick_start():
    check_quick_start("langchain")
