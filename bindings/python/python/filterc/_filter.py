"""The validated filter."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Literal, NoReturn

from . import _native
from ._comparison import Comparison, read_comparison
from ._errors import call
from ._explanation import Explanation, read_explanation
from ._json import document_json, filter_json, filter_text, options_json


class Filter:
    """A valid, immutable filter. Combine with `&`, `|` and `~`. `str` gives the text form."""

    def __init__(self, source: Mapping[str, object] | str) -> None:
        """Reads a mapping, which may hold other filters, or a string of JSON or the text form.

        Raises `FilterError`.
        """
        if isinstance(source, str):
            self._native = call(_native.Filter.parse, filter_text(source))
        else:
            self._native = call(_native.Filter.from_json, filter_json(source, _json_if_filter))

    @staticmethod
    def from_json(text: str) -> Filter:
        """Reads JSON only. Prefer it to `json.loads`, which hides a key that stands twice."""
        return wrap(call(_native.Filter.from_json, filter_text(text)))

    @cached_property
    def fields(self) -> tuple[str, ...]:
        """The fields that the filter tests, sorted."""
        return tuple(self._native.fields())

    def matches(self, document: Mapping[str, object]) -> bool:
        """Whether the document passes. Only the filter's `fields` are read."""
        if isinstance(document, Mapping):
            document = {field: document[field] for field in self.fields if field in document}
        return call(self._native.matches, document_json(document))

    def explain(
        self,
        *,
        documents: Iterable[Mapping[str, object]] | None = None,
        schema: Mapping[str, object] | None = None,
        columns: Mapping[str, object] | None = None,
        language: Literal["en", "de"] = "en",
    ) -> Explanation:
        """Says what the filter means and what is suspicious in it.

        Warnings draw on the documents or, without those, on the schema and the columns. They quote
        the documents, so pass only ones that the reader may see.
        """
        texts = None
        if documents is not None:
            texts = [document_json(document, index) for index, document in enumerate(documents)]
        options = options_json(schema=schema, columns=columns, language=language)
        return read_explanation(call(self._native.explain, options, texts))

    def example(
        self,
        *,
        schema: Mapping[str, object] | None = None,
        columns: Mapping[str, object] | None = None,
    ) -> dict[str, Any] | None:
        """A small document that matches, which may be `{}`. None proves that there is none.

        With a schema or columns, only documents that fit are considered. Raises `OverBudgetError`.
        """
        options = options_json(schema=schema, columns=columns)
        document: dict[str, Any] | None = json.loads(call(self._native.example, options))
        return document

    def implies(
        self,
        other: Filter,
        *,
        schema: Mapping[str, object] | None = None,
        columns: Mapping[str, object] | None = None,
    ) -> bool:
        """Whether every document that matches this filter matches `other`.

        Raises `OverBudgetError`.
        """
        options = options_json(schema=schema, columns=columns)
        return call(self._native.implies, unwrap(other), options)

    def compare(
        self,
        other: Filter,
        *,
        schema: Mapping[str, object] | None = None,
        columns: Mapping[str, object] | None = None,
    ) -> Comparison:
        """How this filter relates to `other`, with the documents that tell them apart."""
        options = options_json(schema=schema, columns=columns)
        return read_comparison(call(self._native.compare, unwrap(other), options))

    def to_json(self) -> str:
        """The JSON form as text."""
        return self._native.json()

    def to_dict(self) -> dict[str, Any]:
        """The JSON form as a new dictionary."""
        result: dict[str, Any] = json.loads(self.to_json())
        return result

    def __and__(self, other: Filter) -> Filter:
        if not isinstance(other, Filter):
            return NotImplemented
        return wrap(call(self._native.join, other._native))

    def __or__(self, other: Filter) -> Filter:
        if not isinstance(other, Filter):
            return NotImplemented
        return Filter({"$or": [self, other]})

    def __invert__(self) -> Filter:
        return Filter({"$not": self})

    def __bool__(self) -> NoReturn:
        # Otherwise `tenant and requested` would quietly be `requested` alone.
        raise TypeError("a Filter has no truth value: join filters with &, or test `is not None`")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Filter):
            return NotImplemented
        return self._native.equals(other._native)

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[type[Filter], tuple[str]]:
        return Filter, (self._native.source(),)

    def __str__(self) -> str:
        return self._native.text()

    def __repr__(self) -> str:
        return f"Filter({str(self)!r})"


def unwrap(filter: Filter) -> _native.Filter:
    if not isinstance(filter, Filter):
        raise TypeError(f"expected a Filter, not {type(filter).__name__}: wrap it in Filter()")
    return filter._native


def wrap(native: _native.Filter) -> Filter:
    filter = Filter.__new__(Filter)
    filter._native = native
    return filter


def _json_if_filter(value: object) -> str | None:
    return value.to_json() if isinstance(value, Filter) else None
