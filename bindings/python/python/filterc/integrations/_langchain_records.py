"""The record manager of LangChain's `index()` inside a scope."""

from collections.abc import Sequence
from typing import Any

from langchain_core.indexing import RecordManager

from ._guard import Guard


class ScopedRecords(RecordManager):
    """Its records have no metadata, so each scope keeps its keys and sources under a prefix."""

    def __init__(self, store: RecordManager, guard: Guard) -> None:
        super().__init__(store.namespace)
        self._store = store
        self._guard = guard
        self._prefix = "" if guard.scope.is_unrestricted else f"{guard.digest}:"

    def _stored(self, names: Sequence[str | None] | None) -> Any:
        if names is None:
            return None
        return [None if name is None else f"{self._prefix}{name}" for name in names]

    def _own(self, keys: list[str], limit: int | None) -> list[str]:
        own = [key.removeprefix(self._prefix) for key in keys if key.startswith(self._prefix)]
        return own[: limit or None]

    def create_schema(self) -> None:
        self._store.create_schema()

    async def acreate_schema(self) -> None:
        await self._store.acreate_schema()

    def get_time(self) -> float:
        return self._store.get_time()

    async def aget_time(self) -> float:
        return await self._store.aget_time()

    def update(
        self,
        keys: Sequence[str],
        *,
        group_ids: Sequence[str | None] | None = None,
        time_at_least: float | None = None,
    ) -> None:
        groups = self._stored(group_ids)
        self._store.update(self._stored(keys), group_ids=groups, time_at_least=time_at_least)

    async def aupdate(
        self,
        keys: Sequence[str],
        *,
        group_ids: Sequence[str | None] | None = None,
        time_at_least: float | None = None,
    ) -> None:
        groups = self._stored(group_ids)
        await self._store.aupdate(self._stored(keys), group_ids=groups, time_at_least=time_at_least)

    def exists(self, keys: Sequence[str]) -> list[bool]:
        return self._store.exists(self._stored(keys))

    async def aexists(self, keys: Sequence[str]) -> list[bool]:
        return await self._store.aexists(self._stored(keys))

    def list_keys(
        self,
        *,
        before: float | None = None,
        after: float | None = None,
        group_ids: Sequence[str] | None = None,
        limit: int | None = None,
    ) -> list[str]:
        groups = self._stored(group_ids)
        return self._own(self._store.list_keys(before=before, after=after, group_ids=groups), limit)

    async def alist_keys(
        self,
        *,
        before: float | None = None,
        after: float | None = None,
        group_ids: Sequence[str] | None = None,
        limit: int | None = None,
    ) -> list[str]:
        groups = self._stored(group_ids)
        keys = await self._store.alist_keys(before=before, after=after, group_ids=groups)
        return self._own(keys, limit)

    def delete_keys(self, keys: Sequence[str]) -> None:
        self._store.delete_keys(self._stored(keys))

    async def adelete_keys(self, keys: Sequence[str]) -> None:
        await self._store.adelete_keys(self._stored(keys))
