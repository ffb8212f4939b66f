"""One user's keyword searches, while another floods the server or a dependency hangs.

fairness.py FOLDER_OF_BINARIES
"""

import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from vector_data import Endpoint, vocabulary
from vectors import ingest

SECRET, FLOOD = "a secret for a benchmark", 24
ENDLESS = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT count(*) FROM c"


def call(connection: HTTPConnection, user: str, tool: str, arguments: dict[str, Any]) -> Any:
    params = {"name": tool, "arguments": arguments}
    message = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    headers = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
    headers |= {"x-filterc-secret": SECRET, "x-filterc-user": user}
    connection.request("POST", "/mcp", message.encode(), headers)
    return json.load(connection.getresponse())["result"]


def times(address: str) -> tuple[float, float]:
    """The median and the 95th percentile, in milliseconds."""
    connection, taken = HTTPConnection(address), []
    for word in vocabulary()[500:700]:
        time.sleep(0.02)
        start = time.perf_counter()
        result = call(
            connection, "calm", "search_content", {"query": word, "searchMode": "keyword"}
        )
        taken.append(1000 * (time.perf_counter() - start))
        assert not result["isError"], result
    return statistics.median(taken), statistics.quantiles(taken, n=20)[-1]


@contextmanager
def flood(address: str, tool: str, arguments: dict[str, Any]) -> Iterator[None]:
    is_over = threading.Event()

    def repeat() -> None:
        while not is_over.is_set():
            call(HTTPConnection(address), "greedy", tool, arguments)

    threads = [threading.Thread(target=repeat) for _ in range(FLOOD)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        is_over.set()
        for thread in threads:
            thread.join()


def measure(address: str, endpoint: Endpoint) -> None:
    usual = times(address)
    print(f"Alone: a median of {usual[0]:.2f} ms, and {usual[1]:.2f} ms at the 95th percentile\n")
    print("| Meanwhile | Median over the usual | 95th percentile over the usual |\n|---|--:|--:|")
    costly = {"query": " ".join(vocabulary()[:400]), "searchMode": "keyword"}
    endpoint.process.send_signal(signal.SIGSTOP)
    for case, (tool, arguments) in {
        "endless SQL": ("execute_sql", {"sql": ENDLESS}),
        "keyword searches of 400 common words": ("search_content", costly),
        "similarity searches, and the endpoint hangs": ("search_content", {"query": "1"}),
    }.items():
        with flood(address, tool, arguments):
            median, tail = times(address)
        print(f"| {case} | {median / usual[0]:.2f} | {tail / usual[1]:.2f} |", flush=True)


def main(binaries: str) -> None:
    server = f"{binaries}/filterc-server"
    with Endpoint() as endpoint, tempfile.TemporaryDirectory() as folder:
        ingest(server, Path(folder), f"{folder}/data", 20_000, endpoint, 60)
        command = [server, "serve", "--data", f"{folder}/data", "--listen", "127.0.0.1:0"]
        environment = os.environ | {"FILTERC_PROXY_SECRET": SECRET}
        log = Path(folder, "log")
        with log.open("w") as output:
            process = subprocess.Popen(
                [*command, "--rate-limit", "0"], env=environment, stderr=output
            )
        try:
            while "/mcp" not in log.read_text():
                time.sleep(0.05)
            measure(log.read_text().split("http://")[1].split("/mcp")[0], endpoint)
        finally:
            process.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
