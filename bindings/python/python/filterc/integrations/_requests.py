"""Reads the filter of a search: ours, or the framework's own."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from .. import Diagnostic, Dialect, Filter, FilterError, UntranslatableError, translate
from ._common import EVERYTHING, as_filter
from ._guard import Schema


class Own(NamedTuple):
    """A filter without an exact counterpart. The store runs it as it is, beside the scope."""

    source: Any
    refusal: FilterError
    """For where only a filter of ours will do."""


class Request(NamedTuple):
    filter: Filter
    own: Own | None = None

    @property
    def own_source(self) -> Any:
        return None if self.own is None else self.own.source

    def translated(self) -> Filter:
        if self.own is not None:
            raise self.own.refusal
        return self.filter


def left_to_the_store(source: Any, refusal: FilterError) -> Request:
    return Request(EVERYTHING, Own(source, refusal))


def untranslatable(message: str) -> FilterError:
    return UntranslatableError([Diagnostic("untranslatable", message, "")])


def read_theirs(
    source: Any, as_json: Mapping[str, object], dialect: Dialect, metadata_key: str | None = None
) -> Request:
    """For what can only be the framework's filter. The store reports its faults itself."""
    try:
        return Request(translate(as_json, dialect, metadata_key=metadata_key).filter)
    except FilterError as refusal:
        return left_to_the_store(source, refusal)


def read_either(source: Any, schema: Schema, *dialects: Dialect) -> Request:
    """For a mapping that may be in our language or in one like it. Ours comes first."""
    if not isinstance(source, Mapping):
        return Request(as_filter(source, schema))
    try:
        ours = Filter(source, schema=schema)
    except FilterError as refusal:
        for dialect in dialects:
            try:
                return Request(translate(source, dialect).filter)
            except UntranslatableError:
                continue
            except FilterError:
                raise refusal from None
        return left_to_the_store(source, refusal)
    return Request(as_filter(ours))
