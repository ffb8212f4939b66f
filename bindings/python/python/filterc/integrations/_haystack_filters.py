"""Tells Haystack's filters from ours."""

from collections.abc import Mapping
from typing import Any

from ._common import as_filter
from ._guard import Schema
from ._requests import Request, read_theirs


def is_haystacks(source: Any) -> bool:
    """A comparison would be valid in our language too, as a test on three fields."""
    if not isinstance(source, Mapping):
        return False
    is_comparison = {"field", "operator", "value"} <= source.keys()
    return is_comparison or isinstance(source.get("conditions"), list)


def read_filters(source: Any, schema: Schema = None) -> Request:
    if is_haystacks(source):
        return read_theirs(source, source, "haystack")
    return Request(as_filter(source, schema))
