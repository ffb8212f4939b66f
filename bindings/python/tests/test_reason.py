from itertools import combinations

import pytest
from filterc import Comparison, Filter, OverBudgetError

SCHEMA = {"version": 1, "fields": {"tenant": {"type": "string"}}}
COLUMNS = {"version": 1, "fields": {"id": {"type": "int64"}}}


def test_an_example_or_none():
    assert Filter("year > 2024").example() == {"year": 2025}
    assert Filter("a != 1").example() == {}
    assert Filter("a = 1 and a != 1").example() is None
    assert Filter(f"id > {2**63 - 2}").example(columns=COLUMNS) == {"id": 2**63 - 1}
    assert Filter("id > 1 and id < 2").example(columns=COLUMNS) is None


def test_a_schema_settles_what_hangs_on_a_list():
    acme, not_other = Filter({"tenant": "acme"}), Filter({"tenant": {"$ne": "other"}})
    assert not acme.implies(not_other)
    assert acme.compare(not_other) == Comparison(
        "overlapping", {"tenant": ["acme", "other"]}, {}, {"tenant": "acme"}, ("tenant",)
    )
    assert acme.implies(not_other, schema=SCHEMA)
    assert acme.compare(not_other, schema=SCHEMA).relation == "narrower"


def test_wrong_arguments_are_named():
    with pytest.raises(TypeError, match="expected a Filter"):
        Filter({}).compare({"a": 1})
    with pytest.raises(ValueError, match="schema"):
        Filter({}).example(schema={"version": 1})


def test_past_the_budget_there_is_no_answer():
    holes, pigeons = list(range(11)), [f"p{number}" for number in range(12)]
    clauses = [f"{pigeon} in {holes}" for pigeon in pigeons]
    for first, second in combinations(pigeons, 2):
        clauses += [f"({first} != {hole} or {second} != {hole})" for hole in holes]
    with pytest.raises(OverBudgetError, match="budget"):
        Filter(" and ".join(clauses)).example()
