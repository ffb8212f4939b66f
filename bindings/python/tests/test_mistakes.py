"""Mistakes are heard: as warnings, and given a schema as errors."""

import pickle
import warnings
from datetime import datetime, timedelta, timezone

import pytest
from filterc import Filter, FilterError, FilterWarning, Tool

NOW = datetime(2026, 3, 18, 12, 30, tzinfo=timezone.utc)
SCHEMA = {
    "version": 1,
    "fields": {
        "stars": {"type": "number"},
        "year": {"type": "integer"},
        "title": {"type": "string"},
        "at": {"type": "timestamp", "format": "YYYY-MM-DDTHH:MM:SSZ"},
    },
}


@pytest.mark.parametrize(
    ("source", "code", "repair"),
    [
        ({"stars": {"$gt": "4.5"}}, "quoted_number", "stars > 4.5"),
        ({"at": {"$gte": "last week"}}, "relative_date", 'at >= "2026-03-09"'),
        ({"at": {"$gte": "31.12.2024"}}, "unsortable_date", 'at >= "2024-12-31"'),
        ({"at": {"$lte": "2024-12-31"}}, "date_only_upper_bound", 'at < "2025-01-01"'),
        ({"title": "plan*"}, "pattern_as_value", 'title >= "plan" and title < "plao"'),
    ],
)
def test_a_warning_has_its_repair(source, code, repair):
    (warning,) = Filter(source).warnings(now=NOW)
    assert (warning.code, warning.fixes[0].filter) == (code, Filter(repair))


@pytest.mark.parametrize(
    ("source", "code", "repair"),
    [
        ({"stars": {"$gt": "4.5"}}, "invalid_operand", "stars > 4.5"),
        ({"year": {"$ne": "2024"}}, "invalid_operand", "year != 2024"),
        ({"yaer": 2024}, "invalid_field", "year = 2024"),
        ({"at": {"$gte": "now-30d"}}, "invalid_operand", 'at >= "2026-02-16T12:30:00Z"'),
        ({"at": {"$gte": "last week"}}, "invalid_operand", 'at >= "2026-03-09"'),
        ({"at": {"$gte": "31.12.2024"}}, "invalid_operand", 'at >= "2024-12-31"'),
    ],
)
def test_a_schema_makes_it_an_error_as_in_a_tool(source, code, repair):
    with pytest.raises(FilterError) as checked:
        Filter(source).check(schema=SCHEMA, now=NOW)
    with pytest.raises(FilterError) as read:
        Tool(SCHEMA).read(source, now=NOW)
    assert (checked.value.code, checked.value.fixes[0].filter) == (code, Filter(repair))
    assert str(read.value) == str(checked.value)


def test_a_filter_that_fits_passes():
    fitting = Filter({"at": {"$gte": "2024", "$lt": "2024-06-01T10:00:00Z"}, "year": 2024})
    assert fitting.check(schema=SCHEMA) is None
    assert fitting.warnings(schema=SCHEMA) == ()


def test_the_clock_is_the_present_unless_it_is_set():
    def tomorrow():
        return Filter({"at": {"$gte": datetime.now(timezone.utc).date() + timedelta(days=1)}})

    before = tomorrow()
    repaired = Filter({"at": {"$gte": "tomorrow"}}).warnings()[0].fixes[0].filter
    assert repaired in (before, tomorrow())
    with pytest.raises(TypeError, match="must be a datetime"):
        Filter({}).warnings(now="2026-03-18")


def test_a_warning_can_be_issued_and_says_the_repair():
    (diagnostic,) = Filter({"stars": {"$gt": "4.5"}}).warnings()
    with pytest.warns(FilterWarning, match='repair, as a number: {"stars"') as issued:
        warnings.warn(FilterWarning(diagnostic), stacklevel=1)
    assert pickle.loads(pickle.dumps(issued[0].message)).diagnostic == diagnostic


def test_the_text_of_an_error_is_enough_to_correct_it():
    with pytest.raises(FilterError) as raised:
        Filter({"status": {"$nin": ["draft"]}})
    assert str(raised.value).splitlines() == [
        "`$nin` is not a supported operator",
        "help: a field takes $eq, $ne, $gt, $gte, $lt, $lte, $in, $contains, $exists",
        'repair, none of these, or no such field: {"$not":{"status":{"$in":["draft"]}}}',
    ]
