"""A filter as the argument of an agent's tool."""

import json
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, Literal

from . import _native
from ._errors import call, options_json
from ._filter import Filter, wrap
from ._host_values import clock_micros

Flavor = Literal["plain", "openai-strict", "anthropic", "gemini"]


def infer_schema(
    documents: Iterable[Mapping[str, object]], *, values: bool = False
) -> dict[str, Any]:
    """The narrowest schema of the documents. With `values`, it quotes fields that have few."""
    schema: dict[str, Any] = json.loads(call(_native.infer_schema, documents, values))
    return schema


class Tool:
    """The filter argument for one collection, by the rules of one provider."""

    def __init__(self, schema: Mapping[str, object] | str, flavor: Flavor = "plain") -> None:
        self.__setstate__(options_json(schema=schema, flavor=flavor))

    def __getstate__(self) -> str:
        return self._options

    def __setstate__(self, options: str) -> None:
        self._options = options
        self._native = call(_native.Tool, options)

    def json_schema(self) -> dict[str, Any]:
        """An object's schema, to stand as a tool's parameters or as one of them."""
        schema: dict[str, Any] = json.loads(self._native.json_schema())
        return schema

    def prompt(self, language: Literal["en", "de"] = "en") -> str:
        """The same facts in words."""
        return call(self._native.prompt, options_json(language=language))

    def read(self, arguments: Mapping[str, object] | str, *, now: datetime | None = None) -> Filter:
        """The filter that a model sent, as JSON text or parsed. Raises as `Filter.check` does."""
        return wrap(call(self._native.read, arguments, clock_micros(now)))
