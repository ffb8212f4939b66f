"""An adapter for a real MongoDB at MONGODB_URL, as a second opinion on the language.

It changes spellings only: `$contains` becomes `$all`, and `$not` becomes `$nor`. It validates
nothing, so run it on valid filters, as scripts/compare-mongodb does.
"""

import json
import os
import sys
from typing import Any

from pymongo import MongoClient


def integer(literal: str) -> int | float:
    """BSON has no integer outside i64, and the language takes the nearest float."""
    value = int(literal)
    return value if -(2**63) <= value < 2**63 else float(value)


def translate(condition: dict[str, Any]) -> dict[str, Any]:
    query: dict[str, Any] = {}
    for key, operand in condition.items():
        if key in ("$and", "$or"):
            query[key] = [translate(part) for part in operand]
        elif key == "$not":
            query["$nor"] = [translate(operand)]
        else:
            if isinstance(operand, dict) and "$contains" in operand:
                wanted = operand.pop("$contains")
                operand["$all"] = wanted if isinstance(wanted, list) else [wanted]
            # Under a key of its own, metadata can have an `_id` too.
            query[f"metadata.{key}"] = operand
    return query


def main() -> None:
    client: MongoClient[dict[str, Any]] = MongoClient(os.environ["MONGODB_URL"])
    collection = client.filterc_conformance.documents
    for line in sys.stdin.buffer:
        request = json.loads(line, parse_int=integer)
        reply: dict[str, Any]
        if request["op"] == "hello":
            reply = {"protocol": 1, "name": f"mongodb-{client.server_info()['version']}"}
        elif request["op"] == "load":
            collection.delete_many({})
            rows = [{"_id": n, "metadata": one} for n, one in enumerate(request["documents"])]
            if rows:
                collection.insert_many(rows)
            reply = {"ok": True}
        else:
            found = collection.find(translate(json.loads(request["filter"])), {"_id": True})
            reply = {"matches": sorted(row["_id"] for row in found)}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
