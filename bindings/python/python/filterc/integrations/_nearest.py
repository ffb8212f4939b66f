"""The nearest records that pass, on an engine that may also return others."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Generic, NamedTuple

from .. import Filter, FilterError, Target
from ._common import T
from ._guard import Guard, Record, kept

NO_SCHEMA = {"version": 1, "fields": {}}
GROWTH = 4
# No search fetches more hits than this, unless its caller asks for more.
MOST_HITS = 4_096
# Records that are read, or ranked, at a time.
PAGE = 2_000


class Query(NamedTuple):
    native: Any
    is_exact: bool
    """If not, it is a superset."""


def narrowest(target: Target, filter: Filter) -> Query:
    try:
        return Query(target.compile(filter), is_exact=True)
    except FilterError:
        return Query(target.superset(filter), is_exact=False)


def in_pages(items: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(items)
    while page := list(islice(rest, PAGE)):
        yield page


def passing_ids(guard: Guard, requested: Filter, records: Iterable[Record]) -> Iterator[Any]:
    for page in in_pages(records):
        passes = guard.passing(requested, [record.metadata for record in page])
        yield from kept([record.id for record in page], passes)


class Nearest(Generic[T]):
    """`fetch` takes a limit and perhaps the ids to choose among. It gives the engine's answer for
    the superset, and its records in order. `scan` gives every record of the superset."""

    def __init__(
        self,
        guard: Guard,
        requested: Filter,
        fetch: Callable[[int, list[Any] | None], tuple[T, Sequence[Record]]],
        scan: Callable[[], Iterable[Record]],
    ) -> None:
        self.guard = guard
        self.requested = requested
        self.fetch = fetch
        self.scan = scan

    def find(self, count: int) -> tuple[T, list[int]]:
        """One of the engine's answers, and where in it the `count` nearest stand."""
        most = max(MOST_HITS, count)
        limit = min(GROWTH * count, most)
        while True:
            answer, records = self.fetch(limit, None)
            positions = self.passing(records)
            if len(positions) >= count or len(records) < limit:
                return answer, positions[:count]
            if limit == most:
                return self.among_all(count) or (answer, positions)
            expected = limit * count // max(len(positions), 1)
            limit = min(max(GROWTH * limit, 2 * expected), most)

    def among_all(self, count: int) -> tuple[T, list[int]] | None:
        """For a filter that few pass. The engine ranks each page of those with the best so far."""
        found = None
        best: list[Any] = []
        for ids in in_pages(passing_ids(self.guard, self.requested, self.scan())):
            answer, records = self.fetch(count, list(dict.fromkeys(best + ids)))
            positions = self.passing(records)
            best = [records[position].id for position in positions]
            found = (answer, positions)
        return found

    def passing(self, records: Sequence[Record]) -> list[int]:
        passes = self.guard.passing(self.requested, [record.metadata for record in records])
        return kept(range(len(records)), passes)
