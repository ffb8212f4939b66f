"""A conformance adapter to copy: replace `load` and `select` with calls to your backend.

    filterc conformance --adapter 'python3 conformance/adapters/example.py' --level required

Its own toy backend answers every valid filter, but checks only operators and paths, so it fails
most of the extended cases on invalid filters.
"""

import json
import operator
import sys
from typing import Any

COMPARISONS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
stored: list[dict[str, Any]] = []


class Refused(Exception):
    """Raised with an error code and a message."""


def load(documents: list[dict[str, Any]]) -> None:
    stored[:] = documents


def select(filter_text: str) -> list[int]:
    condition = json.loads(filter_text)
    return [index for index, document in enumerate(stored) if matches(condition, document)]


def matches(condition: dict[str, Any], document: dict[str, Any]) -> bool:
    results = []
    for key, operand in condition.items():
        if key in ("$and", "$or"):
            parts = [matches(part, document) for part in operand]
            results.append(all(parts) if key == "$and" else any(parts))
        elif key == "$not":
            results.append(not matches(operand, document))
        elif "." in key:
            raise Refused("nested_path", key)
        else:
            tests = operand if isinstance(operand, dict) else {"$eq": operand}
            results += [holds(document, key, name, value) for name, value in tests.items()]
    return all(results)


def holds(document: dict[str, Any], field: str, name: str, operand: Any) -> bool:
    values = typed(document.get(field))
    if name == "$exists":
        return bool((field in document) == operand)
    if name in ("$eq", "$in", "$ne"):
        return values.isdisjoint(typed(operand)) == (name == "$ne")
    if name == "$contains":
        return values >= typed(operand)
    if name in COMPARISONS:
        [(kind, bound)] = typed(operand)
        return any(own == kind and COMPARISONS[name](value, bound) for own, value in values)
    raise Refused("unsupported_operator", name)


def typed(field: Any) -> set[tuple[str, Any]]:
    """The values of a field, each with its type, since Python takes True for 1."""
    kinds = {bool: "boolean", int: "number", float: "number", str: "string"}
    items = field if isinstance(field, list) else [field]
    return {
        (kinds[type(item)], float(item) if type(item) is int and item >= 2**63 else item)
        for item in items
        if type(item) in kinds
    }


def answer(request: dict[str, Any]) -> dict[str, Any]:
    try:
        if request["op"] == "hello":
            return {"protocol": 1, "name": "example"}
        if request["op"] == "load":
            load(request["documents"])
            return {"ok": True}
        return {"matches": select(request["filter"])}
    except Refused as refusal:
        return {"error": {"code": refusal.args[0], "message": refusal.args[1]}}
    except Exception as error:
        return {"error": {"code": "backend_error", "message": repr(error)}}


if __name__ == "__main__":
    for line in sys.stdin.buffer:
        print(json.dumps(answer(json.loads(line))), flush=True)
