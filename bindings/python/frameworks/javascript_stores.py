"""The stores of LangChain.js and Mastra for the scoreboard, each in a process of Node."""

import json
import os
import subprocess
from typing import Any

from harness import Harness, Language, Metadata


class InNode(Harness):
    """It speaks to bindings/node/frameworks/adapter.js, where scripts/with-package has put that."""

    key: str

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.process = subprocess.Popen(
            ["node", "adapter.js", self.key],
            cwd=os.environ["FILTERC_PROJECT"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        self.hello = self.ask(op="hello")
        self.name = self.hello["name"]

    def versions(self) -> str:
        return str(self.hello["versions"])

    def ask(self, **request: Any) -> dict[str, Any]:
        assert self.process.stdin and self.process.stdout
        print(json.dumps(request), file=self.process.stdin, flush=True)
        answer: dict[str, Any] = json.loads(self.process.stdout.readline())
        if "error" in answer:
            raise ValueError(answer["error"]["message"])
        return answer

    def fill(self, documents: list[Metadata]) -> None:
        self.ask(op="load", documents=documents)

    def search(self, store: Any, filter: Any, limit: int) -> list[int]:
        return list(self.ask(op="stock", filter=filter)["matches"])

    def wrapped_match(self, filter: str) -> list[int]:
        return list(self.ask(op="match", filter=filter)["matches"])

    def close(self) -> None:
        self.process.communicate()


class Memory(InNode):
    """Its filter is a function, which the adapter makes from this tree."""

    key = "memory"
    own_language = Language(
        lambda field, operator, operand, is_list: {
            "field": field,
            "operator": operator,
            "operand": operand,
            "isList": is_list,
        },
        lambda parts: {"all": parts},
        lambda parts: {"any": parts},
        lambda part: {"not": part},
    )


def pgvector_test(field: str, operator: str, operand: Any, is_list: bool) -> Metadata:
    if operator == "$exists":
        raise ValueError("it has no test for a missing field")
    if is_list and operator in ("$eq", "$in"):
        return {field: {"arrayContains": operand if operator == "$in" else [operand]}}
    if operator == "$eq":
        return {field: operand}
    if operator in ("$gt", "$gte", "$lt", "$lte") and isinstance(operand, str):
        raise ValueError("its bounds are numbers")
    return {field: {{"$ne": "neq", "$nin": "notIn"}.get(operator, operator[1:]): operand}}


def pgvector_all(parts: list[Metadata]) -> Metadata:
    joined: Metadata = {}
    for field, test in (entry for part in parts for entry in part.items()):
        if field not in joined:
            joined[field] = test
        elif isinstance(test, dict) and isinstance(joined[field], dict):
            if test.keys() & joined[field].keys():
                raise ValueError("it takes each operator once for a field")
            joined[field] = joined[field] | test
        else:
            raise ValueError("it takes a value or operators for a field")
    return joined


def pgvector_any(parts: list[Metadata]) -> Metadata:
    raise ValueError('it has no "or"')


class PGVectorStore(InNode):
    key = "pgvector"
    own_language = Language(pgvector_test, pgvector_all, pgvector_any, None)


def mastra_test(field: str, operator: str, operand: Any, is_list: bool) -> Metadata:
    if is_list and operator in ("$eq", "$ne"):
        return {field: {"$in" if operator == "$eq" else "$nin": [operand]}}
    return {field: {operator: operand}}


class PgVector(InNode):
    key = "mastra-pg"
    own_language = Language(
        mastra_test,
        lambda parts: {"$and": parts},
        lambda parts: {"$or": parts},
        lambda part: {"$not": part},
    )


class LibSQLVector(PgVector):
    key = "mastra-libsql"


STORES: list[type[InNode]] = [Memory, PGVectorStore, PgVector, LibSQLVector]
