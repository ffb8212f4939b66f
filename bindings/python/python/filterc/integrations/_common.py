"""What the wrappers share."""

import asyncio
from collections.abc import Callable, Collection, Coroutine, Iterable, Mapping
from typing import Any, NoReturn, TypeVar

from .. import Filter, FilterError

T = TypeVar("T")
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

# PostgreSQL's codes for a transaction that lost to another one, and can simply be run again.
CONFLICT_STATES = ("40001", "40P01")
CONFLICT_ATTEMPTS = 100


def as_filter(source: Source, schema: Mapping[str, object] | None = None) -> Filter:
    """A mapping, JSON or the text form. None is no filter. `schema` says how to write a time."""
    if source is None:
        return EVERYTHING
    if not isinstance(source, Filter | Mapping | str):
        raise TypeError(f"expected a filter in filterc's language, not {type(source).__name__}")
    filter = source if isinstance(source, Filter) else Filter(source, schema=schema)
    # Haystack's own condition is valid, as a test on three fields.
    if {"field", "operator", "value"}.issubset(filter.fields):
        for warning in filter.explain().warnings:
            if warning.code == "foreign_syntax":
                raise FilterError([warning])
    return filter


def refuse(method: str) -> NoReturn:
    raise NotImplementedError(f"`{method}` cannot be filtered; call it on the store itself")


def refuse_keywords(method: str, given: Iterable[str], known: Collection[str] = ()) -> None:
    """A store may ignore a keyword, or let it replace the filter."""
    if unknown := sorted(name for name in given if name not in known):
        advice = f"; it knows {', '.join(sorted(known))}" if known else ""
        raise TypeError(f"{method} takes no {', '.join(unknown)} here{advice}")


def id_list(ids: Iterable[Any]) -> list[Any]:
    if isinstance(ids, str | bytes):
        raise TypeError(f"expected a list of ids, not the single id {ids!r}")
    return list(ids)


def in_thread(method: Callable[..., T]) -> Callable[..., Coroutine[Any, Any, T]]:
    """The async twin of a method, for stores whose checks have no async form."""

    async def twin(*args: Any, **kwargs: Any) -> T:
        return await asyncio.to_thread(method, *args, **kwargs)

    return twin


def kind_of(store: type, known: Mapping[str, str]) -> tuple[str, type]:
    """The name and the class under which the store is known. `known` has each name's package."""
    for base in store.__mro__:
        if known.get(base.__name__) == base.__module__.partition(".")[0]:
            return base.__name__, base
    raise TypeError(f"filterc cannot wrap {full_name(store)}; it knows {', '.join(known)}")


def full_name(store: type) -> str:
    return f"{store.__module__}.{store.__qualname__}"


def require(store: object, *names: str) -> None:
    """For the private parts that a wrapper relies on."""
    for name in names:
        if not hasattr(store, name):
            raise TypeError(
                f"filterc cannot wrap this version of {full_name(type(store))}: it has no {name}"
            )


def intercept(store: object, method: str, marker: type, answer: Callable[[Any], Any]) -> None:
    """Has the store's method answer for instances of `marker`. Other calls stay as they were."""
    require(store, method)
    if method not in vars(store):
        own = getattr(store, method)
        vars(store)[method] = lambda given: (
            answer(given) if isinstance(given, marker) else own(given)
        )
