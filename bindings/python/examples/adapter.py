"""Speaks the protocol of `filterc conformance --adapter` for the examples beside it."""

import json
import sys
from typing import Any, Protocol

from filterc import Filter, FilterError


class Store(Protocol):
    def load(self, documents: list[dict[str, Any]]) -> None:
        """Replaces all documents. Each one's id is its position."""

    def select(self, filter: Filter) -> list[int]:
        """The ids of the matching documents."""


def serve(name: str, store: Store) -> None:
    for line in sys.stdin.buffer:
        print(json.dumps(answer(name, store, json.loads(line))), flush=True)


def answer(name: str, store: Store, request: dict[str, Any]) -> dict[str, Any]:
    try:
        if request["op"] == "hello":
            return {"protocol": 1, "name": name}
        if request["op"] == "load":
            store.load(request["documents"])
            return {"ok": True}
        return {"matches": sorted(store.select(Filter.from_json(request["filter"])))}
    except FilterError as error:
        return {"error": {"code": error.code, "message": str(error)}}
    except Exception as error:
        return {"error": {"code": "backend_error", "message": repr(error)}}
