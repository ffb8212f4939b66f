"""What `Filter.explain` gives."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

from ._errors import Diagnostic, read_diagnostic


@dataclass(frozen=True)
class Clause:
    """A part of a filter, with how many documents it `keeps` and how many match `without` it."""

    text: str
    keeps: int
    without: int | None
    empties: bool
    parts: tuple[Clause, ...]


@dataclass(frozen=True)
class Counts:
    """How many documents were read and how many match, in all and per clause."""

    documents: int
    matches: int
    clause: Clause


@dataclass(frozen=True)
class Explanation:
    """A filter's meaning in words, what is suspicious in it and, given documents, its counts."""

    meaning: str
    warnings: tuple[Diagnostic, ...]
    counts: Counts | None


def read_explanation(text: str) -> Explanation:
    report = json.loads(text)
    counts = report["counts"]
    if counts is not None:
        counts = Counts(counts["documents"], counts["matches"], _read_clause(counts["clause"]))
    return Explanation(report["meaning"], tuple(map(read_diagnostic, report["warnings"])), counts)


def _read_clause(report: dict[str, Any]) -> Clause:
    parts = tuple(map(_read_clause, report["parts"]))
    return Clause(report["text"], report["keeps"], report["without"], report["empties"], parts)
