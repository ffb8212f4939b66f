"""A framework's store, loaded and searched through its public methods, as it is and wrapped."""

import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from typing import Any

import psycopg
from filterc import Filter, FilterError, Scope, Target, infer_schema

Metadata = dict[str, Any]
VECTOR = [1.0, 0.5]
NO_SCOPE = Scope.unrestricted()


class Harness:
    name: str
    packages: tuple[str, ...]
    own_language: "Language | None" = None

    def __init__(self, url: str) -> None:
        self.url = url
        self.store: Any = None
        self.count = 0
        self.lists: set[str] = set()

    def versions(self) -> str:
        return ", ".join(f"{name} {version(name)}" for name in self.packages)

    def load(self, documents: list[Metadata]) -> None:
        """Replaces all documents with their canonical form. The text of each is its position."""
        documents = list(map(Target("postgres").encode, documents))
        self.count = len(documents)
        self.lists = {key for each in documents for key in each if isinstance(each[key], list)}
        self.schema = infer_schema(documents)
        self.fill(documents)

    def fill(self, documents: list[Metadata]) -> None:
        raise NotImplementedError

    def wrap(self, always: Any = NO_SCOPE) -> Any:
        raise NotImplementedError

    def search(self, store: Any, filter: Any, limit: int) -> list[int]:
        raise NotImplementedError

    def wrapped_match(self, filter: str) -> list[int]:
        wanted = Filter.from_json(filter).to_dict()
        try:
            return self.search(self.wrap(), wanted, self.count + 1)
        except FilterError as error:
            # A wrapper with a schema refuses a valid filter that does not fit it.
            if error.code not in ("invalid_field", "invalid_operand"):
                raise
            raise FilterError([replace(error.diagnostics[0], code="not_expressible")]) from None

    def translated(self, filter: Metadata) -> Any:
        assert self.own_language is not None
        return self.own_language.translate(filter, self.lists) if filter else None

    @cached_property
    def connection(self) -> psycopg.Connection[Any]:
        return psycopg.connect(self.url, autocommit=True)

    def execute(self, statement: Any) -> list[Any]:
        cursor = self.connection.execute(statement)
        return cursor.fetchall() if cursor.description else []


@dataclass
class Language:
    """A store's own filters, written as someone would who knows them and knows the data."""

    test: Callable[[str, str, Any, bool], Any]
    """From a field, our operator, its operand and whether the field holds lists."""
    all_of: Callable[[list[Any]], Any]
    any_of: Callable[[list[Any]], Any]
    negation: Callable[[Any], Any] | None
    """Without one, negation is moved down to the tests, and `test` must know `$nin`."""

    def translate(self, filter: Metadata, lists: set[str], negated: bool = False) -> Any:
        parts = []
        for key, operand in filter.items():
            if key == "$not" and self.negation:
                parts.append(self.negation(self.translate(operand, lists)))
            elif key == "$not":
                parts.append(self.translate(operand, lists, not negated))
            elif key in ("$and", "$or"):
                inner = [self.translate(each, lists, negated) for each in operand]
                parts.append(self.joined(inner, (key == "$and") != negated))
            else:
                tests = operand if isinstance(operand, dict) else {"$eq": operand}
                parts += [self.leaf(key, *each, key in lists, negated) for each in tests.items()]
        return self.joined(parts, not negated)

    def joined(self, parts: list[Any], needs_all: bool) -> Any:
        return parts[0] if len(parts) == 1 else (self.all_of if needs_all else self.any_of)(parts)

    def leaf(self, field: str, operator: str, operand: Any, is_list: bool, negated: bool) -> Any:
        if operator == "$contains":
            values = operand if isinstance(operand, list) else [operand]
            each = [self.leaf(field, "$eq", value, is_list, negated) for value in values]
            return self.joined(each, not negated)
        if not negated:
            return self.test(field, operator, operand, is_list)
        if operator == "$exists":
            return self.test(field, operator, not operand, is_list)
        opposite = self.test(field, OPPOSITES[operator], operand, is_list)
        missing = self.test(field, "$exists", False, is_list)
        return opposite if operator == "$ne" else self.any_of([opposite, missing])


OPPOSITES = {"$eq": "$ne", "$ne": "$eq", "$in": "$nin"}
OPPOSITES |= {"$gt": "$lte", "$gte": "$lt", "$lt": "$gte", "$lte": "$gt"}
SIGNS = {"$eq": "==", "$ne": "!=", "$gt": ">", "$gte": ">=", "$lt": "<", "$lte": "<=", "$in": "in"}


@contextmanager
def database() -> Iterator[str]:
    """The URL of a database of its own."""
    server = os.environ.get("FILTERC_POSTGRES_URL")
    assert server, "set FILTERC_POSTGRES_URL, or run under scripts/with-postgres"
    name = f"filterc_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}".encode())
        try:
            url = f"postgresql://{server.partition('://')[2].rpartition('/')[0]}/{name}"
            Harness(url).execute("CREATE EXTENSION vector")
            yield url
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)".encode())
