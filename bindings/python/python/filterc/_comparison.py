"""What `Filter.compare` gives."""

import json
from dataclasses import dataclass
from typing import Any, Literal

Relation = Literal["equal", "narrower", "wider", "disjoint", "overlapping", "unknown"]


@dataclass(frozen=True)
class Comparison:
    """How a first filter relates to a second, with the documents that show it.

    A document is None if there is none, or if the relation is `unknown`. `{}` is a document, so
    test with `is None`. If a schema said that the `list_fields` are no lists, the relation would
    be another.
    """

    relation: Relation
    only_first: dict[str, Any] | None
    only_second: dict[str, Any] | None
    both: dict[str, Any] | None
    list_fields: tuple[str, ...]


def read_comparison(text: str) -> Comparison:
    report = json.loads(text)
    return Comparison(**{**report, "list_fields": tuple(report["list_fields"])})
