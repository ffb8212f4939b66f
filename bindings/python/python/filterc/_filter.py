"""The validated filter."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, NoReturn, TypeVar

from . import _native
from ._comparison import Comparison, read_comparison
from ._errors import Diagnostic, call, error_of, options_json, read_diagnostic
from ._explanation import Explanation, read_explanation
from ._host_values import clock_micros

D = TypeVar("D", bound=Mapping[str, object])


class Filter:
    """A valid, immutable filter. Combine with `&`, `|` and `~`. `str` gives the text form."""

    def __init__(
        self,
        source: Mapping[str, object] | str,
        *,
        schema: Mapping[str, object] | None = None,
        columns: Mapping[str, object] | None = None,
    ) -> None:
        """Reads a mapping, which may hold other filters, or a string of JSON or the text form.

        The schema and the columns only give the format in which a `datetime` is written; `check`
        holds a filter against them. Raises `FilterError`.
        """
        if isinstance(source, str):
            self._native = call(_native.Filter.parse, source)
            return
        native, instants = call(_native.Filter.from_object, source)
        if instants:
            options = options_json(schema=schema, columns=columns)
            native = call(native.with_instants, instants, options)
        self._native = native

    @staticmethod
    def from_json(text: str) -> Filter:
        """Reads JSON only. Prefer it to `json.loads`, which hides a key that stands twice."""
        return wrap(call(_native.Filter.from_json, text))

    @cached_property
    def fields(self) -> tuple[str, ...]:
        """The fields that the filter tests, sorted."""
        return tuple(self._native.fields())

    def matches(self, document: Mapping[str, object]) -> bool:
        """Whether the document passes. Only the filter's `fields` are read."""
        # Without `call`, which would take as long as the test.
        try:
            return self._native.matches(document)
        except _native.Failure as failure:
            raise error_of(failure) from None

    def select(self, documents: Iterable[D]) -> list[D]:
        """The documents that pass, in their order."""
        selected: list[D] = call(self._native.select, documents)
        return selected

    def explain(
        self,
        *,
        documents: Iterable[Mapping[str, object]] | None = None,
        schema: Mapping[str, object] | None = None,
        columns: Mapping[str, object] | None = None,
        language: Literal["en", "de"] = "en",
        now: datetime | None = None,
    ) -> Explanation:
        """Says what the filter means and what is suspicious in it.

        Warnings draw on the documents or, without those, on the schema and the columns. They quote
        the documents, so pass only ones that the reader may see.
        """
        options = options_json(schema=schema, columns=columns, language=language)
        return read_explanation(call(self._native.explain, options, documents, clock_micros(now)))

    def warnings(
        self,
        *,
        schema: Mapping[str, object] | None = None,
        columns: Mapping[str, object] | None = None,
        now: datetime | None = None,
    ) -> tuple[Diagnostic, ...]:
        """What is suspicious in the filter, with repairs. Ordinary filters get none.

        A date such as `last week` is repaired from `now`, which by default is the present.
        """
        options = options_json(schema=schema, columns=columns)
        reports = json.loads(call(self._native.warnings, options, clock_micros(now)))
        return tuple(map(read_diagnostic, reports))

    def check(
        self,
        *,
        schema: Mapping[str, object] | None = None,
        columns: Mapping[str, object] | None = None,
        now: datetime | None = None,
    ) -> None:
        """Raises `FilterError` if the filter does not fit the schema and the columns.

        That is for an unknown field, an operand of the wrong type, and a bound that is no date on
        a field of dates. Without a schema or columns, every filter passes.
        """
        call(self._native.check, options_json(schema=schema, columns=columns), clock_micros(now))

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
