"""The server's tools for tables, in a collection of 10,000 tables beside one of 100.

datasets.py FOLDER_OF_BINARIES
"""

import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from serving import Client, scratch_database

SIZES = (100, 10_000)
ROUNDS = 40
CALLS = {
    "execute_sql": {"sql": "SELECT sum(Betrag) FROM t00050"},
    "get_schema": {"dataset": "t00050"},
    "list_datasets": {},
}


def best_times(client: Client, tool: str) -> list[float]:
    """In milliseconds, for each size. The sizes take turns."""
    best = [math.inf for _ in SIZES]
    for _ in range(ROUNDS):
        for at, size in enumerate(SIZES):
            start = time.perf_counter()
            client.call(tool, collection=str(size), **CALLS[tool])
            best[at] = min(best[at], 1000 * (time.perf_counter() - start))
    return best


def main(binaries: str) -> None:
    server = f"{binaries}/filterc-server"
    with tempfile.TemporaryDirectory() as folder, scratch_database() as url:
        data = f"{folder}/data"
        for size in SIZES:
            share = Path(folder, str(size))
            share.mkdir()
            for n in range(size):
                (share / f"t{n:05}.csv").write_text(f"Kunde;Betrag\nMeier;{n}\n")
            for command in (["ingest", "--embedder", "none", str(share)], ["copy", "--to", url]):
                place = ["--data", data, "--collection", str(size)]
                subprocess.run([server, *command, *place], check=True)
        print("\n| Store | Tool | ms at 100 | ms at 10,000 | Ratio |\n|---|---|--:|--:|--:|")
        for store, address in {"embedded": data, "PostgreSQL": url}.items():
            client = Client([server, "serve", "--data", address, "--page-size", "100"])
            for tool in CALLS:
                few, many = best_times(client, tool)
                print(f"| {store} | {tool} | {few:.2f} | {many:.2f} | {many / few:.2f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
