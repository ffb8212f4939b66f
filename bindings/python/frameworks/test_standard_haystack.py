"""`haystack.testing` on the wrapped stores."""

import inspect

import pytest
import standard
from filterc.integrations.haystack import wrap
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack.testing import document_store, document_store_async
from haystack.utils import Secret
from haystack_integrations.document_stores.pgvector import PgvectorDocumentStore

SUITES = [
    suite
    for module in (document_store, document_store_async)
    for name, suite in inspect.getmembers(module, inspect.isclass)
    if name.endswith("Test") and suite.__module__ == module.__name__
]
TESTS = [(suite, name) for suite in SUITES for name in standard.names_of(suite)]
# docs/frameworks/frameworks.md names the rule behind each.
DIFFERENCES = (
    "test_comparison_in_with_with_non_list_iterable",
    "test_comparison_not_in_with_with_non_list_iterable",
    "test_missing_top_level_conditions_key",
)


@pytest.fixture
def opened():
    """Left to the garbage collector, a store in memory can deadlock as it stops its threads."""
    stores = []
    yield stores
    for store in map(wrap, stores):
        if isinstance(store, InMemoryDocumentStore):
            store.shutdown()
        else:
            store.close()


def in_memory(url):
    return InMemoryDocumentStore()


def pgvector(url):
    return PgvectorDocumentStore(connection_string=Secret.from_token(url), recreate_table=True)


def assert_same(received, expected):
    """PostgreSQL has no order, and rounds embeddings."""

    def shown(documents):
        return sorted((each.id, each.content, sorted(each.meta.items())) for each in documents)

    assert shown(received) == shown(expected)


@pytest.mark.parametrize(("suite", "name"), TESTS, ids=[name for _, name in TESTS])
@pytest.mark.parametrize("make", [in_memory, pgvector])
def test_standard(make, suite, name, url, opened):
    tests = suite()
    if make is pgvector:
        tests.assert_documents_are_equal = assert_same

    def arguments():
        opened.append(make(url))
        return {
            "document_store": opened[-1],
            "filterable_docs": document_store.create_filterable_docs(),
        }

    standard.compare(
        getattr(tests, name),
        arguments,
        lambda given: given | {"document_store": wrap(given["document_store"])},
        differs=name in DIFFERENCES,
    )
