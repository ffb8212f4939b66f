"""Tells the caller of a wrapper what is wrong with a valid filter."""

import inspect
import json
import warnings
from functools import lru_cache
from pathlib import Path
from typing import Any

from .. import Diagnostic, Filter, FilterWarning, Scope
from ._common import EVERYTHING

_FOLDER = str(Path(__file__).parent)
# Programs that join filters write these all the time, and they change no answer.
_HARMLESS = ("redundant_condition",)


def schema_of(scope: Scope) -> dict[str, Any] | None:
    """The fields of all its schemas."""
    return _merged(scope._schemas)


def report_mistakes(filter: Filter, scope: Scope) -> None:
    """Raises for one that does not fit the scope's schemas, and warns of what is suspicious."""
    if filter == EVERYTHING or _is_sound(filter, scope._schemas):
        return
    # Again, since the repair of a relative date depends on the time.
    for mistake in _mistakes(filter, scope._schemas):
        warnings.warn(FilterWarning(mistake), stacklevel=_level_of_the_caller())


@lru_cache(maxsize=64)
def _merged(schemas: tuple[str, ...]) -> dict[str, Any] | None:
    merged: dict[str, Any] | None = None
    for schema in map(json.loads, schemas):
        earlier = merged["fields"] if merged else {}
        merged = schema | {"fields": earlier | schema.get("fields", {})}
    return merged


@lru_cache(maxsize=128)
def _is_sound(filter: Filter, schemas: tuple[str, ...]) -> bool:
    return not _mistakes(filter, schemas)


def _mistakes(filter: Filter, schemas: tuple[str, ...]) -> list[Diagnostic]:
    schema = _merged(schemas)
    filter.check(schema=schema)
    return [each for each in filter.warnings(schema=schema) if each.code not in _HARMLESS]


def _level_of_the_caller() -> int:
    level = 0
    frame = inspect.currentframe()
    while frame is not None and frame.f_code.co_filename.startswith(_FOLDER):
        level += 1
        frame = frame.f_back
    return level
