"""Runs a framework's own standard tests on a stock store, and then on the wrapped one."""

import asyncio
import inspect
from collections.abc import Callable
from typing import Any

import pytest


def names_of(suite: type) -> list[str]:
    return [name for name in dir(suite) if name.startswith("test_")]


def compare(
    test: Callable[..., Any],
    arguments: Callable[[], dict[str, Any]],
    wrapped: Callable[[dict[str, Any]], dict[str, Any]],
    differs: bool,
) -> None:
    """`arguments` has an empty store each time. With `differs`, one of our rules fails the test."""

    def run(given: dict[str, Any]) -> None:
        wanted = inspect.signature(test).parameters
        result = test(**{name: given[name] for name in wanted})
        if inspect.iscoroutine(result):
            asyncio.run(result)

    failures = (Exception, pytest.fail.Exception)
    try:
        run(arguments())
    except failures as error:
        pytest.skip(f"the stock store fails it: {error!r:.100}")
    if differs:
        with pytest.raises(failures):
            run(wrapped(arguments()))
    else:
        run(wrapped(arguments()))
