"""Another system's filter in our language."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from . import _native
from ._errors import FilterError, UntranslatableError, call
from ._filter import Filter

Dialect = Literal["langchain", "langchain-js", "llama-index", "haystack", "qdrant", "mongodb"]


@dataclass(frozen=True)
class Difference:
    """The source and its translation may disagree where `field` holds what `stored` says."""

    field: str
    stored: str


@dataclass(frozen=True)
class Translation:
    """A whole filter. It agrees with its source on documents to which no difference applies.

    `label` says the same in words.
    """

    filter: Filter
    label: str
    differences: tuple[Difference, ...]


def translate(
    source: Mapping[str, object] | str, dialect: Dialect, *, metadata_key: str | None = None
) -> Translation:
    """Translates all of a filter, given as a mapping or as JSON text, or none of it.

    With `metadata_key="metadata"`, the path `metadata.year` is the field `year`. Raises
    `UntranslatableError` if a part has no exact counterpart, and `FilterError` if it is faulty.
    """
    text = call(_native.filter_json, source) if isinstance(source, str) else _source_json(source)
    report = json.loads(call(_native.translate, text, dialect, metadata_key))
    differences = tuple(Difference(**each) for each in report["differences"])
    return Translation(Filter.from_json(report["filter"]), report["label"], differences)


def _source_json(source: Mapping[str, object]) -> str:
    try:
        return call(_native.filter_json, source)
    except FilterError as error:
        # The other system may well take what JSON lacks, such as a compiled pattern.
        raise UntranslatableError([replace(error.diagnostics[0], code="untranslatable")]) from None
