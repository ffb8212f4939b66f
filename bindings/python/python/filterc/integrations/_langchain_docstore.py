"""A docstore of LangChain inside a scope, for parent documents."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from langchain_core.documents import Document
from langchain_core.stores import BaseStore

from .. import ScopeError
from ._common import id_list
from ._guard import Guard, Metadata, Record, detached, kept
from ._locks import locked

_PAGE = 1_000


class ScopedDocstore(BaseStore[str, Any]):
    """Its values are documents, or the bytes that a retriever with a `byte_store` makes of them."""

    def __init__(self, store: BaseStore[str, Any], guard: Guard) -> None:
        self._store = store
        self._guard = guard

    def mget(self, keys: Sequence[str]) -> list[Any]:
        return self._shown(self._store.mget(id_list(keys)))

    async def amget(self, keys: Sequence[str]) -> list[Any]:
        return self._shown(await self._store.amget(id_list(keys)))

    def mset(self, key_value_pairs: Sequence[tuple[str, Any]]) -> None:
        values = dict(key_value_pairs)
        given = []
        for key, value in values.items():
            metadata = _metadata(value)
            if metadata is None:
                raise ScopeError(
                    f"the value for {key!r} is a {type(value).__name__}, which has no metadata "
                    "to say whose it is; store a Document"
                )
            given.append(metadata)
        stamped = list(map(_with_metadata, values.values(), self._guard.stamped(given)))
        with locked(values):
            self._guard.check_overwrite(self._records(list(values)))
            self._store.mset(list(zip(values, stamped, strict=True)))

    def mdelete(self, keys: Sequence[str]) -> None:
        keys = id_list(keys)
        with locked(keys):
            if doomed := self._guard.changeable(self._records(keys)):
                self._store.mdelete([record.id for record in doomed])

    def yield_keys(self, *, prefix: str | None = None) -> Iterator[str]:
        keys = list(self._store.yield_keys(prefix=prefix))
        for start in range(0, len(keys), _PAGE):
            records = self._records(keys[start : start + _PAGE])
            readable = self._guard.readable([record.metadata for record in records])
            yield from (record.id for record in kept(records, readable))

    def _records(self, keys: Sequence[str]) -> list[Record]:
        pairs = zip(keys, self._store.mget(keys), strict=True)
        return [Record(key, _metadata(value)) for key, value in pairs if value is not None]

    def _shown(self, values: list[Any]) -> list[Any]:
        shown: list[Any] = []
        for value in values:
            if not self._guard.may_read(_metadata(value)):
                shown.append(None)
            elif isinstance(value, Document):
                shown.append(_with_metadata(value, detached(value.metadata)))
            else:
                shown.append(value)
        return shown


def _metadata(value: Any) -> Metadata | None:
    if isinstance(value, Document):
        return value.metadata
    if not isinstance(value, bytes):
        return None
    try:
        dumped = json.loads(value)
        return (
            dict(dumped["kwargs"].get("metadata", {})) if dumped["id"][-1] == "Document" else None
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def _with_metadata(value: Document | bytes, metadata: dict[str, Any]) -> Document | bytes:
    if isinstance(value, Document):
        return value.model_copy(update={"metadata": metadata})
    dumped = json.loads(value)
    dumped["kwargs"]["metadata"] = metadata
    return json.dumps(dumped).encode()
