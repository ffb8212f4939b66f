"""Two tenants on LangChain's stores that `scripts/test` has."""

import asyncio
import contextlib
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import histories
import langchain_players as players
import langchain_postgres
import langchain_stores as stores
import pytest
from filterc import Filter, FilterError, ScopeError, ScopeWarning
from filterc.integrations.langchain import wrap
from histories import SCHEMA, Stored
from langchain_core.documents import Document
from langchain_core.indexing import InMemoryRecordManager, aindex, index
from langchain_core.stores import InMemoryStore
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_stores import id_of
from manual import check_example
from unoffered import LANGCHAIN

ACME, OTHER = {"tenant": "acme"}, {"tenant": "other"}
FIELDS = {"kind": "a", "user": "ann"}


@pytest.fixture(scope="module", params=players.PLAYERS, ids=lambda kind: kind.__name__)
def player(request, url):
    return request.param(url)


@pytest.fixture(scope="module", params=players.SYNC_VECTOR_STORES, ids=lambda kind: kind.__name__)
def vectors(request, url):
    return request.param(url)


def test_histories(player):
    histories.play(player)


def test_every_public_method_is_classified(player):
    refused = LANGCHAIN[type(player.stock()).__name__]
    histories.check_classified(player, refused, {"embeddings", *player.lacking})


def test_another_tenants_id_and_name_are_refused_with_the_whole_batch(vectors):
    before = {id_of(1): Stored("1", OTHER | FIELDS)}
    vectors.reset(before)
    acme = wrap(vectors.stock(), ACME, schema=SCHEMA)
    for id, metadata, cause in [
        (id_of(1), FIELDS, "the id"),
        (id_of(3), FIELDS | OTHER, "document 1: the field `tenant`"),
        (id_of(3), FIELDS | {"kind": 7}, "document 1: the field `kind`"),
    ]:
        with pytest.raises(ScopeError, match=cause):
            acme.add_texts(["2", "3"], [FIELDS, metadata], ids=[id_of(2), id])
    assert vectors.dump() == before


def test_no_other_spelling_of_an_id_reaches_its_record(vectors):
    id = uuid.UUID(int=0xABC)
    theirs = Stored("1", OTHER | FIELDS)
    vectors.reset({str(id): theirs})
    acme = vectors.wrap(vectors.stock(), ACME)
    for spelling in (id.hex, str(id).upper()):
        with contextlib.suppress(ScopeError):
            acme.add_texts(["2"], [FIELDS], ids=[spelling])
        acme.delete([spelling])
        assert vectors.dump() == {str(id): theirs}


def test_of_two_tenants_that_race_for_an_id_one_is_refused(vectors):
    vectors.reset({id_of(1): Stored("1", OTHER | FIELDS)})
    start = threading.Barrier(2)

    def write(tenant, id):
        start.wait()
        try:
            vectors.wrap(vectors.stock(), tenant).add_texts(["2"], [FIELDS], ids=[id])
        except ScopeError:
            return None
        return tenant

    with ThreadPoolExecutor(2) as pool:
        for id in map(id_of, range(2, 10)):
            (winner,) = filter(None, pool.map(write, (ACME, OTHER), (id, id)))
            assert vectors.dump()[id].metadata == winner | FIELDS


@pytest.mark.parametrize("kind", [players.PGVector, players.PGVectorStore])
def test_postgres_refuses_an_id_that_anyone_takes_after_the_check(kind, url):
    player = kind(url)
    player.reset({id_of(1): Stored("1", OTHER)})
    table, id = ("langchain_pg_embedding", "id")
    if kind is players.PGVectorStore:
        table, id = ("chunks", "langchain_id")
    rival = stores.PGVector(url).connection
    with ThreadPoolExecutor(1) as pool:
        with rival.transaction():
            rival.execute(f"UPDATE {table} SET {id} = '{id_of(2)}'")
            write = pool.submit(wrap(player.stock(), ACME).add_texts, ["2"], ids=[id_of(2)])
            while not (
                write.done() or player.stores.execute("SELECT 1 FROM pg_locks WHERE NOT granted")
            ):
                time.sleep(0.01)
        with pytest.raises(ScopeError, match="the id"):
            write.result()
    assert player.dump() == {id_of(2): Stored("1", OTHER)}


@pytest.mark.parametrize("cleanup", [None, "incremental", "full", "scoped_full"])
def test_indexing_the_same_sources_for_two_tenants(vectors, cleanup):
    vectors.reset({id_of(1): Stored("9", {"tenant": "third", "source": "a"} | FIELDS)})
    records = InMemoryRecordManager("shared")

    def run(tenant, sources, is_async=False):
        store = vectors.wrap(vectors.stock(), tenant)
        given = [
            Document(text, metadata={"source": name} | FIELDS) for name, text in sources.items()
        ]
        options = {"cleanup": cleanup, "source_id_key": "source", "key_encoder": store.key_encoder}
        if is_async:
            return asyncio.run(aindex(given, wrap(records, tenant), store, **options))
        return index(given, wrap(records, tenant), store, **options)

    def texts(tenant):
        stored = vectors.dump().values()
        return sorted(each.text for each in stored if each.metadata["tenant"] == tenant)

    run(OTHER, {"a": "1", "b": "2"})
    assert run(ACME, {"a": "1", "b": "2"})["num_added"] == 2
    run(ACME, {"a": "3"}, is_async="aadd_texts" in vectors.moves)
    assert texts("acme") == {None: ["1", "2", "3"], "full": ["3"]}.get(cleanup, ["2", "3"])
    assert run(OTHER, {"a": "1", "b": "2"})["num_skipped"] == 2
    assert (texts("other"), texts("third")) == (["1", "2"], ["9"])


@pytest.mark.parametrize(
    "always", [None, {}, "tenant exists", {"tenant": None}, {"tenant": {"$ne": ""}}]
)
def test_a_missing_or_injected_tenant_is_an_error(always):
    vectors = InMemoryVectorStore(stores.Near())
    for store in (vectors, wrap(vectors, ACME), InMemoryStore(), InMemoryRecordManager("n")):
        with pytest.raises(ScopeError, match="the scope"):
            wrap(store, always=always)


def test_a_hit_that_breaks_the_schema_is_withheld_and_reported():
    player = players.Qdrant("")
    player.reset({id_of(1): Stored("1", {"level": 1}), id_of(2): Stored("2", {"level": True})})
    schema = {"version": 1, "fields": {"at": {"type": "timestamp", "format": "YYYY-MM-DD"}}}
    player.stock().add_texts(["3", "4"], [{"at": "2024-01-02"}, {"at": "2024-01-02T00:00:00Z"}])
    store = wrap(player.stock(), Filter('at <= "2024-01-02"'), schema=schema)
    with pytest.warns(ScopeWarning, match="withheld 1 .* holds at as declared"):
        assert players.texts_of(store.similarity_search("q")) == ["3"]


def test_a_field_that_qdrants_hits_overwrite_is_refused():
    store = players.Qdrant("").stock()
    with pytest.raises(FilterError, match="overwrites the field `_id`"):
        wrap(store, ACME).similarity_search("q", filter={"_id": {"$ne": 1}})
    with pytest.raises(FilterError, match="`_collection_name`"):
        wrap(store, {"_collection_name": "c"})


def test_what_one_tenant_stores_cannot_break_or_reach_another():
    store = InMemoryVectorStore(stores.Near())
    tenants = ["acme"]
    wrap(store, ACME).add_texts(["1"], [{"tenant": tenants, "year": float("nan")}], ids=["1"])
    tenants.append("other")
    wrap(store, ACME).similarity_search("q")[0].metadata["tenant"].append("other")
    wrap(store, ACME).get_by_ids(["1"])[0].metadata["tenant"].append("other")
    assert wrap(store, OTHER).similarity_search("q", filter={"year": {"$ne": 1}}) == []


def test_pgvector_leaves_other_collections_alone(url):
    address = stores.PGVector(url).address()
    first, second = (
        langchain_postgres.PGVector(stores.Near(), connection=address, collection_name=name)
        for name in ("first", "second")
    )
    (id,) = first.add_texts(["1"], [ACME])
    wrap(second, ACME).delete([id])
    with pytest.raises(ScopeError, match="the id"):
        wrap(second, ACME).add_texts(["2"], ids=[id])
    assert players.texts_of(first.get_by_ids([id])) == ["1"]


def test_typed_columns_hold_the_scope_as_it_is_meant(url):
    typed = stores.PGVectorStore(url)
    typed.create("owned", {"team": "integer", "owner": "uuid", "code": "char(5)", "rate": "real"})
    with pytest.raises(ScopeError, match="would convert"):
        wrap(typed.store, {"team": "07"}).add_texts(["1"])
    assert typed.store.get()["ids"] == []

    owner = uuid.uuid4()
    store = wrap(typed.store, {"owner": str(owner), "code": "ab", "rate": 0.1})
    ids = store.add_texts(["1", "2"], [{"owner": owner}, {"team": 7}])
    assert players.texts_of(store.similarity_search("q", filter="not team exists")) == ["1"]
    store.delete(ids)
    assert typed.store.get()["ids"] == []


def test_the_web_service_in_the_manual():
    check_example("tenants.md", "FastAPI")


def test_the_scope_without_a_framework_in_the_manual():
    check_example("tenants.md", "scope.stamp")
