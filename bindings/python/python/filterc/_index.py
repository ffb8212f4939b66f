"""A collection's metadata, indexed in memory."""

from collections.abc import Iterable, Mapping

from . import _native
from ._errors import DocumentError, call
from ._filter import Filter, unwrap


class Index:
    """Answers many filters on one collection. It keeps ids, and cannot give documents back."""

    def __init__(self, documents: Iterable[Mapping[str, object]] = ()) -> None:
        """Each document's id is its position. Raises `DocumentError`."""
        self._native = _native.Index()
        for position, document in enumerate(documents):
            try:
                self.insert(document)
            except DocumentError as error:
                message = f"document {position}: {error}"
                raise DocumentError(message, f"/{position}{error.pointer}") from None

    def insert(self, document: Mapping[str, object]) -> int:
        """Adds a document and gives its id. Ids count up from 0, and none is used twice."""
        return call(self._native.insert, document)

    def remove(self, id: int) -> bool:
        """Removes a document, and says whether it was there."""
        return id >= 0 and self._native.remove(id)

    def select(self, filter: Filter) -> list[int]:
        """The ids of the documents that pass, ascending."""
        return self._native.select(unwrap(filter))

    def __len__(self) -> int:
        return len(self._native)
