"""Other systems' filters. The core's tests have the dialects in detail."""

import re

import pytest
from filterc import Difference, Filter, FilterError, UntranslatableError, translate


def test_a_translation_says_where_it_differs():
    source = {"must": [{"key": "metadata.year", "range": {"gte": 2020, "lt": 2025}}]}
    translation = translate(source, "qdrant", metadata_key="metadata")
    assert translation.filter == Filter("year >= 2020 and year < 2025")
    assert translation.differences == (Difference(field="year", stored="list"),)
    assert translation.label == "read as Qdrant's filter (may differ where `year` is a list)"


@pytest.mark.parametrize("condition", [{"$regex": "plan"}, re.compile("plan"), None])
def test_what_has_no_counterpart_can_be_told_from_a_fault(condition):
    with pytest.raises(UntranslatableError) as raised:
        translate({"year": 2024, "title": condition}, "mongodb")
    assert raised.value.code == "untranslatable"
    assert raised.value.pointer.startswith("/title")


def test_a_fault_is_an_ordinary_error():
    with pytest.raises(FilterError) as raised:
        translate('{"year": {"$gtt": 2024}}', "langchain")
    assert not isinstance(raised.value, UntranslatableError)
    with pytest.raises(ValueError, match="use one of langchain, langchain-js, llama-index"):
        translate({}, "sql")
