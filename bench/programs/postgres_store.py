"""The server's PostgreSQL store beside its embedded one.

postgres_store.py FOLDER_OF_BINARIES CHUNKS
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import psycopg
from serving import Client, scratch_database
from vector_data import BUCKETS, TOPICS, Endpoint, vocabulary
from vectors import compare, ids, ingest, nearest

WORDS_A_CHUNK = 60


def compare_calls(case: str, clients: list[Client], tool: str, calls: list[dict[str, Any]]) -> None:
    """Prints both medians, and how many of the first store's hits the second has too."""
    times: list[list[float]] = [[], []]
    agreement = []
    for arguments in calls:
        found = []
        for own, client in zip(times, clients, strict=True):
            start = time.perf_counter()
            found.append(set(ids(client.call(tool, **arguments))))
            own.append(1000 * (time.perf_counter() - start))
        agreement.append(len(found[0] & found[1]) / len(found[0]))
    first, second = map(statistics.median, times)
    figures = (
        f"{first:.1f} | {second:.1f} | {second / first:.1f} | {statistics.mean(agreement):.3f}"
    )
    print(f"| {case} | {figures} |", flush=True)


def compare_others(clients: list[Client], count: int) -> None:
    print("\n| Work | Embedded ms | PostgreSQL ms | Ratio | Same hits |\n|---|--:|--:|--:|--:|")
    words = vocabulary()
    for case, queries in {
        "one common word": words[:20],
        "three common words": [" ".join(words[n : n + 30 : 10]) for n in range(20)],
        "a rare word and two common ones": [
            f"{words[5000 + n]} {words[n]} {words[n + 1]}" for n in range(20)
        ],
    }.items():
        calls = [{"query": query, "searchMode": "keyword", "topK": 10} for query in queries]
        compare_calls(f"keyword, {case}", clients, "search_content", calls)
    # A filter has at most 2,000 conditions, and each bound is one.
    for case, bounds in {
        "20 ranges": apart(20, count),
        "1,000 ranges": apart(1000, count),
        "2,000 bounds": [{"$gte": count - 5 * n} for n in range(2000)],
    }.items():
        either = {"$or": [{"n": bound} for bound in bounds]}
        calls = [{"query": str(n), "topK": 10, "filter": either} for n in range(9)]
        compare_calls(f"similarity, `$or` of {case}", clients, "search_content", calls)
        calls = [{"filter": either}] * 5
        compare_calls(f"by metadata, `$or` of {case}", clients, "find_content_by_metadata", calls)


def apart(ranges: int, count: int) -> list[dict[str, int]]:
    """Together they hold a tenth of the numbers."""
    step = count // ranges
    return [{"$gte": step * n, "$lt": step * n + step // 10} for n in range(ranges)]


def measure(server: str, folder: Path, count: int, endpoint: Endpoint) -> None:
    with scratch_database("_small") as small, scratch_database() as url:
        tenth = ingest(server, folder, small, count // 10, endpoint, WORDS_A_CHUNK)
        whole = ingest(server, folder, url, count, endpoint, WORDS_A_CHUNK)
        with psycopg.connect(url) as database:
            [(size,)] = database.execute("SELECT pg_database_size(current_database())")
        print(f"Ingest: {whole:.0f} s and {size / 1e6:.0f} MB; a tenth took {tenth:.1f} s")
        seconds = ingest(server, folder, f"{folder}/data", count, endpoint, WORDS_A_CHUNK)
        size = sum(file.stat().st_size for file in (folder / "data").rglob("*"))
        print(f"Into the embedded store: {seconds:.0f} s and {size / 1e6:.0f} MB\n")

        clients = [Client([server, "serve", "--data", own]) for own in (f"{folder}/data", url)]
        filters = [("bucket", bound) for bound in (1, 10, 40, 100, 250, 500, BUCKETS)]
        contenders = dict(zip(["embedded", "PostgreSQL"], map(nearest, clients), strict=True))
        compare(contenders, count, [*filters, ("topic", TOPICS // 4)])
        compare_others(clients, count)


def main(binaries: str, chunks: str) -> None:
    with Endpoint() as endpoint, tempfile.TemporaryDirectory() as folder:
        measure(f"{binaries}/filterc-server", Path(folder), int(chunks), endpoint)


if __name__ == "__main__":
    main(*sys.argv[1:])
