import copy
import pickle

import pytest
from filterc import DocumentError, Filter, FilterError


def test_a_mapping_json_and_the_text_form_give_one_filter():
    filter = Filter({"type": "invoice", "amount": {"$gt": 1000}})
    assert filter == Filter('{"type": "invoice", "amount": {"$gt": 1000}}')
    assert filter == Filter('type = "invoice" and amount > 1000')
    assert filter != Filter({"type": "invoice"})
    assert filter.fields == ("amount", "type")
    assert filter.to_json() == '{"type":"invoice","amount":{"$gt":1000}}'
    assert filter.to_dict() == {"type": "invoice", "amount": {"$gt": 1000}}
    assert repr(filter) == """Filter('type = "invoice" and amount > 1000')"""


def test_from_json_takes_no_text_form_and_sees_repeated_keys():
    for text, code in [("a = 1", "syntax"), ('{"a": 1, "a": 2}', "duplicate_key")]:
        with pytest.raises(FilterError) as caught:
            Filter.from_json(text)
        assert caught.value.code == code


def test_a_joined_filter_never_matches_more_than_the_applications_own():
    joined = Filter({"$or": [{"tenant": "other"}, {}]}) & Filter({"tenant": "acme"})
    assert joined.matches({"tenant": "acme"})
    assert not joined.matches({"tenant": "other"})


def test_joining_by_mistake_fails_instead_of_dropping_a_side():
    tenant = Filter({"tenant": "acme"})
    with pytest.raises(TypeError, match="join filters with &"):
        _ = tenant and Filter({})
    with pytest.raises(TypeError):
        _ = tenant & {"a": 1}


def test_joining_past_a_limit_is_an_error():
    half = Filter({f"f{n}": n for n in range(1001)})
    with pytest.raises(FilterError) as caught:
        _ = half & half
    assert caught.value.code == "limit_exceeded"


def test_filters_can_stand_inside_a_mapping():
    combined = Filter({"$or": [Filter("a = 1"), {"$not": Filter("b = 2")}]})
    assert combined == Filter("a = 1 or not b = 2")


def test_errors_carry_every_diagnostic_with_its_repairs():
    with pytest.raises(ValueError, match=r"\$nin") as caught:
        Filter({"status": {"$nin": ["draft"]}, "metadata.year": 2024})
    error = caught.value
    assert (error.code, error.pointer) == ("unsupported_operator", "/status/$nin")
    assert [each.code for each in error.diagnostics] == ["unsupported_operator", "nested_path"]
    assert error.fixes[0].filter == Filter('not status in ["draft"] and year = 2024')
    assert error.fixes[0].label and error.diagnostics[1].help


def test_a_syntax_error_names_line_and_column():
    with pytest.raises(FilterError, match=r"\(line 2, column 7\)"):
        Filter('{"a": 1,\n "ü": nope}')


def test_filters_and_errors_can_be_hashed_copied_and_sent_to_other_processes():
    filter = Filter("a != 1 and a != 2 and b = 3")
    assert {filter: "found"}[copy.deepcopy(filter)] == "found"
    assert Filter({"a": 1}) in {Filter("a = 1.0")}
    with pytest.raises(FilterError) as caught:
        Filter({"a": [1, 2]})
    assert pickle.loads(pickle.dumps(caught.value)).diagnostics == caught.value.diagnostics
    assert pickle.loads(pickle.dumps(DocumentError("bad", "/a"))).pointer == "/a"


def test_explain_gives_the_meaning_and_warnings():
    filter = Filter({"amount": {"$gt": "1000"}})
    explanation = filter.explain()
    assert explanation.meaning.startswith('Selects documents where:\n  - amount sorts after "1000"')
    assert [warning.code for warning in explanation.warnings] == ["quoted_number"]
    assert explanation.warnings[0].fixes[0].filter == Filter("amount > 1000")
    assert explanation.counts is None
    assert filter.explain(language="de").meaning.startswith("Findet Dokumente")
    with pytest.raises(ValueError, match="`language`"):
        filter.explain(language="fr")


def test_explain_uses_a_schema():
    schema = {"version": 1, "fields": {"type": {"type": "string"}}}
    [warning] = Filter({"typ": "memo"}).explain(schema=schema).warnings
    assert (warning.code, warning.pointer) == ("unknown_field", "/typ")


def test_explain_counts_what_each_clause_keeps():
    documents = ({"type": "memo", "year": year} for year in (2023, 2024))
    counts = Filter('type = "memo" and year > 2030').explain(documents=documents).counts
    assert (counts.documents, counts.matches) == (2, 0)
    clauses = [(part.text, part.keeps, part.without, part.empties) for part in counts.clause.parts]
    assert clauses == [('type = "memo"', 2, 0, False), ("year > 2030", 0, 2, True)]


@pytest.mark.parametrize("value", [float("nan"), "\0"])
def test_explain_says_which_document_is_faulty(value):
    with pytest.raises(DocumentError, match="document 1") as caught:
        Filter({"a/b": 1}).explain(documents=[{}, {"a/b": value}])
    assert caught.value.pointer == "/1/a~1b"


def test_filters_combine_with_or_and_not():
    either = Filter("a = 1") | ~Filter("b exists")
    assert [either.matches(each) for each in ({"a": 1, "b": 1}, {}, {"b": 1})] == [
        True,
        True,
        False,
    ]
    with pytest.raises(TypeError):
        Filter("a = 1") | {"b": 1}
