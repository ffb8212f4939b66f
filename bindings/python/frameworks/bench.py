"""A search on each wrapped store beside the stock one, and the time to wrap."""

import itertools
import math
import random
import statistics
import sys
import time
import timeit
from typing import Any

from harness import Harness, database
from scoreboard import STORES

DOCUMENTS, HITS, SECONDS = 5_000, 10, 3
FILTER = {"type": "memo", "year": {"$gte": 2022}}


def by_hand(document: Any) -> bool:
    return bool(document.metadata["type"] == "memo" and document.metadata["year"] >= 2022)


def wrapping_time(store: Harness) -> float:
    """The median in microseconds, with another tenant each time."""
    tenants = map(str, itertools.count())
    runs = timeit.repeat(lambda: store.wrap({"tenant": next(tenants)}), number=1, repeat=2_000)
    return 1e6 * statistics.median(runs)


def compare(store: Harness) -> None:
    """Each one's best time. They run in turns."""
    own = store.translated(FILTER) if store.own_language else by_hand
    contenders = [(store.store, own), (store.wrap(), FILTER)]
    best, answers, start = [math.inf, math.inf], set(), time.perf_counter()
    while time.perf_counter() - start < SECONDS:
        for at, (searched, filter) in enumerate(contenders):
            begun = time.perf_counter()
            answers.add(tuple(store.search(searched, filter, HITS)))
            best[at] = min(best[at], 1000 * (time.perf_counter() - begun))
    if len(answers) > 1:
        sys.exit(f"{store.name}: the answers differ")
    times = f"{best[0]:.2f} | {best[1]:.2f} | {best[1] / best[0]:.2f} | {wrapping_time(store):.0f}"
    print(f"| {store.name} | {times} |", flush=True)


def main() -> None:
    pick, types = random.Random(1).choice, ["memo", "invoice", "contract", "note", "policy"]
    documents = [{"type": pick(types), "year": pick(range(2015, 2026))} for _ in range(DOCUMENTS)]
    print("| Store | Stock ms | Wrapped ms | Ratio | Wrapping µs |\n|---|--:|--:|--:|--:|")
    with database() as url:
        for kind in STORES:
            store = kind(url)
            store.load(documents)
            store.execute("VACUUM ANALYZE")
            compare(store)


if __name__ == "__main__":
    main()
