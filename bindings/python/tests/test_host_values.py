"""Python's own types as operands and in documents."""

import enum
import uuid
from datetime import date, datetime, timedelta, timezone

import numpy
import pytest
from filterc import DocumentError, Filter, FilterError, infer_schema

ID = "0b7e3c1a-58f2-4c55-9a53-2f1d6c0e8a11"
TEN = datetime(2024, 3, 1, 10, tzinfo=timezone.utc)
SOON_AFTER = TEN + timedelta(milliseconds=500)


class Kind(enum.Enum):
    MEMO = "memo"
    FOUNDING = date(2020, 1, 2)


def schema(format):
    return {"version": 1, "fields": {"at": {"type": "timestamp", "format": format}}}


@pytest.mark.parametrize(
    ("value", "meant"),
    [
        (date(2024, 3, 1), "2024-03-01"),
        (uuid.UUID(ID), ID),
        (Kind.MEMO, "memo"),
        (Kind.FOUNDING, "2020-01-02"),
        (numpy.int64(2**53 + 1), 2**53 + 1),
        (numpy.uint8(7), 7),
        (numpy.float32(0.5), 0.5),
        (numpy.bool_(True), True),
        (numpy.str_("memo"), "memo"),
        (numpy.datetime64("2024-03-01"), "2024-03-01"),
    ],
)
def test_a_value_is_what_it_stands_for(value, meant):
    filter = Filter({"a": value, "b": {"$in": [value]}})
    assert filter == Filter({"a": meant, "b": {"$in": [meant]}})
    assert filter.matches({"a": value, "b": [meant]})


@pytest.mark.parametrize(
    "value",
    [numpy.float32("nan"), numpy.datetime64("NaT", "s"), numpy.complex64(1), numpy.longdouble(1)],
)
def test_a_numpy_scalar_without_a_counterpart_is_refused(value):
    with pytest.raises(FilterError, match="at /a"):
        Filter({"a": value})


@pytest.mark.parametrize(
    ("format", "condition", "meant"),
    [
        ("YYYY-MM-DDTHH:MM:SSZ", TEN, 'at = "2024-03-01T10:00:00Z"'),
        ("YYYY-MM-DD HH:MM:SS", {"$gt": TEN.replace(tzinfo=None)}, 'at > "2024-03-01 10:00:00"'),
        (
            "YYYY-MM-DDTHH:MM:SS.sss+00:00",
            {"$lte": TEN.astimezone(timezone(timedelta(hours=2)))},
            'at <= "2024-03-01T10:00:00.000+00:00"',
        ),
        (
            "YYYY-MM-DDTHH:MM:SSZ",
            {"$gte": SOON_AFTER, "$lt": SOON_AFTER},
            'at > "2024-03-01T10:00:00Z" and at <= "2024-03-01T10:00:00Z"',
        ),
        (
            "YYYY-MM-DDTHH:MM:SSZ",
            {"$in": ["x", numpy.datetime64("2024-03-01T10:00", "ns")]},
            'at in ["x", "2024-03-01T10:00:00Z"]',
        ),
        ("YYYY-MM-DD", {"$gte": datetime(2024, 3, 1)}, 'at >= "2024-03-01"'),
    ],
)
def test_a_datetime_is_written_as_its_field_is(format, condition, meant):
    assert Filter({"$not": {"at": condition}}, schema=schema(format)) == ~Filter(meant)


def test_columns_give_the_format_too():
    columns = {"version": 1, "fields": {"at": {"type": "date"}}}
    assert Filter({"at": {"$gt": TEN}}, columns=columns) == Filter('at > "2024-03-01"')


def test_a_time_that_the_format_cannot_write_equals_no_stored_one():
    filter = Filter({"at": SOON_AFTER}, schema=schema("YYYY-MM-DDTHH:MM:SSZ"))
    assert not filter.matches({"at": "2024-03-01T10:00:00Z"})


@pytest.mark.parametrize("fields", [{}, {"schema": schema("YYYY-MM-DD")}])
def test_a_datetime_without_a_format_says_so(fields):
    with pytest.raises(FilterError, match="no known format\nhelp: .* pass a schema") as raised:
        Filter({"seen": {"$gte": TEN}}, **fields)
    assert raised.value.pointer == "/seen/$gte"


def test_a_datetime_in_a_tested_field_of_a_document_is_refused():
    with pytest.raises(DocumentError, match="at /at, .* isoformat"):
        Filter("at exists").matches({"at": TEN})


def test_values_that_no_filter_names_fail_nothing():
    odd = {"at": TEN, "raw": b"x", "score": float("nan"), "text": "a\0", 5: 1, "\0": 1}
    documents = [{"year": 2024, "day": date(2024, 3, 1), "path": "a\\u0000", **odd}]
    types = {name: field["type"] for name, field in infer_schema(documents)["fields"].items()}
    assert types == {
        **dict.fromkeys(["at", "raw", "score", "text"], "any"),
        **{"year": "integer", "day": "timestamp", "path": "string"},
    }
    assert Filter("year = 2024").explain(documents=documents).counts.matches == 1
    with pytest.raises(DocumentError, match="at /raw"):
        Filter("raw exists").explain(documents=documents)
