"""Writes Python values as JSON that means the same, or says where that cannot be done.

`json.dumps` would write NaN, turn the key 1 into "1", and name no place when it fails.
"""

import datetime
import json
import math
import re
from collections.abc import Callable, Container, Mapping
from typing import NoReturn

from . import _native
from ._errors import Diagnostic, DocumentError, FilterError, ScopeError
from ._host_values import in_utc, plain

_SURROGATE = re.compile("[\ud800-\udfff]")
_quote = json.JSONEncoder(ensure_ascii=False).encode

Embed = Callable[[object], str | None]


def filter_json(
    value: object, embed: Embed | None = None, instants: list[str] | None = None
) -> str:
    """`embed` gives the JSON of a value that is a filter already.

    With `instants`, a `datetime` is written in UTC, and its pointer is added to that list.
    """
    writer = _Writer("the filter", _native.FILTER_DEPTH, _native.FILTER_BYTES, embed, instants)
    try:
        return writer.write(value)
    except _Unfit as unfit:
        raise FilterError([unfit.diagnostic]) from None


def filter_text(text: str) -> str:
    if found := _SURROGATE.search(text):
        message = f"the filter has a lone surrogate at index {found.start()}"
        raise FilterError([Diagnostic("syntax", message, "")])
    return text


def document_json(value: object, index: int | None = None) -> str:
    """`index` says which of several documents this is."""
    subject, prefix = ("the document", "") if index is None else (f"document {index}", f"/{index}")
    try:
        return _Writer(subject, _native.DOCUMENT_DEPTH).write(value)
    except _Unfit as unfit:
        raise DocumentError(unfit.diagnostic.message, prefix + unfit.diagnostic.pointer) from None


def scope_json(value: object) -> str:
    try:
        return _Writer("the scope", _native.FILTER_DEPTH, _native.FILTER_BYTES).write(value)
    except _Unfit as unfit:
        advice = "write strings, numbers or booleans, or pass one Filter"
        raise ScopeError(f"{unfit.diagnostic.message}; {advice}") from None


def surveyed_json(document: object, index: int, named: Container[str] = ()) -> str:
    """Like `document_json`, but only the `named` fields must have values that can be stored.

    Any other that does not is written as `{}`: present, and without a value.
    """
    if not isinstance(document, Mapping):
        return document_json(document, index)
    entries = []
    for key, value in document.items():
        if key in named:
            entries.append(document_json({key: value}, index)[1:-1])
        elif entry := _storable_entry(key, value) or _storable_entry(key, {}):
            entries.append(entry)
    return "{" + ",".join(entries) + "}"


def _storable_entry(key: object, value: object) -> str | None:
    try:
        text = _Writer("the document", _native.DOCUMENT_DEPTH).write({key: value})
    except _Unfit:
        return None
    has_nul = "\\u0000" in text.replace("\\\\", "")
    return None if has_nul else text[1:-1]


def options_json(**options: object) -> str:
    try:
        return _Writer("an option", _native.FILTER_DEPTH).write(options)
    except _Unfit as unfit:
        raise ValueError(unfit.diagnostic.message) from None


class _Unfit(Exception):
    def __init__(self, diagnostic: Diagnostic) -> None:
        self.diagnostic = diagnostic


class _Writer:
    def __init__(
        self,
        subject: str,
        max_depth: int,
        max_size: float = math.inf,
        embed: Embed | None = None,
        instants: list[str] | None = None,
    ) -> None:
        self.subject = subject
        self.max_depth = max_depth
        self.max_size = max_size
        self.embed = embed
        self.instants = instants
        self.size = 0
        self.path: list[str | int] = []
        self.open_ids: set[int] = set()

    def write(self, value: object) -> str:
        if isinstance(value, str):
            return self.counted(self.string(value))
        if value is None:
            return self.counted("null")
        if isinstance(value, bool):
            return self.counted("true" if value else "false")
        if isinstance(value, (int, float)):
            return self.counted(self.number(value))
        if isinstance(value, (list, tuple, Mapping)):
            return self.container(value)
        if self.embed and (embedded := self.embed(value)):
            return self.counted(embedded)
        if type(stood_for := plain(value)) is not type(value):
            return self.write(stood_for)
        if isinstance(value, datetime.datetime) and self.instants is not None:
            self.instants.append(self.pointer())
            return self.counted(self.instant(value))
        advice = "which JSON does not have"
        if isinstance(value, (datetime.datetime, datetime.time)):
            advice = "but dates are strings: use isoformat(), in the format that you store"
        self.refuse(f"a value of type {type(value).__name__}", advice)

    def instant(self, moment: datetime.datetime) -> str:
        try:
            text = in_utc(moment).isoformat(timespec="microseconds")
        except (OverflowError, ValueError):
            self.refuse("a time", "which UTC does not have", "invalid_operand")
        return _quote(text)

    def string(self, text: str) -> str:
        if _SURROGATE.search(text):
            self.refuse("a lone surrogate", "which is not Unicode text")
        return _quote(text)

    def number(self, number: int | float) -> str:
        try:
            is_finite = math.isfinite(number)
        except OverflowError:
            self.refuse("an integer", "which is too large for 64 bits", "invalid_operand")
        # Subclasses such as IntEnum and numpy.float64 print their own names.
        text = int.__repr__(number) if isinstance(number, int) else float.__repr__(number)
        if not is_finite:
            self.refuse(text, "which JSON does not have")
        return text

    def container(self, value: list[object] | tuple[object, ...] | Mapping[object, object]) -> str:
        if id(value) in self.open_ids:
            self.refuse("a cycle", "where a value holds itself")
        if len(self.path) == self.max_depth:
            self.refuse("nesting", f"which is more than {self.max_depth} deep", "limit_exceeded")
        self.open_ids.add(id(value))
        parts = []
        if isinstance(value, Mapping):
            brackets = "{}"
            for key, item in value.items():
                if not isinstance(key, str):
                    self.refuse(f"a key of type {type(key).__name__}", "but keys are strings")
                parts.append(f"{self.counted(self.string(key))}:{self.inside(key, item)}")
        else:
            brackets = "[]"
            for index, item in enumerate(value):
                parts.append(self.inside(index, item))
        self.open_ids.remove(id(value))
        return ",".join(parts).join(self.counted(brackets))

    def inside(self, step: str | int, item: object) -> str:
        self.path.append(step)
        text = self.write(item)
        self.path.pop()
        return text

    def counted(self, text: str) -> str:
        """A few lists that share their items can stand for more text than memory holds."""
        self.size += len(text)
        if self.size > self.max_size:
            self.refuse(
                f"more than {self.max_size:,} bytes", "which is the limit", "limit_exceeded"
            )
        return text

    def pointer(self) -> str:
        steps = (step if isinstance(step, str) else str(step) for step in self.path)
        return "".join("/" + step.replace("~", "~0").replace("/", "~1") for step in steps)

    def refuse(self, found: str, reason: str, code: str = "syntax") -> NoReturn:
        pointer = self.pointer()
        message = f"{self.subject} has {found} at {pointer or 'the top level'}, {reason}"
        raise _Unfit(Diagnostic(code, message, pointer))
