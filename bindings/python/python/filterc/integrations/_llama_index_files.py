"""Persisting inside a scope: a file gets the scope's records, and keeps those of others."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from fsspec.implementations.local import LocalFileSystem

from ._common import T
from ._locks import locked

_LOCAL_FILES: Callable[[], Any] = LocalFileSystem


@contextmanager
def saved(path: Any, fs: Any, load: Callable[[str, Any], T], empty: T) -> Iterator[T]:
    """The store that the file holds, to be changed. It is written back afterwards."""
    path = os.fspath(path)
    fs = fs or _LOCAL_FILES()
    with locked([os.path.realpath(path)]):
        store: Any = load(path, fs) if fs.exists(path) else empty
        yield store
        store.persist(path, fs)
