"""filterc-server as the benchmarks run it."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg


class Client:
    """A server on standard input and output. It ends with this program."""

    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        self.server = subprocess.Popen(command, stdin=pipe, stdout=pipe)
        client = {"name": "bench", "version": "1"}
        greeting = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        self.request("initialize", greeting)

    def request(self, method: str, params: dict[str, Any]) -> Any:
        assert self.server.stdin and self.server.stdout
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self.server.stdin.write(json.dumps(message).encode() + b"\n")
        self.server.stdin.flush()
        return json.loads(self.server.stdout.readline())["result"]

    def call(self, tool: str, **arguments: Any) -> str:
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        text: str = result["content"][0]["text"]
        if result["isError"]:
            raise RuntimeError(text)
        return text


@contextmanager
def scratch_database(purpose: str = "") -> Iterator[str]:
    url, name = os.environ["FILTERC_POSTGRES_URL"], f"filterc_bench_{os.getpid()}{purpose}"
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield f"{url}{'&' if '?' in url else '?'}dbname={name}"
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
