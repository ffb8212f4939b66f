"""The Python package beside hand-written Python.

python_package.py FOLDER_OF_BINARIES DOCUMENTS
"""

import json
import math
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from filterc import Filter, Index, Postgres, Scope, Sqlite, infer_schema, translate

Document = dict[str, Any]
Work = Callable[[], object]

MARCH, APRIL, NOW = "2024-03-01T00:00:00Z", "2024-04-01T00:00:00Z", "2026-10-23T00:00:00Z"
SOURCES = {f"docs/{2 * n}.pdf" for n in range(10_000)}
FRESH = {
    "okf_status": {"$ne": "draft"},
    "$or": [{"okf_stale_after": {"$exists": False}}, {"okf_stale_after": {"$gt": NOW}}],
}
CASES: dict[str, tuple[Document, Callable[[Document], bool]]] = {
    "equality": ({"team": "team-7"}, lambda d: d.get("team") == "team-7"),
    "`$in` on tags": (
        {"tags": {"$in": ["tag-7", "tag-21"]}},
        lambda d: "tag-7" in (tags := d.get("tags", ())) or "tag-21" in tags,
    ),
    "date range": (
        {"date": {"$gte": MARCH, "$lt": APRIL}},
        lambda d: MARCH <= d.get("date", "") < APRIL,
    ),
    "OKF freshness": (
        FRESH,
        lambda d: d.get("okf_status") != "draft" and d.get("okf_stale_after", "9") > NOW,
    ),
    "`$in` of 10,000": ({"source": {"$in": sorted(SOURCES)}}, lambda d: d.get("source") in SOURCES),
}


def best_seconds(*contenders: Work, rounds: int = 5) -> list[float]:
    """Each one's least CPU time. They run in turns."""
    best = [math.inf] * len(contenders)
    for _ in range(rounds):
        for at, work in enumerate(contenders):
            start = time.process_time()
            work()
            best[at] = min(best[at], time.process_time() - start)
    return best


def selecting(case: str, documents: list[Document], index: Index) -> None:
    source, by_hand = CASES[case]
    filter = Filter(source)
    # Few enough to stay in the cache, where the lambda is at its best.
    few = documents[:100] * (len(documents) // 100)
    wanted = [each for each in documents if by_hand(each)]
    if not wanted == filter.select(documents) == [documents[id] for id in index.select(filter)]:
        sys.exit(f"{case}: the answers differ")
    hot, matches, cold, select, indexed = best_seconds(
        lambda: [each for each in few if by_hand(each)],
        lambda: [each for each in few if filter.matches(each)],
        lambda: [each for each in documents if by_hand(each)],
        lambda: filter.select(documents),
        lambda: index.select(filter),
    )
    ratios = f"{matches / hot:.2f} | {select / cold:.2f} | {indexed / cold:.3f}"
    print(f"| {case} | {1e9 * matches / len(few):.0f} | {ratios} |")


def single_calls(documents: list[Document]) -> None:
    """Each call beside `json.dumps` of what it is given."""
    one, some = documents[0], documents[:1000]
    long_list = CASES["`$in` of 10,000"][0]
    fresh, team = Filter(FRESH), Filter({"team": "team-7"})
    postgres, sqlite, scope = Postgres(), Sqlite(), Scope({"team": one["team"]})
    calls: dict[str, tuple[Work, object]] = {
        "`Filter(dict)`": (lambda: Filter(FRESH), FRESH),
        "the same, of 10,000 values": (lambda: Filter(long_list), long_list),
        "`compile`": (lambda: postgres.compile(fresh), FRESH),
        "`translate`": (lambda: translate(FRESH, "mongodb"), FRESH),
        "`warnings`": (fresh.warnings, FRESH),
        "`compare`": (lambda: fresh.compare(team), FRESH),
        "`Scope` and `restrict`": (lambda: Scope({"team": "a"}).restrict(fresh), FRESH),
        "`encode`": (lambda: sqlite.encode(one), one),
        "`stamp`": (lambda: scope.stamp(one), one),
        "`Index` of 1,000 documents": (lambda: Index(some), some),
        "`infer_schema` of those": (lambda: infer_schema(some), some),
        "`explain` on those": (lambda: fresh.explain(documents=some), some),
    }
    print("\n| Call | µs | Over `json.dumps` of its input |\n|---|--:|--:|")
    for name, (work, given) in calls.items():
        count = max(3, 100_000 // len(json.dumps(given)))
        ours, dumps = best_seconds(
            repeated(work, count), repeated(partial(json.dumps, given), count)
        )
        print(f"| {name} | {1e6 * ours / count:.1f} | {ours / dumps:.2f} |")


def repeated(work: Work, count: int) -> Work:
    return lambda: [work() for _ in range(count)]


def main(binaries: str, count: str) -> None:
    export = subprocess.check_output([f"{binaries}/filterc-bench", "export", count])
    documents = [json.loads(line) for line in export.splitlines()]
    index = Index(documents)
    print("| Filter | `matches`, ns | Over the lambda: `matches` | `select` | `Index` |")
    print("|---|--:|--:|--:|--:|")
    for case in CASES:
        selecting(case, documents, index)
    single_calls(documents)


if __name__ == "__main__":
    main(*sys.argv[1:])
