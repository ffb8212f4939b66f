"""Many documents at once: `select` and `Index`."""

import collections
import random
import types

import pytest
from filterc import DocumentError, Filter, Index, testing

VALUES = [None, True, False, 0, 1, 1.0, 2.5, 2**63, "", "1", "a", "ä", {"a": 1}, [1]]
FILTERS = [
    "true",
    "a = 1",
    "a != true",
    'a in ["a", "ä", 2.5] or not b exists',
    "a > 0 and a < 2",
    'b >= "1" and c != 0',
    " or ".join(f"{name} = 1" for name in "abcdefghijkl"),
]


def documents():
    dice = random.Random(1)

    def value():
        return dice.choice(VALUES) if dice.random() < 0.7 else dice.sample(VALUES[:-2], 2)

    return [{name: value() for name in "abck" if dice.random() < 0.8} for _ in range(500)]


@pytest.mark.parametrize("text", FILTERS)
def test_every_way_selects_the_same_documents(text):
    filter, stored = Filter(text), documents()
    # Any mapping but a dict is written as JSON first, and so takes another path.
    ids = [at for at, each in enumerate(stored) if filter.matches(types.MappingProxyType(each))]
    assert ids
    assert [id(each) for each in filter.select(iter(stored))] == [id(stored[at]) for at in ids]
    assert Index(stored).select(filter) == ids


def test_the_suite_passes_on_both():
    stored = []

    def load(documents):
        stored[:] = documents

    def match(text):
        filter = Filter.from_json(text)
        ids = Index(stored).select(filter)
        assert list(map(id, filter.select(stored))) == [id(stored[at]) for at in ids]
        return ids

    assert testing.check(load, match, random=2_000).passed


def test_a_faulty_document_is_named_by_its_position():
    faulty = [{"a": 1}, {"a": 1, "b": [2, "x\0"]}]
    for use in (Filter("a = 1 or b = 2").select, Index):
        with pytest.raises(DocumentError, match="document 1.*U\\+0000") as caught:
            use(faulty)
        assert caught.value.pointer == "/1/b/1"
    assert Filter("a = 1").select(faulty) == faulty


def test_an_error_of_the_iterable_is_not_swallowed():
    with pytest.raises(ZeroDivisionError):
        Filter("a = 1").select({"a": 1 / n} for n in (1, 0))


def test_selecting_adds_no_field():
    document = collections.defaultdict(list)
    assert Filter("not a exists").select([document]) == [{}]


def test_an_index_changes():
    index = Index([{"a": 1}, {"a": 1}])
    assert [index.remove(0), index.remove(0), index.remove(-1), index.remove(7)] == [1, 0, 0, 0]
    assert index.insert({"a": [1, 2]}) == 2
    assert (len(index), index.select(Filter("a = 1"))) == (2, [1, 2])
    with pytest.raises(TypeError, match="expected a Filter"):
        index.select({"a": 1})
