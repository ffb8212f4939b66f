import datetime

import pytest
from filterc import Filter, Scope, ScopeError

ACME = Scope({"tenant": "acme"})
SCHEMA = {"version": 1, "fields": {"year": {"type": "integer"}}}


@pytest.mark.parametrize(
    ("always", "advice"),
    [
        (None, "leave it out"),
        ({}, "leave it out"),
        ('tenant = "acme"', "pass a Filter"),
        ({"tenant": None}, "no value for `tenant`"),
        ({"tenant": {"$ne": ""}}, "pass a Filter"),
        ({"tenant": ["acme"]}, "pass a Filter"),
        ({"$not": Filter("a = 1")}, "pass one Filter"),
        ({"tenant": float("nan")}, "nan at /tenant"),
        ({"tenant": 2**64 + 1}, "invalid"),
        (Filter("a = 1 or a != 1"), "every document"),
    ],
    ids=range(10),
)
def test_what_would_leave_a_store_open_is_an_error(always, advice):
    with pytest.raises(ScopeError, match=advice):
        Scope(always)


def test_stamping_copies_and_leaves_other_values_as_they_are():
    given = {"at": datetime.date(2024, 1, 1), "year": 2024.0}
    stamped = Scope(ACME, schema=SCHEMA).stamp(given)
    assert stamped == given | {"tenant": "acme"} and "tenant" not in given
    assert isinstance(stamped["year"], float)
    with pytest.raises(ScopeError, match="`year`"):
        Scope.unrestricted(schema=SCHEMA).narrow(ACME).stamp({"year": "2024"})


def test_reading_and_changing_differ_on_a_shared_record():
    shared = {"tenant": ["acme", "other"]}
    assert ACME.may_read(shared) and not ACME.may_change(shared)
    with pytest.raises(ScopeError, match="the id `7`"):
        ACME.check_overwrite(7, shared)


def test_narrowing_and_restricting():
    ann = ACME.narrow({"user": 2**60 + 1})
    assert ann.values == {"tenant": "acme", "user": 2**60 + 1}
    assert str(ACME.restrict(Filter("a = 1 or b = 2"))) == 'tenant = "acme" and (a = 1 or b = 2)'
    with pytest.raises(ScopeError):
        ACME.narrow(None)
