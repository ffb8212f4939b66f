"""Speaks the protocol of `filterc … --driver` for the drivers beside it."""

import json
import sys
from collections.abc import Callable
from typing import Any, Protocol

# The table that set-up statements name.
TABLE = "filterc_documents"


class Driver(Protocol):
    """One engine behind its own client. It decides no meaning, and never imports filterc."""

    engine: str
    """Its name and version."""

    options: dict[str, Any]
    """What the target must know of how this driver stores and binds. A load may change it."""

    def store(self, request: dict[str, Any]) -> None:
        """Replaces all rows with `request["rows"]`. Each one's id is its position."""

    def query(self, setup: list[Any], query: Any) -> list[int]:
        """The ids that the query selects, on the indexes that `setup` makes."""

    def close(self) -> None:
        """Removes what was stored."""


def typed_columns(request: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The entries of a `store` request's columns file, by the name of their column."""
    fields = request.get("columns", {}).get("fields", {})
    return {entry.get("column", field): entry for field, entry in fields.items()}


def quoted(text: str, quote: str = '"') -> str:
    """A name, or with `'` a string, in SQL."""
    return quote + text.replace(quote, 2 * quote) + quote


def serve(open_driver: Callable[[str], Driver]) -> None:
    """`open_driver` gets the name of the target."""
    requests = (json.loads(line) for line in sys.stdin.buffer)
    driver = open_driver(next(requests)["target"])
    reply({"driver": 1, "engine": driver.engine, "options": driver.options})
    try:
        for request in requests:
            if request["op"] == "close":
                break
            reply(answer(driver, request))
    finally:
        driver.close()
    reply({"ok": True})


def answer(driver: Driver, request: dict[str, Any]) -> dict[str, Any]:
    try:
        if request["op"] == "store":
            driver.store(request)
            return {"ok": True, "options": driver.options}
        return {"matches": driver.query(request["setup"], request["query"])}
    except Exception as error:
        return {"error": {"code": "engine_error", "message": repr(error)}}


def reply(message: dict[str, Any]) -> None:
    print(json.dumps(message), flush=True)
