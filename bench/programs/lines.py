"""`filterc match` on JSON Lines beside jq and DuckDB, in CPU time.

lines.py FOLDER_OF_BINARIES DOCUMENTS
"""

import json
import math
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import duckdb

MARCH, APRIL, NOW = "2024-03-01T00:00:00Z", "2024-04-01T00:00:00Z", "2026-10-23T00:00:00Z"
SOURCES = [f"docs/{2 * n}.pdf" for n in range(10_000)]
# Each as a filter, as jq, and as SQL with the columns that it needs.
CASES = {
    "equality": ('team = "team-7"', '.team == "team-7"', "team = 'team-7'", "team: 'text'"),
    "`$in` on tags": (
        'tags in ["tag-7", "tag-21"]',
        'any(.tags[]; . == "tag-7" or . == "tag-21")',
        "list_has_any(tags, ['tag-7', 'tag-21'])",
        "tags: 'text[]'",
    ),
    "date range": (
        f'date >= "{MARCH}" and date < "{APRIL}"',
        f'.date >= "{MARCH}" and .date < "{APRIL}"',
        f"date >= '{MARCH}' AND date < '{APRIL}'",
        "date: 'text'",
    ),
    "OKF freshness": (
        f'okf_status != "draft" and (not okf_stale_after exists or okf_stale_after > "{NOW}")',
        f'.okf_status != "draft" and (.okf_stale_after | . == null or . > "{NOW}")',
        f"okf_status <> 'draft' AND (okf_stale_after IS NULL OR okf_stale_after > '{NOW}')",
        "okf_status: 'text', okf_stale_after: 'text'",
    ),
    "`$in` of 10,000": (
        json.dumps({"source": {"$in": SOURCES}}),
        "$wanted[0][.source]",
        "source IN (SELECT source FROM wanted)",
        "source: 'text'",
    ),
}


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def measure(contenders: dict[str, Callable[[], object]], rounds: int) -> dict[str, list[float]]:
    """Each one's least CPU time and least wall time in milliseconds. They run in turns."""
    best = {name: [math.inf, math.inf] for name in contenders}
    for _ in range(rounds):
        for name, work in contenders.items():
            cpu, wall = cpu_seconds(), time.perf_counter()
            work()
            taken = (cpu_seconds() - cpu, time.perf_counter() - wall)
            best[name] = [min(old, 1000 * new) for old, new in zip(best[name], taken, strict=True)]
    return best


def run(command: list[str], output: Path) -> None:
    with output.open("wb") as file:
        subprocess.run(command, stdout=file, check=True)


def compare(case: str, binaries: str, folder: Path, rounds: int) -> None:
    text, program, condition, columns = CASES[case]
    data, ours, theirs = folder / "data.jsonl", folder / "ours", folder / "theirs"
    (folder / "filter").write_text(text)
    match = [f"{binaries}/filterc", "match", f"@{folder}/filter", str(data)]
    wanted = ["--slurpfile", "wanted", f"{folder}/wanted"] if "$wanted" in program else []
    jq = ["jq", "-c", *wanted, f"select({program})", str(data)]
    counting = f"reduce (inputs | select({program})) as $_ (0; . + 1)"
    jq_count = ["jq", "-n", *wanted, counting, str(data)]
    # DuckDB is spared its start-up. It only counts, so we are measured both ways.
    database = duckdb.connect()
    database.execute("CREATE TABLE wanted AS SELECT unnest(?) AS source", [SOURCES])
    table = f"read_ndjson('{data}', columns = {{{columns}}})"
    count = f"SELECT count(*) FROM {table} WHERE {condition}"

    contenders: dict[str, Callable[[], object]] = {
        "ours, counting": lambda: run([*match, "--count"], folder / "count"),
        "DuckDB, counting": lambda: database.sql(count).fetchall(),
        "jq, counting": lambda: run(jq_count, folder / "jq_count"),
        "ours, printing": lambda: run(match, ours),
        "jq, printing": lambda: run(jq, theirs),
    }
    times = measure(contenders, rounds)
    lines = ours.read_bytes()
    counts = {int((folder / name).read_text()) for name in ("count", "jq_count")}
    counts |= {lines.count(b"\n"), database.sql(count).fetchall()[0][0]}
    if lines != theirs.read_bytes() or len(counts) > 1:
        sys.exit(f"{case}: the answers differ")
    for name, (cpu, wall) in times.items():
        same_work = times[f"ours, {name.split()[-1]}"][0]
        print(f"| {case} | {name} | {cpu:.0f} | {wall:.0f} | {cpu / same_work:.2f} |")
    run(["time", "--format=%M", f"--output={folder}/peak", *match], ours)
    print(f"| {case} | our peak memory: {(folder / 'peak').read_text().strip()} KiB | | | |")


def main(binaries: str, documents: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run([f"{binaries}/filterc-bench", "export", documents], folder / "data.jsonl")
        (folder / "wanted").write_text(json.dumps(dict.fromkeys(SOURCES, True)))
        subprocess.run(["jq", "--version"], check=True)
        print("| Case | Contender | CPU ms | Wall ms | CPU against ours |\n|---|---|--:|--:|--:|")
        for case in CASES:
            compare(case, binaries, folder, rounds=5 if int(documents) < 1_000_000 else 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
