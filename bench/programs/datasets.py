"""The server's tools for tables, in a store of 10,000 tables beside one of 100.

datasets.py FOLDER_OF_BINARIES
"""

import math
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from serving import Client, scratch_database

SIZES = (100, 10_000)
ROUNDS = 40
CALLS = {
    "execute_sql": {"sql": "SELECT sum(Betrag) FROM t00050"},
    "get_schema": {"dataset": "t00050"},
    "list_datasets": {},
}


def best_times(clients: list[Client], tool: str) -> list[float]:
    """In milliseconds, for each client. They take turns."""
    best = [math.inf for _ in clients]
    for _ in range(ROUNDS):
        for at, client in enumerate(clients):
            start = time.perf_counter()
            client.call(tool, **CALLS[tool])
            best[at] = min(best[at], 1000 * (time.perf_counter() - start))
    return best


def fill(server: str, size: int, folder: Path, url: str) -> str:
    """Makes an embedded store and copies it to the URL. Gives its folder."""
    share, data = folder / f"share{size}", str(folder / f"data{size}")
    share.mkdir()
    for n in range(size):
        (share / f"t{n:05}.csv").write_text(f"Kunde;Betrag\nMeier;{n}\n")
    for command in (["ingest", "--embedder", "none", str(share)], ["copy", "--to", url]):
        subprocess.run([server, *command, "--data", data, "--collection", "c"], check=True)
    return data


def main(binaries: str) -> None:
    server = f"{binaries}/filterc-server"
    with tempfile.TemporaryDirectory() as folder, ExitStack() as databases:
        urls = [databases.enter_context(scratch_database(f"_{size}")) for size in SIZES]
        folders = [fill(server, size, Path(folder), urls[at]) for at, size in enumerate(SIZES)]
        print("\n| Store | Tool | ms at 100 | ms at 10,000 | Ratio |\n|---|---|--:|--:|--:|")
        for store, addresses in {"embedded": folders, "PostgreSQL": urls}.items():
            serve = [server, "serve", "--page-size", "100", "--data"]
            clients = [Client([*serve, address]) for address in addresses]
            for tool in CALLS:
                few, many = best_times(clients, tool)
                print(f"| {store} | {tool} | {few:.2f} | {many:.2f} | {many / few:.2f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
