"""The exceptions, and how the native module's reports become them."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from . import _native

if TYPE_CHECKING:
    from ._filter import Filter

T = TypeVar("T")
# Of a repair in an error's text, which ends up in logs and prompts.
_SHOWN_CHARS = 2000


@dataclass(frozen=True)
class Fix:
    """A whole, valid filter offered in place of a faulty one. Nothing applies it for you."""

    filter: Filter
    label: str


@dataclass(frozen=True)
class Diagnostic:
    """One error or warning. `code` is stable, and `pointer` is a JSON Pointer into the filter."""

    code: str
    message: str
    pointer: str
    help: str | None = None
    fixes: tuple[Fix, ...] = ()

    def __str__(self) -> str:
        """The message, the help and each repair, on lines of their own."""
        lines = [self.message]
        if self.help is not None:
            lines.append(f"help: {self.help}")
        for fix in self.fixes:
            repaired = fix.filter.to_json()
            shown = repaired if len(repaired) <= _SHOWN_CHARS else "too long to show"
            lines.append(f"repair, {fix.label}: {shown}")
        return "\n".join(lines)


class FilterWarning(UserWarning):
    """The filter is valid, but probably does not mean what was intended."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


class FilterError(ValueError):
    """The filter is invalid, or the target cannot express it.

    `code`, `pointer`, `help` and `fixes` are those of the first of its `diagnostics`. Its text
    has all of them with their help and repairs, so an agent needs nothing else.
    """

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = tuple(diagnostics)
        first = diagnostics[0]
        self.code = first.code
        self.pointer = first.pointer
        self.help = first.help
        self.fixes = first.fixes

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class UntranslatableError(FilterError):
    """A part of another system's filter has no exact counterpart. That system can still run it."""


class DocumentError(ValueError):
    """The document cannot be stored. `pointer` is a JSON Pointer to the fault."""

    def __init__(self, message: str, pointer: str) -> None:
        super().__init__(message, pointer)
        self.pointer = pointer

    def __str__(self) -> str:
        return str(self.args[0])


class OverBudgetError(RuntimeError):
    """The question about filters needs more work than is allowed, and has no answer."""


class ScopeError(ValueError):
    """A scope cannot be made, or refuses a write."""


class ScopeWarning(UserWarning):
    """A store returned a record that fails the scope or the filter. It was withheld."""


def read_diagnostic(report: dict[str, Any]) -> Diagnostic:
    from ._filter import Filter  # Filters raise errors, and errors offer filters.

    fixes = tuple(Fix(Filter.from_json(fix["filter"]), fix["label"]) for fix in report["fixes"])
    return Diagnostic(report["code"], report["message"], report["pointer"], report["help"], fixes)


def call(native_function: Callable[..., T], *arguments: object) -> T:
    try:
        return native_function(*arguments)
    except _native.Failure as failure:
        error = error_of(failure)
    raise error


def options_json(**options: object) -> str:
    return call(_native.options_json, options)


def error_of(failure: _native.Failure) -> Exception:
    report = json.loads(failure.args[0])
    if report["kind"] == "filter":
        diagnostics = [read_diagnostic(each) for each in report["diagnostics"]]
        if diagnostics[0].code == "untranslatable":
            return UntranslatableError(diagnostics)
        return FilterError(diagnostics)
    if report["kind"] == "document":
        return DocumentError(report["message"], report["pointer"])
    if report["kind"] == "budget":
        return OverBudgetError(report["message"])
    if report["kind"] == "scope":
        return ScopeError(report["message"])
    return ValueError(report["message"])
