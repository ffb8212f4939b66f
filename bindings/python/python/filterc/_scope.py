"""What one tenant may read and write."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any

from . import _native
from ._errors import call
from ._filter import Filter, unwrap, wrap


class Scope:
    """The documents of one tenant. It touches no store: you run its filter and look up records."""

    _native: _native.Scope
    _schemas: tuple[str, ...] = ()

    def __init__(
        self,
        always: Mapping[str, object] | Filter | Scope,
        *,
        schema: Mapping[str, object] | None = None,
    ) -> None:
        """Takes plain values, which may come from a request, or a `Filter` for operators.

        Documents that are written must obey `schema`. Raises `ScopeError` for anything that would
        leave the store open.
        """
        if isinstance(always, Scope):
            native = always._native
            self._schemas = always._schemas
        elif isinstance(always, Filter):
            native = call(_native.Scope.from_filter, always._native)
        else:
            native = call(_native.Scope.from_values, always)
        if schema is not None:
            text = schema_json(schema)
            native = call(native.with_schema, _read_schema(text))
            self._schemas += (text,)
        self._native = native

    @staticmethod
    def unrestricted(*, schema: Mapping[str, object] | None = None) -> Scope:
        """No scope: it reads and changes every document."""
        return Scope(_of(_native.Scope.unrestricted()), schema=schema)

    @property
    def is_unrestricted(self) -> bool:
        """Whether this is no scope."""
        return self._native.is_unrestricted()

    @cached_property
    def filter(self) -> Filter:
        """The filter of the documents that it may read."""
        return wrap(self._native.filter())

    @property
    def values(self) -> dict[str, Any]:
        """The plain values, which `stamp` adds."""
        values: dict[str, Any] = json.loads(self._native.values())
        return values

    @cached_property
    def fields(self) -> tuple[str, ...]:
        """The fields that the filter or a schema names, sorted. No other is ever read."""
        return tuple(self._native.fields())

    def narrow(self, other: Mapping[str, object] | Filter | Scope) -> Scope:
        """The scope that allows only what both allow."""
        inner = Scope(other)
        narrowed = _of(call(self._native.narrow, inner._native))
        narrowed._schemas = self._schemas + inner._schemas
        return narrowed

    def restrict(self, requested: Filter) -> Filter:
        """The filter to give an engine for a search. Nothing in `requested` can widen the scope."""
        return wrap(call(self._native.restrict, unwrap(requested)))

    def may_read(self, metadata: Mapping[str, object]) -> bool:
        """Whether a document may be shown. Ask it of each hit."""
        return self.filter.matches(metadata)

    def may_change(self, stored: Mapping[str, object]) -> bool:
        """Whether a stored record may be replaced, updated or deleted."""
        return call(self._native.may_change, stored)

    def check_overwrite(self, id: object, stored: Mapping[str, object]) -> None:
        """Raises `ScopeError` unless the record that has this id may be changed."""
        shown = str(id).encode(errors="replace").decode()
        call(self._native.check_overwrite, shown, stored)

    def stamp(self, metadata: Mapping[str, object]) -> dict[str, Any]:
        """A copy of the metadata to store, with the plain values that it lacked.

        Raises `ScopeError` if the scope may not write it.
        """
        stamped = json.loads(call(self._native.stamp, metadata))
        return {**metadata, **{name: stamped[name] for name in stamped if name not in metadata}}

    def __deepcopy__(self, memo: object) -> Scope:
        return self

    def __repr__(self) -> str:
        return "Scope.unrestricted()" if self.is_unrestricted else f"Scope({self.filter!r})"


def schema_json(schema: Mapping[str, object]) -> str:
    """Fast enough for each request, and the key under which a schema is read only once."""
    try:
        return json.dumps(schema, default=dict)
    except (TypeError, ValueError) as error:
        raise ValueError(f"`schema` is no JSON: {error}") from None


@lru_cache(maxsize=64)
def _read_schema(text: str) -> _native.ScopeSchema:
    return call(_native.ScopeSchema, text)


def _of(native: _native.Scope) -> Scope:
    scope = Scope.__new__(Scope)
    scope._native = native
    return scope
