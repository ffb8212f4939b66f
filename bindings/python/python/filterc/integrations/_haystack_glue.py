"""What the wrapper needs of each of Haystack's stores."""

import functools
from collections.abc import Callable
from typing import Any, Protocol

from haystack import Document

from .. import Filter
from ._common import T
from ._guard import Guard, Record
from ._requests import Request


class Table(Protocol):
    """A store during one write, in which nobody can pass between a check and its change."""

    def records(self, ids: list[str] | None, filter: Filter) -> list[Record]:
        """At least those with one of the ids, if there are any, that pass the filter."""

    def write(self, documents: list[Document], policy: Any) -> int: ...

    def remove(self, ids: list[str]) -> None: ...

    def update(self, ids: list[str], meta: dict[str, Any]) -> None: ...


class Glue(Protocol):
    store: Any

    def view(self, guard: Guard, request: Request) -> Any:
        """A store of the same class that has only the documents that pass our filter."""

    def change(self, work: Callable[[Table], T]) -> T: ...

    def close(self) -> None: ...


def view_of(store: Any, mixin: type, restriction: Any) -> Any:
    """It shares the store's attributes, and so its connections."""
    stock: type = type(store)
    view = object.__new__(_view_class(stock, mixin))
    view.__dict__ = vars(store)
    view.restriction = restriction
    return view


@functools.cache
def _view_class(stock: type, mixin: type) -> Any:
    return type(stock.__name__, (mixin, stock), {"__slots__": ("restriction",)})
