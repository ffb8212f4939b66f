"""The command on files of several shapes, beside jq and DuckDB, in CPU time.

lines.py FOLDER_OF_BINARIES DOCUMENTS
"""

import json
import math
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import duckdb
import shapes
from shapes import Shape

MARCH, APRIL, NOW = "2024-03-01T00:00:00Z", "2024-04-01T00:00:00Z", "2026-10-23T00:00:00Z"
SOURCES = [f"docs/{2 * n}.pdf" for n in range(10_000)]
SEPARATORS = "[:']"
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


def compare(shape: Shape, case: str, filterc: str, folder: Path, rounds: int) -> None:
    text, program, condition, columns = CASES[case]
    data, ours, theirs = folder / "data", folder / "ours", folder / "theirs"
    (folder / "filter").write_text(text)
    match = [filterc, "match", f"@{folder}/filter", str(data)]
    if key := shape.payload_key:
        match += ["--payload-key", key]
        program = f".{key} | {program}"
        condition = f"{key}.{condition}"
        columns = f"{key}: 'STRUCT({re.sub(SEPARATORS, '', columns)})'"
    wanted = ["--slurpfile", "wanted", f"{folder}/wanted"] if "$wanted" in program else []
    documents = "inputs[]" if shape.is_array else "inputs"
    counting = f"reduce ({documents} | select({program})) as $_ (0; . + 1)"
    # DuckDB is spared its start-up, and told the columns.
    database = duckdb.connect(config={"threads": 1})
    database.execute("CREATE TABLE wanted AS SELECT unnest(?) AS source", [SOURCES])
    layout = "array" if shape.is_array else "newline_delimited"
    table = f"read_json('{data}', format = '{layout}', columns = {{{columns}}})"
    count = f"SELECT count(*) FROM {table} WHERE {condition}"

    contenders: dict[str, Callable[[], object]] = {
        "ours": lambda: run([*match, "--count"], ours),
        "DuckDB": lambda: database.sql(count).fetchall(),
        "jq": lambda: run(["jq", "-n", *wanted, counting, str(data)], theirs),
    }
    (cpu, wall), (duck, _), (jq, _) = measure(contenders, rounds).values()
    counts = {int(ours.read_text()), int(theirs.read_text()), database.sql(count).fetchall()[0][0]}
    run(["time", "--format=%M", f"--output={folder}/peak", *match], ours)
    if counts != {ours.read_bytes().count(b"\n")}:
        sys.exit(f"{shape.name}, {case}: the answers differ")
    ratios = f"{duck / cpu:.2f} | {jq / cpu:.1f}"
    peak = (folder / "peak").read_text().strip()
    print(f"| {shape.name} | {case} | {cpu:.0f} | {wall:.0f} | {ratios} | {peak} |", flush=True)


def other_commands(shape: Shape, filterc: str, folder: Path, rounds: int) -> str:
    """Their time over that of `match`, and DuckDB's `DESCRIBE` over our `schema`."""
    data, output, schema = str(folder / "data"), folder / "ours", folder / "schema"
    key = ["--payload-key", shape.payload_key] if shape.payload_key else []
    match = [filterc, "match", CASES["equality"][0], data, "--count", *key]
    # It finds nothing, so every value is searched for a near miss.
    explain = [filterc, "explain", 'team = "Team-7" and amount > 5', "--docs", data, *key]
    database = duckdb.connect(config={"threads": 1})
    describe = f"DESCRIBE FROM read_json('{data}', sample_size = -1)"
    contenders: dict[str, Callable[[], object]] = {
        "match": lambda: run(match, output),
        "schema": lambda: run([filterc, "schema", data, *key], schema),
        "match --schema": lambda: run([*match, "--schema", str(schema)], output),
        "explain": lambda: run(explain, output),
        "DuckDB": lambda: database.sql(describe).fetchall(),
    }
    cpu = {name: times[0] for name, times in measure(contenders, rounds).items()}
    ratios = [cpu[name] / cpu["match"] for name in ("match --schema", "schema", "explain")]
    ratios.append(cpu["DuckDB"] / cpu["schema"])
    return f"| {shape.name} | " + " | ".join(f"{ratio:.2f}" for ratio in ratios) + " |"


def main(binaries: str, count: str) -> None:
    filterc = f"{binaries}/filterc"
    rounds = 5 if int(count) < 1_000_000 else 1
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run([f"{binaries}/filterc-bench", "export", count], folder / "data")
        documents = shapes.read(folder / "data")
        (folder / "wanted").write_text(json.dumps(dict.fromkeys(SOURCES, True)))
        subprocess.run(["jq", "--version"], check=True)
        print("| File | Filter | Our CPU ms | Wall ms | DuckDB takes | jq takes | Our peak KiB |")
        print("|---|---|--:|--:|--:|--:|--:|")
        others = []
        for shape in shapes.SHAPES:
            (folder / "data").write_text(shape.write(documents))
            for case in CASES if shape is shapes.SHORT_LINES else ["equality"]:
                compare(shape, case, filterc, folder, rounds)
            others.append(other_commands(shape, filterc, folder, rounds))
        print("\n| File | `match --schema` | `schema` | `explain --docs` | DuckDB's `DESCRIBE` |")
        print("|---|--:|--:|--:|--:|", *others, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
