"""The conformance suite on two functions of yours, for pytest or any other runner."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from . import _native

Load = Callable[[list[dict[str, Any]]], object]
LoadDirty = Callable[[list[dict[str, Any]], dict[str, Any], list[int]], object]
Match = Callable[[str], Iterable[int]]


@dataclass(frozen=True)
class Report:
    """`results` has an entry for each case, as `filterc conformance --json` prints it."""

    passed: bool
    text: str
    results: list[dict[str, Any]] = field(repr=False)


def run(
    load: Load,
    match: Match,
    *,
    level: Literal["required", "all"] = "all",
    known_failures: Iterable[str] | str = (),
    may_refuse: bool = False,
    random: int = 0,
    seed: int = 1,
    name: str = "backend",
    load_dirty: LoadDirty | None = None,
    blind_spots: str = "",
) -> Report:
    """Runs the cases, and then `random` generated filters.

    `load(documents)` replaces all documents. `match(filter)` gets JSON text, which may be invalid,
    and gives the positions of the matching documents. An exception is a refusal, with its attribute
    `code` if it has one.

    `known_failures` are case ids, rules or patterns such as `dates/*`, or the text of a file of
    them. One that passes fails the run. `may_refuse` allows the code `not_expressible`.

    `load_dirty(documents, schema, unencoded)` adds the dirty run. Some documents break the schema,
    and those at the positions `unencoded` are to be stored without derived data.
    """
    if level not in ("required", "all"):
        raise ValueError(f"`level`: expected `required` or `all`, not {level!r}")

    def answer(request: str, text: str) -> tuple[list[int], tuple[str, str] | None]:
        try:
            if request == "match":
                return sorted(match(text)), None
            if request == "load_dirty" and load_dirty:
                load_dirty(*json.loads(text))
            else:
                load(json.loads(text))
            return [], None
        except Exception as error:
            code = getattr(error, "code", None)
            return [], (code if isinstance(code, str) else type(error).__name__, str(error))

    known = known_failures if isinstance(known_failures, str) else "\n".join(known_failures)
    only_required = level == "required"
    text, details = _native.run_suite(
        name,
        answer,
        only_required,
        known,
        may_refuse,
        (random, seed),
        blind_spots if load_dirty else None,
    )
    (backend,) = json.loads(details)["backends"]
    return Report(backend["passed"], text, backend["results"])


def check(load: Load, match: Match, **options: Any) -> Report:
    """The same as `run`, but raises `AssertionError` with the failures."""
    __tracebackhide__ = True
    report = run(load, match, **options)
    if not report.passed:
        raise AssertionError(report.text)
    return report
