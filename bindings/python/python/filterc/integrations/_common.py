"""What the wrappers share."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn

from .. import Filter, FilterError

Source = Filter | Mapping[str, object] | str | None
EVERYTHING = Filter({})

# pgvector's indexes stop after a few candidates, and the filter is applied to those. This makes
# them go on until there are enough hits, for the transaction. It runs once, before the scan.
WHOLE_INDEX_SCAN = (
    "(SELECT CASE WHEN current_setting('hnsw.iterative_scan', true) = 'off' THEN "
    "set_config('hnsw.iterative_scan', 'strict_order', true) "
    "|| set_config('hnsw.max_scan_tuples', '2147483647', true) "
    "|| set_config('hnsw.scan_mem_multiplier', '1000', true) ELSE '' END "
    "|| CASE WHEN current_setting('ivfflat.iterative_scan', true) = 'off' THEN "
    "set_config('ivfflat.iterative_scan', 'relaxed_order', true) ELSE '' END) IS NOT NULL"
)


def as_filter(source: Source) -> Filter:
    """A mapping, JSON or the text form. None is no filter."""
    if source is None:
        return EVERYTHING
    if not isinstance(source, Filter | Mapping | str):
        raise TypeError(f"expected a filter in filterc's language, not {type(source).__name__}")
    filter = source if isinstance(source, Filter) else Filter(source)
    # Haystack's own condition is valid, as a test on three fields.
    if {"field", "operator", "value"}.issubset(filter.fields):
        for warning in filter.explain().warnings:
            if warning.code == "foreign_syntax":
                raise FilterError([warning])
    return filter


class Scope:
    """The filter that binds every read."""

    def __init__(self, always: Source) -> None:
        self.always = as_filter(always)
        self.is_bound = always is not None

    def within(self, requested: Source) -> Filter:
        return self.always if requested is None else self.always & as_filter(requested)

    def refuse_if_bound(self, method: str) -> None:
        if self.is_bound:
            refuse(method)


def refuse(method: str) -> NoReturn:
    raise NotImplementedError(f"`{method}` cannot be filtered; call it on the store itself")


def passing(filter: Filter, metadata: Iterable[Mapping[str, Any] | None]) -> list[bool]:
    """Whether each passes, in one call of the library."""
    fields = filter.fields
    picked = [
        {name: each[name] for name in fields if name in each} if each else {} for each in metadata
    ]
    try:
        return filter._native.matches_each(json.dumps(picked, allow_nan=False))
    except Exception:
        # This names the value that is no JSON.
        return [filter.matches(each) for each in picked]


def kind_of(store: object, known: Mapping[str, str]) -> tuple[str, type]:
    """The name and the class under which the store is known. `known` has each name's package."""
    for base in type(store).__mro__:
        if known.get(base.__name__) == base.__module__.partition(".")[0]:
            return base.__name__, base
    raise TypeError(f"filterc cannot wrap {full_name(store)}; it knows {', '.join(known)}")


def full_name(store: object) -> str:
    return f"{type(store).__module__}.{type(store).__qualname__}"


def require(store: object, *names: str) -> None:
    """For the private parts that a wrapper relies on."""
    for name in names:
        if not hasattr(store, name):
            raise TypeError(
                f"filterc cannot wrap this version of {full_name(store)}: it has no {name}"
            )


def intercept(store: object, method: str, marker: type, answer: Callable[[Any], Any]) -> None:
    """Has the store's method answer for instances of `marker`. Other calls stay as they were."""
    require(store, method)
    if method not in vars(store):
        own = getattr(store, method)
        vars(store)[method] = lambda given: (
            answer(given) if isinstance(given, marker) else own(given)
        )
