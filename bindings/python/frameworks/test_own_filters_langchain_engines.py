"""The filters of LangChain's other stores, and self-query."""

import json
import warnings

import langchain_engines as engines
import langchain_stores as stores
import pytest
import test_own_filters_langchain as shared
from filterc import FilterError, ScopeWarning
from langchain_classic.chains.query_constructor.schema import AttributeInfo
from langchain_classic.retrievers import SelfQueryRetriever
from langchain_community import vectorstores
from langchain_core.language_models import FakeListLLM
from test_own_filters_langchain import ACME, found, load

test_our_meaning = shared.test_what_has_a_counterpart_gets_our_meaning
test_a_misspelt_operator = shared.test_a_misspelt_operator_is_not_left_to_the_store


@pytest.fixture(scope="module", params=engines.STORES, ids=lambda kind: kind.__name__)
def store(request):
    return request.param("")


@pytest.fixture(autouse=True)
def the_engine_keeps_the_scope():
    with warnings.catch_warnings():
        warnings.simplefilter("error", ScopeWarning)
        yield


@pytest.mark.parametrize("kind", [engines.Chroma, engines.ChromaWithSchema])
def test_chromas_test_of_the_text(kind):
    wrapped = load(kind(""))
    texts = {"$or": [{"$contains": text} for text in "034"]}
    assert found(wrapped, where_document=texts) == [3, 4]
    assert found(wrapped, where_document=texts, filter='type > "n"') == [4]


def test_lancedbs_sql():
    store = engines.LanceDb("")
    wrapped = load(store)
    assert found(wrapped, filter="metadata.type LIKE 'me%' OR text = '1' -- why") == [3]
    assert found(wrapped, filter={"metadata.type": "note"}) == [4]
    assert found(wrapped, filter="metadata.year IN (2025, 2026)") == [5]
    halves = ["1 = 1) OR (1 = 1", "true]) > 0 OR (true", {"metadata.type": "') OR ('' = '"}]
    for half in halves:
        with pytest.raises(FilterError):
            found(wrapped, filter=half)


@pytest.mark.parametrize(
    "sql",
    [
        "CAST(metadata.n AS INT) = 2",
        "metadata.n = 2",
        "metadata.n IN ('2', 2)",
        "metadata.n IN (2)",
        "metadata.m IN ('1', '2')",
        "metadata.n BETWEEN 1 AND 2.5",
        "metadata.n = true",
        "metadata.n = metadata.m",
        "1 / (metadata.m - 7) = 0",
        "metadata.n LIKE '2%'",
        "NOT (metadata.m IN (7, 8) OR metadata.n IS NULL)",
    ],
)
def test_lancedbs_sql_tells_nothing_of_other_tenants(sql):
    def outcome(theirs):
        store = engines.LanceDb("")
        store.load([{"tenant": "other"} | theirs, ACME | {"n": "2", "m": 1}])
        try:
            return found(store.wrap(ACME), filter=sql)
        except FilterError as error:
            return str(error)

    assert outcome({"n": "secret", "m": 7}) == outcome({"n": "1", "m": 8})


@pytest.mark.parametrize(
    "clause",
    [
        {"terms": {"metadata.type": {"index": "any", "id": "0", "path": "metadata.type"}}},
        {"bool": {"must_not": [{"script": {"script": "true"}}]}},
        {"constant_score": {"filter": {"more_like_this": {"like": [{"_id": "0"}]}}}},
        {"match": {"text": {"query": "a", "fuzziness": 1}}},
        {"wrapper": {"query": "e30="}},
    ],
)
def test_opensearchs_clauses_on_other_records_are_refused(clause):
    with pytest.raises(FilterError, match="other tenants"):
        found(load(engines.OpenSearch("")), filter=clause)


def test_mongodbs_queries():
    wrapped = load(engines.MongoDb(""))
    assert found(wrapped, pre_filter={"$nor": [{"type": "memo"}]}, oversampling_factor=5) == [4, 5]
    assert found(wrapped, pre_filter={"$or": [{"type": {"$regex": "^me"}}, {"year": 2025}]}) == [
        3,
        5,
    ]
    with pytest.raises(TypeError, match="only one of"):
        found(wrapped, filter={"year": 2024}, pre_filter={"year": 2025})


@pytest.mark.parametrize("kind", [engines.OpenSearch, engines.OpenSearchWithSchema])
@pytest.mark.parametrize("keyword", ["filter", "efficient_filter", "boolean_filter"])
def test_opensearchs_clauses(kind, keyword):
    wrapped = load(kind(""))
    either = [{"prefix": {"metadata.type": "me"}}, {"term": {"metadata.tenant": "other"}}]
    keywords = {"vector_field": "vector_field", "text_field": "text"}
    assert found(wrapped, **keywords, **{keyword: {"bool": {"should": either}}}) == [3]
    assert found(wrapped, **{keyword: {"range": {"metadata.year": {"gt": 2024}}}}) == [5]


@pytest.mark.parametrize(
    "kind", [stores.PGVector, stores.Qdrant, engines.Chroma, engines.MongoDb, engines.OpenSearch]
)
def test_self_query_runs_unchanged(kind, url, monkeypatch):
    # LangChain cannot choose a translator for any store without classes that it has since removed.
    remaining = vectorstores.__getattr__

    def or_placeholder(name):
        is_gone = name[0].isupper() and name not in vectorstores.__all__
        return type(name, (), {}) if is_gone else remaining(name)

    monkeypatch.setattr(vectorstores, "__getattr__", or_placeholder)
    store = kind(url)
    days = [{"year": year, "day": f"{year}-06-01"} for year in (2023, 2024, 2025)]
    store.load([{"tenant": tenant} | day for tenant in ("other", "acme") for day in days])
    filters = ['and(gt("year", 2023), lt("year", 2025))']
    # Its translator for Qdrant fails on a date.
    if kind is not stores.Qdrant:
        filters.append('and(gt("day", "2024-01-01"), lt("day", "2025-01-01"))')
    model = FakeListLLM(responses=[json.dumps({"query": "q", "filter": each}) for each in filters])
    fields = [AttributeInfo(name=name, description=name, type="any") for name in ("year", "day")]
    retriever = SelfQueryRetriever.from_llm(model, store.wrap(ACME), "days", fields)
    for _ in filters:
        assert [hit.page_content for hit in retriever.invoke("from 2024")] == ["4"]
