"""The filters of LangChain's stores on those stores, inside a scope, and mistakes in filters."""

import copy
import datetime
import warnings

import langchain_stores as stores
import pytest
from filterc import FilterError, FilterWarning, infer_schema
from filterc.integrations.langchain import wrap
from qdrant_client import models

ACME = {"tenant": "acme"}
KINDS = [{"type": "memo", "year": 2023}, {"type": "note", "year": 2024}, {"year": 2025}]


@pytest.fixture(scope="module", params=stores.STORES, ids=lambda kind: kind.__name__)
def store(request, url):
    return request.param(url)


def load(store):
    """The first three are another tenant's."""
    store.load([{"tenant": tenant} | kind for tenant in ("other", "acme") for kind in KINDS])
    return store.wrap(ACME)


def found(wrapped, **keywords):
    return [int(hit.page_content) for hit in wrapped.similarity_search("q", k=9, **keywords)]


def test_what_has_a_counterpart_gets_our_meaning(store):
    wrapped = load(store)
    assert found(wrapped, filter={"type": {"$nin": ["memo"]}}) == [4, 5]
    assert found(wrapped, filter={"year": {"$between": [2024, 2025]}}) == [4, 5]
    wrapped.delete(filter={"year": {"$between": [2023, 2024]}})
    assert found(store.wrap()) == [0, 1, 2, 5]


def test_a_misspelt_operator_is_not_left_to_the_store(store):
    with pytest.raises(FilterError, match=r"\$gte"):
        found(load(store), filter={"year": {"$gtee": 2024}})


@pytest.mark.parametrize("kind", [stores.PGVector, stores.PGVectorStore])
def test_postgresql_runs_its_patterns_inside_the_scope(kind, url):
    wrapped = load(kind(url))
    like = {"$or": [{"type": {"$like": "me%"}}, {"tenant": "other"}]}
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        assert found(wrapped, filter=like) == [3]
    with pytest.raises(FilterError, match="like"):
        wrapped.delete(filter=like)


def test_a_failed_cast_shows_no_other_tenants_value(url):
    store = stores.PGVectorStore(url)
    store.load([{"tenant": "other", "n": "secret"}, ACME | {"n": 2}])
    either = {"$or": [{"n": {"$gt": 1}}, {"type": {"$like": "a"}}]}
    assert found(store.wrap(ACME), filter=either) == [1]


def test_a_function_sees_only_the_scope():
    wrapped = load(stores.InMemory(""))
    seen = []
    assert found(wrapped, filter=lambda hit: seen.append(hit) or "type" in hit.metadata) == [3, 4]
    assert {hit.metadata["tenant"] for hit in seen} == {"acme"}
    with pytest.raises(FilterError, match="function"):
        wrapped.delete(filter=bool)
    with pytest.raises(FilterError, match="like"):
        found(wrapped, filter={"type": {"$like": "me%"}})


@pytest.mark.parametrize("kind", [stores.Qdrant, stores.QdrantWithSchema])
def test_qdrants_filters(kind):
    wrapped = load(kind(""))
    memo = models.FieldCondition(key="metadata.type", match=models.MatchValue(value="memo"))
    assert found(wrapped, filter=models.Filter(must_not=[memo])) == [4, 5]
    words = models.FieldCondition(key="metadata.type", match=models.MatchText(text="note"))
    theirs = models.HasIdCondition(has_id=[stores.id_of(0)])
    assert found(wrapped, filter=models.Filter(should=[words, theirs])) == [4]


def test_a_copy_keeps_its_scope():
    wrapped = load(stores.InMemory(""))
    assert found(copy.copy(wrapped)) == [3, 4, 5]


def test_a_mistake_is_a_warning_at_the_callers_line_with_its_repair(store):
    store.load([{"created": "2024-01-01"}])
    today = datetime.datetime.now(datetime.timezone.utc).date()
    for _ in range(2):
        with pytest.warns(FilterWarning, match="repair") as caught:
            found(wrap(store.store), filter={"created": {"$gte": "now-30d"}})
        (warning,) = [each for each in caught if each.category is FilterWarning]
        assert warning.filename == __file__
        repaired = warning.message.diagnostic.fixes[0].filter.to_dict()["created"]["$gte"]
        assert abs((today - datetime.date.fromisoformat(repaired[:10])).days - 30) <= 1


@pytest.mark.parametrize(
    ("filter", "code"),
    [
        ({"yaer": 2024}, "invalid_field"),
        ({"year": {"$nin": ["2024"]}}, "invalid_operand"),
        ({"created": {"$gte": "31.12.2024"}}, "invalid_operand"),
    ],
)
def test_with_schemas_a_misfit_is_an_error(filter, code):
    store = stores.InMemory("")
    store.load([ACME | {"year": 2024, "created": "2024-05-01"}])
    inner = wrap(store.store, ACME, schema=infer_schema([{"created": "2024-05-01"}]))
    wrapped = wrap(inner, schema=infer_schema([{"year": 2024}]))
    assert found(
        wrapped,
        filter={
            "year": 2024,
            "created": {"$gt": datetime.datetime(2024, 1, 1, tzinfo=datetime.timezone.utc)},
        },
    ) == [0]
    for refused in (lambda: found(wrapped, filter=filter), lambda: wrapped.delete(filter=filter)):
        with pytest.raises(FilterError) as caught:
            refused()
        assert caught.value.code == code
