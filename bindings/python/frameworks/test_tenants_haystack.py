"""Two tenants on Haystack's stores, and in its retrievers."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import haystack_players as players
import histories
import pytest
from filterc import FilterError, ScopeError
from filterc.integrations.haystack import wrap
from harness import VECTOR, Harness
from haystack import Document
from haystack.components.writers import DocumentWriter
from haystack.document_stores.errors import DuplicateDocumentError
from haystack.document_stores.types import DuplicatePolicy, FilterPolicy, apply_filter_policy
from histories import Stored
from unoffered import HAYSTACK

ACME, OTHER = {"tenant": "acme"}, {"tenant": "other"}


@pytest.fixture(scope="module", params=players.PLAYERS, ids=lambda kind: kind.__name__)
def player(request, url):
    return request.param(url)


def test_histories(player):
    histories.play(player)


def test_every_public_method_is_classified(player):
    refused = HAYSTACK[type(player.stock()).__name__]
    histories.check_classified(player, refused, {"close", "close_async", "shutdown", "to_dict"})


def test_merging_keeps_the_retrievers_own_filter(player):
    kinds = [{"kind": "a", "year": 1}, {"kind": "b", "year": 1}, {"kind": "a", "year": 2}]
    player.reset({str(at): Stored("1", ACME | each) for at, each in enumerate(kinds)})
    retriever = player.harness.retriever(
        document_store=wrap(player.stock(), ACME),
        filters={"kind": "a"},
        filter_policy=FilterPolicy.MERGE,
    )
    merged = histories.LOOP.run_until_complete(retriever.run_async(VECTOR, filters={"year": 1}))
    for found in (merged, retriever.run(VECTOR, filters={"year": 1})):
        assert [each.id for each in found["documents"]] == ["0"]
    assert retriever.run(VECTOR, filters={"kind": "b"})["documents"] == []
    theirs = retriever.run(VECTOR, filters={"field": "meta.year", "operator": "==", "value": 1})
    assert [each.id for each in theirs["documents"]] == ["0"]
    with pytest.raises(FilterError):
        retriever.run(VECTOR, filters={"field": "content", "operator": "==", "value": "1"})


def test_haystacks_own_filters_merge_as_before():
    first, second = ({"field": name, "operator": "==", "value": 1} for name in ("a", "b"))
    merged = apply_filter_policy(FilterPolicy.MERGE, first, second)
    assert merged == {"operator": "AND", "conditions": [first, second]}


@pytest.mark.parametrize("policy", list(DuplicatePolicy))
def test_another_tenants_id_is_refused_under_every_policy(player, policy):
    before = {"1": Stored("1", OTHER)}
    player.reset(before)
    writer = DocumentWriter(wrap(player.stock(), ACME), policy)
    with pytest.raises(ScopeError, match="the id `1`"):
        writer.run([Document("2", "text 2"), Document("1", "text 3")])
    assert player.dump() == before


def test_a_duplicate_stops_the_whole_batch(player):
    before = {"1": Stored("1", ACME)}
    player.reset(before)
    with pytest.raises(DuplicateDocumentError):
        wrap(player.stock(), ACME).write_documents([Document("2", "2"), Document("1", "3")])
    with pytest.raises(ValueError, match="delete_all_documents"):
        wrap(player.stock(), ACME).delete_by_filter({})
    assert player.dump() == before


def test_changing_a_hit_does_not_change_the_store(player):
    player.reset({"1": Stored("1", ACME)})
    (hit,) = wrap(player.stock(), ACME).filter_documents()
    hit.meta["tenant"] = "other"
    assert wrap(player.stock(), OTHER).filter_documents() == []


def test_scores_do_not_depend_on_other_tenants():
    player = players.InMemory("")
    acme = wrap(player.stock(), ACME)
    acme.write_documents([Document(content="merger plans"), Document(content="lunch")])
    alone = acme.bm25_retrieval("merger")
    wrap(player.stock(), OTHER).write_documents([Document(content="a merger is coming")])
    assert alone and acme.bm25_retrieval("merger") == alone


def test_requests_at_once_get_their_own_rows(url):
    player = players.Pgvector(url)
    player.reset({"1": Stored("1", ACME), "2": Stored("2", OTHER)})
    stores = [wrap(player.stock(), tenant) for tenant in (ACME, OTHER)] * 100
    expected = [(["acme"], 1), (["other"], 1)] * 100

    async def all_at_once():
        await stores[0].count_documents_async()
        asked = (each.get_metadata_field_unique_values_async("tenant") for each in stores)
        return await asyncio.gather(*asked)

    assert asyncio.run(all_at_once()) == expected
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(lambda each: each.get_metadata_field_unique_values("tenant"), stores)
        assert list(found) == expected


def test_postgres_refuses_an_id_that_anyone_takes_after_the_check(url):
    player = players.Pgvector(url)
    player.reset({"1": Stored("1", OTHER)})
    rival, observer = Harness(url).connection, Harness(url)
    acme = wrap(player.stock(), ACME)
    with ThreadPoolExecutor(1) as pool:
        with rival.transaction():
            rival.execute("UPDATE haystack_documents SET id = '2'")
            write = pool.submit(
                acme.write_documents, [Document("2", "2")], DuplicatePolicy.OVERWRITE
            )
            while not (
                write.done() or observer.execute("SELECT 1 FROM pg_locks WHERE NOT granted")
            ):
                time.sleep(0.01)
        with pytest.raises(ScopeError, match="the id"):
            write.result()
    assert player.dump() == {"2": Stored("1", OTHER)}
