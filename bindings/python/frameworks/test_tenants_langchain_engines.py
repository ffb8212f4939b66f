"""Two tenants on LangChain's other stores, and in its retrievers of parent documents."""

import datetime

import bson
import langchain_engine_players as players
import pytest
import test_tenants_langchain as shared
from filterc import Filter, FilterError, ScopeError
from filterc.integrations import _langchain_mongodb
from filterc.integrations.langchain import wrap
from histories import Stored
from langchain_classic.retrievers import MultiVectorRetriever, ParentDocumentRetriever
from langchain_classic.storage import create_kv_docstore
from langchain_core.documents import Document
from langchain_core.stores import InMemoryByteStore, InMemoryStore
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_players import texts_of
from langchain_stores import Near, id_of
from langchain_text_splitters import CharacterTextSplitter
from test_tenants_langchain import ACME, FIELDS, OTHER

test_histories = shared.test_histories
test_every_public_method_is_classified = shared.test_every_public_method_is_classified
test_refusals = shared.test_another_tenants_id_and_name_are_refused_with_the_whole_batch
test_spellings = shared.test_no_other_spelling_of_an_id_reaches_its_record
test_races = shared.test_of_two_tenants_that_race_for_an_id_one_is_refused
test_indexing = shared.test_indexing_the_same_sources_for_two_tenants


@pytest.fixture(scope="module", params=players.PLAYERS, ids=lambda kind: kind.__name__)
def player(request):
    return request.param("")


@pytest.fixture
def vectors(player):
    return player


@pytest.mark.parametrize("keyword", ["docstore", "byte_store"])
def test_parent_documents_stay_inside(keyword):
    children = InMemoryVectorStore(Near())
    parents = InMemoryStore() if keyword == "docstore" else InMemoryByteStore()

    def stores(tenant):
        return {"vectorstore": wrap(children, tenant), keyword: wrap(parents, tenant)}

    splitter = CharacterTextSplitter(" ", chunk_size=1, chunk_overlap=0)
    acme = ParentDocumentRetriever(child_splitter=splitter, **stores(ACME))
    other = ParentDocumentRetriever(child_splitter=splitter, **stores(OTHER))
    other.add_documents([Document("their secret")], ids=["theirs"])
    acme.add_documents([Document("our text")])
    # Its children are stored first, and point at the other tenant's parent.
    with pytest.raises(ScopeError, match="the id `theirs`"):
        acme.add_documents([Document("planted")], ids=["theirs"])
    assert texts_of(acme.invoke("q")) == ["our text"]
    assert texts_of(MultiVectorRetriever(**stores(ACME)).invoke("q")) == ["our text"]
    assert texts_of(other.invoke("q")) == ["their secret"]


def test_a_docstores_value_without_metadata_belongs_to_no_tenant():
    parents = InMemoryStore()
    parents.mset([("old", "a bare text")])
    acme = wrap(parents, Filter('tenant != "other"'))
    acme.mdelete(["old"])
    assert (acme.mget(["old"]), parents.mget(["old"])) == ([None], ["a bare text"])
    with pytest.raises(ScopeError, match="store a Document"):
        acme.mset([("new", "a bare text")])
    with pytest.raises(ScopeError, match="the id `old`"):
        acme.mset([("old", Document("x"))])


def test_a_docstore_may_be_wrapped_at_two_levels():
    parents = wrap(create_kv_docstore(wrap(InMemoryByteStore(), ACME)), {"user": "ann"})
    parents.mset([("1", Document("text"))])
    assert parents.mget(["1"])[0].metadata == ACME | {"user": "ann"}


def test_lancedbs_default_mode_loses_no_tenants_rows():
    player = players.LanceDb("")
    player.reset({})
    for at, tenant in enumerate([OTHER, ACME, ACME]):
        wrap(player.stock(), tenant).add_texts([str(at)])
    assert sorted(each.text for each in player.dump().values()) == ["0", "1", "2"]


def test_chromas_merged_keys_must_pass_too():
    player = players.Chroma("")
    player.reset({"1": Stored("1", {"a": 1})})
    store = wrap(player.stock(), Filter("a != 1 or b != 1"))
    with pytest.raises(ScopeError, match="does not pass"):
        store.add_texts(["2"], [{"b": 1}], ids=["1"])


def test_lancedb_refuses_a_scope_that_its_struct_would_drop_or_convert():
    player = players.LanceDb("")
    before = {"1": Stored("1", {"team": 7})}
    player.reset(before)
    with pytest.raises(FilterError, match="tenant"):
        wrap(player.stock(), ACME).add_texts(["2"])
    with pytest.raises(ScopeError, match="`team`"):
        wrap(player.stock(), {"team": 7.5}).add_texts(["2"])
    assert player.dump() == before


def test_mongodbs_metadata_cannot_name_another_record():
    player = players.MongoDb("")
    before = {id_of(1): Stored("1", OTHER)}
    player.reset(before)
    acme = wrap(player.stock(), ACME)
    with pytest.raises(ScopeError, match="`_id` would replace"):
        acme.add_texts(["2"], [{"_id": id_of(1)}])
    with pytest.raises(FilterError, match="overwrites the field `_id`"):
        acme.similarity_search("q", filter={"_id": {"$ne": 1}})
    assert player.dump() == before

    acme.add_texts(["2"])
    acme.add_documents(acme.similarity_search("q"))
    assert len(player.dump()) == 2


def test_mongodb_filters_on_the_users_score():
    player = players.MongoDb("")
    player.reset({str(at): Stored(str(at), ACME | {"score": at}) for at in (1, 2)})
    (hit,) = wrap(player.stock(), ACME).similarity_search("q", filter={"score": {"$ne": 1}})
    assert (hit.page_content, hit.metadata["score"]) == ("2", 2)


def test_mongodb_refuses_an_id_that_anyone_takes_after_the_check(monkeypatch):
    player = players.MongoDb("")
    player.reset({})
    look_up = _langchain_mongodb.MongoDb.records
    calls = []

    def overtaken(glue, ids):
        calls.append(look_up(glue, ids))
        if len(calls) == 2:
            player.stock().add_texts(["1"], [OTHER], ids=[id_of(1)])
        return calls[-1]

    monkeypatch.setattr(_langchain_mongodb.MongoDb, "records", overtaken)
    with pytest.raises(ScopeError, match="the id"):
        wrap(player.stock(), ACME).add_texts(["2"], ids=[id_of(1)])
    assert player.dump() == {id_of(1): Stored("1", OTHER)}


@pytest.mark.parametrize(
    ("held", "operand"),
    [
        (bson.ObjectId("65ab" * 6), "65ab" * 6),
        (datetime.datetime(2024, 1, 2), "2024-01-02T00:00:00"),
        (bson.Decimal128("1.1"), 1.1),
    ],
)
def test_mongodb_refuses_a_filter_that_a_record_in_the_scope_does_not_fit(held, operand):
    player = players.MongoDb("")
    player.reset(
        {"1": Stored("1", OTHER | FIELDS | {"ref": held}), "2": Stored("2", ACME | FIELDS)}
    )
    filter = {"kind": "a", "ref": {"$ne": operand}}
    assert texts_of(wrap(player.stock(), ACME).similarity_search("q", filter=filter)) == ["2"]
    other = wrap(player.stock(), OTHER)
    assert texts_of(other.similarity_search("q", filter="ref exists")) == ["1"]
    for refused in (
        lambda: other.similarity_search("q", filter=filter),
        lambda: other.delete(filter=filter),
        lambda: wrap(player.stock(), {"ref": operand}).similarity_search("q"),
    ):
        with pytest.raises(FilterError, match=f"`ref` .*{type(held).__name__}"):
            refused()
