"""Asks a scope about a framework's records, many at a time. The scope decides."""

import hashlib
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .. import Diagnostic, DocumentError, Filter, FilterError, Scope, ScopeError, ScopeWarning
from .._errors import call
from ._common import EVERYTHING

Always = Mapping[str, object] | Filter | Scope
Schema = Mapping[str, object] | None
Metadata = Mapping[str, Any]

NO_SCOPE = Scope.unrestricted()
_NOBODY = Scope(Filter("false"))


class Record(NamedTuple):
    id: Any
    metadata: Metadata | None
    """None if there is no telling whose it is. Then it belongs to no scope."""


class Guard:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def narrowed(self, inner: "Guard") -> "Guard":
        return Guard(self.scope.narrow(inner.scope))

    @property
    def digest(self) -> str:
        """Names the scope in keys."""
        return hashlib.sha256(self.scope.filter.to_json().encode()).hexdigest()[:32]

    def readable(self, metadata: Sequence[Metadata | None]) -> list[bool]:
        if self.scope.is_unrestricted:
            return [True] * len(metadata)
        try:
            return call(self.scope.filter._native.matches_each, metadata)
        except DocumentError:
            return [self.may_read(each) for each in metadata]

    def may_read(self, metadata: Metadata | None) -> bool:
        try:
            return self.scope.is_unrestricted if metadata is None else self.scope.may_read(metadata)
        except DocumentError:
            return False

    def may_change(self, stored: Metadata | None) -> bool:
        try:
            return self.scope.is_unrestricted if stored is None else self.scope.may_change(stored)
        except DocumentError:
            return False

    def passing(self, requested: Filter, metadata: Sequence[Metadata | None]) -> list[bool]:
        """The filter sees only what is inside the scope, so no other record can make it fail."""
        inside = self.readable(metadata)
        if requested == EVERYTHING:
            return inside
        if all(inside):
            return _matches_each(requested, metadata)
        answers = iter(_matches_each(requested, kept(metadata, inside)))
        return [ok and next(answers) for ok in inside]

    def check_hits(self, requested: Filter, hits: Sequence[Record]) -> list[bool]:
        """Which of an engine's hits may be returned. The others are reported."""
        passes = self.passing(requested, [hit.metadata for hit in hits])
        if failed := [str(hit.id) for hit, ok in zip(hits, passes, strict=True) if not ok]:
            fields = ", ".join(self.scope.restrict(requested).fields)
            message = (
                f"withheld {len(failed)} of the store's hits, such as the id {failed[0]!r}, whose "
                f"metadata fails the scope or the filter; check that it holds {fields} as declared"
            )
            warnings.warn(message, ScopeWarning, stacklevel=2)
        return passes

    def changeable(self, records: Sequence[Record], requested: Filter = EVERYTHING) -> list[Record]:
        """Those that a deletion or an update with this filter may touch."""
        passes = self.passing(requested, [record.metadata for record in records])
        return [each for each in kept(records, passes) if self.may_change(each.metadata)]

    def check_overwrite(self, records: Iterable[Record]) -> None:
        for record in records:
            if not self.may_change(record.metadata):
                refuse_id(record.id)

    def additions(self, metadata: Sequence[Metadata]) -> list[dict[str, Any]]:
        """For each document of a batch, the plain values that it lacks. Raises for any misfit."""
        found = []
        for position, each in enumerate(metadata):
            try:
                stamped = self.scope.stamp(each)
            except (ScopeError, DocumentError) as error:
                raise ScopeError(f"document {position}: {error}; nothing was written") from None
            found.append({name: stamped[name] for name in stamped if name not in each})
        return found

    def stamped(self, metadata: Sequence[Metadata]) -> list[dict[str, Any]]:
        pairs = zip(metadata, self.additions(metadata), strict=True)
        return [detached(given) | added for given, added in pairs]


def guard_of(always: Always, schema: Schema) -> Guard:
    return Guard(Scope(always, schema=schema))


def refuse_id(id: Any) -> None:
    """In the library's words."""
    _NOBODY.check_overwrite(id, {})


def refuse_overwritten(filter: Filter, overwritten: Collection[str], framework: str) -> None:
    for field in filter.fields:
        if field in overwritten:
            message = (
                f"{framework} overwrites the field `{field}`, so it cannot be filtered on; "
                "store your value under another name"
            )
            raise FilterError([Diagnostic("not_expressible", message, "")])


def refuse_empty(filter: Filter, instead: str) -> None:
    if filter == EVERYTHING:
        raise ValueError(f"an empty filter would delete everything; to do that, call {instead}")


def kept(items: Iterable[Any], answers: Iterable[bool]) -> list[Any]:
    return [item for item, ok in zip(items, answers, strict=True) if ok]


def detached(metadata: Metadata) -> dict[str, Any]:
    """A copy through which nothing that a filter sees in the original can be changed."""
    return {name: list(held) if isinstance(held, list) else held for name, held in metadata.items()}


def _matches_each(filter: Filter, metadata: Sequence[Metadata | None]) -> list[bool]:
    return call(filter._native.matches_each, [each or {} for each in metadata])
