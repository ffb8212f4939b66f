"""Values keep their meaning on the way into Rust and back, or are refused with their place."""

import collections
import datetime
import decimal
import enum
import json
import re
import types

import pytest
from filterc import DocumentError, Filter, FilterError, Postgres, Sqlite


def nested(depth):
    value = 1
    for _ in range(depth):
        value = [value]
    return value


def cycle():
    items = []
    items.append(items)
    return items


UNFIT = [
    (float("nan"), "", "nan"),
    (float("inf"), "", "inf"),
    (float("-inf"), "", "-inf"),
    (datetime.time(10), "", "isoformat"),
    (decimal.Decimal("0.1"), "", "Decimal"),
    (b"bytes", "", "bytes"),
    ({1, 2}, "", "set"),
    (re.compile("a"), "", "Pattern"),
    ("\ud800", "", "lone surrogate"),
    # Written as escapes, these two would be read as one emoji.
    ("\ud83d\ude00", "", "lone surrogate"),
    ({"\udc00": 1}, "", "lone surrogate"),
    ({1: "a"}, "", "key of type int"),
    ({None: "a"}, "", "key of type NoneType"),
    (cycle(), "/0", "cycle"),
]
UNFIT_IDS = [words for _, _, words in UNFIT]


@pytest.mark.parametrize(("value", "below", "words"), UNFIT, ids=UNFIT_IDS)
def test_a_filter_refuses_what_json_cannot_hold(value, below, words):
    with pytest.raises(FilterError, match=words) as caught:
        Filter({"ok": 1, "a/~": {"$in": [1, value]}})
    assert (caught.value.code, caught.value.pointer) == ("syntax", "/a~1~0/$in/1" + below)
    assert caught.value.pointer in str(caught.value)


@pytest.mark.parametrize(("value", "below", "words"), UNFIT, ids=UNFIT_IDS)
def test_a_document_refuses_what_json_cannot_hold(value, below, words):
    for use in (Filter("a exists").matches, Sqlite().encode):
        with pytest.raises(DocumentError, match=words) as caught:
            use({"a": [value]})
        assert caught.value.pointer == "/a/0" + below


def test_true_is_not_one():
    values = [True, 1, 1.0, "1", False, 0]
    assert [Filter({"a": True}).matches({"a": v}) for v in values] == [1, 0, 0, 0, 0, 0]
    assert [Filter({"a": 1}).matches({"a": v}) for v in values] == [0, 1, 1, 0, 0, 0]
    assert Filter({"a": True}).to_dict()["a"] is True


@pytest.mark.parametrize("integer", [2**53 + 1, 2**63 - 1, -(2**63) + 1])
def test_big_integers_stay_exact(integer):
    filter = Filter({"id": integer})
    assert filter.matches({"id": integer})
    assert not filter.matches({"id": integer - 1})
    assert not filter.matches({"id": float(integer)})
    assert filter.to_dict() == {"id": integer}
    assert integer in Sqlite().compile(filter).params
    assert json.loads(Postgres().encode({"id": integer})) == {"id": integer}


@pytest.mark.parametrize("number", [0.1 + 0.2, 5e-324, 1.7976931348623157e308, 1e22, 2.0**60])
def test_floats_stay_exact(number):
    assert Filter({"a": number}).to_dict() == {"a": number}
    assert json.loads(Sqlite().encode({"a": number})) == {"a": number}


@pytest.mark.parametrize("power", [63, 64, 1023, 100_000])
def test_a_filter_refuses_integers_past_64_bits(power):
    with pytest.raises(FilterError) as caught:
        Filter({"a": {"$gt": 2**power}})
    assert (caught.value.code, caught.value.pointer) == ("invalid_operand", "/a/$gt")


def test_a_stored_integer_past_64_bits_is_the_nearest_float_if_there_is_one():
    assert Filter({"a": 1e30}).matches({"a": 10**30})
    with pytest.raises(DocumentError) as caught:
        Sqlite().encode({"a": 10**400})
    assert caught.value.pointer == "/a"


def test_none_is_null_and_never_a_dropped_condition():
    with pytest.raises(FilterError) as caught:
        Filter({"tenant": None})
    assert (caught.value.code, caught.value.pointer) == ("invalid_operand", "/tenant")
    assert Filter("a exists").matches({"a": None})


@pytest.mark.parametrize("source", [None, 1, [], b"{}", "", object()])
def test_what_is_no_filter_does_not_become_the_empty_one(source):
    with pytest.raises(FilterError):
        Filter(source)


@pytest.mark.parametrize("document", [None, [], '{"a": 1}', object()])
def test_what_is_no_document_does_not_become_the_empty_one(document):
    with pytest.raises(DocumentError):
        Filter({"a": {"$ne": 1}}).matches(document)


def test_text_with_a_lone_surrogate_is_refused():
    for read in (Filter, Filter.from_json):
        with pytest.raises(FilterError, match="lone surrogate at index 7"):
            read('{"a": "\ud800"}')


def test_subclasses_count_as_their_values():
    class Status(str, enum.Enum):
        DRAFT = "draft"

    class Level(enum.IntEnum):
        HIGH = 3

    filter = Filter(types.MappingProxyType({Status.DRAFT: {"$in": (Status.DRAFT, Level.HIGH)}}))
    assert filter.to_json() == '{"draft":{"$in":["draft",3]}}'
    assert not Filter("a exists").matches(collections.defaultdict(list))


def test_matching_reads_only_the_tested_fields():
    assert Filter({"a": "😀"}).matches({"a": "😀", "created": datetime.date.today()})


def test_deep_nesting_is_refused_with_its_place():
    with pytest.raises(FilterError) as caught:
        Filter({"a": nested(5_000)})
    assert (caught.value.code, caught.value.pointer) == ("limit_exceeded", "/a" + "/0" * 63)

    assert Sqlite().encode({"a": nested(126)}).count("[") == 126
    with pytest.raises(DocumentError, match="more than 127 deep") as caught:
        Sqlite().encode({"a": nested(127)})
    assert caught.value.pointer == "/a" + "/0" * 126


def test_shared_parts_are_no_cycle_and_cannot_exhaust_memory():
    part = {"a": "x" * 1000}
    assert Filter({"$or": [part, part]}).matches(part)
    for _ in range(30):
        part = {"$or": [part, part]}
    with pytest.raises(FilterError) as caught:
        Filter(part)
    assert caught.value.code == "limit_exceeded"
