"""Keeps the threads of one process from coming between the check of an id and its write."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

# The thread that is writing each id.
_writers: dict[str, int] = {}
_released = threading.Condition()


@contextmanager
def locked(ids: Iterable[object]) -> Iterator[None]:
    """Waits only for writers of the same ids, since a write may include a slow embedding."""
    # Stores take several spellings of a UUID for one id.
    keys = {str(id).lower().replace("-", "") for id in ids}
    thread = threading.get_ident()
    with _released:
        _released.wait_for(lambda: all(_writers.get(key, thread) == thread for key in keys))
        # A wrapped store may lie under another one, which holds these ids already.
        taken = keys - _writers.keys()
        _writers.update(dict.fromkeys(taken, thread))
    try:
        yield
    finally:
        with _released:
            for key in taken:
                del _writers[key]
            _released.notify_all()
