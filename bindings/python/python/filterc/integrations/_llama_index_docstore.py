"""A docstore of LlamaIndex inside a scope."""

from collections.abc import Sequence
from typing import Any

from llama_index.core.schema import BaseNode
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.core.storage.docstore.types import (
    DEFAULT_PERSIST_PATH,
    BaseDocumentStore,
    RefDocInfo,
)
from llama_index.core.storage.docstore.utils import json_to_doc

from . import _llama_index_hashes as hashes
from ._common import in_thread, require
from ._guard import Guard, Record, detached, refuse_id
from ._llama_index_files import saved
from ._llama_index_nodes import shown, stamped
from ._locks import locked


class ScopedDocstore(BaseDocumentStore):
    """Three collections lie under it: nodes, their hashes, and the nodes of each source.

    The store's own deletions go from a source to all its nodes, and back, whoever they belong to.
    So this one changes the collections itself.
    """

    def __init__(self, store: Any, guard: Guard) -> None:
        require(
            store, "_kvstore", "_node_collection", "_metadata_collection", "_ref_doc_collection"
        )
        self._store = store
        self._kv = store._kvstore
        self._guard = guard

    @property
    def docs(self) -> dict[str, BaseNode]:
        stored = self._kv.get_all(self._store._node_collection)
        readable = self._guard.readable([_record(*each).metadata for each in stored.items()])
        hidden = {id for id, ok in zip(stored, readable, strict=True) if not ok}
        return {
            id: shown(self._guard, json_to_doc(data), hidden.__contains__)
            for id, data in stored.items()
            if id not in hidden
        }

    def get_document(self, doc_id: str, raise_error: bool = True) -> BaseNode | None:
        node: BaseNode | None = self._store.get_document(doc_id, raise_error=False)
        if node is not None and self._guard.may_read(node.metadata):
            return shown(self._guard, node, self._is_hidden)
        if raise_error:
            raise ValueError(f"doc_id {doc_id} not found.")
        return None

    def document_exists(self, doc_id: str) -> bool:
        return any(self._guard.may_read(record.metadata) for record in self._records([doc_id]))

    def add_documents(
        self,
        docs: Sequence[BaseNode],
        allow_update: bool = True,
        batch_size: int | None = None,
        store_text: bool = True,
    ) -> None:
        docs = list(docs)
        nodes = stamped(self._guard, docs)
        ids = [node.node_id for node in nodes]
        with locked([*ids, *(node.ref_doc_id for node in nodes if node.ref_doc_id)]):
            self._guard.check_overwrite(self._records(ids))
            if not store_text:
                for given in docs:
                    self._set_hash(given.node_id, given.hash)
                return
            for id in ids:
                if hashes.has_other_tenants(self._guard, self._entry(id)):
                    refuse_id(id)
            # The store would leave a node listed under the source that it had before.
            old_sources = {id: self._entry(id).get("ref_doc_id") for id in ids}
            self._store.add_documents(nodes, allow_update, batch_size)
            for given in docs:
                old_source = old_sources[given.node_id]
                if old_source is not None and old_source != given.ref_doc_id:
                    self._unlist(given.node_id, old_source)
                # Callers compare it with the hash of their node, which lacks the scope's values.
                self._set_hash(given.node_id, given.hash)

    def delete_document(self, doc_id: str, raise_error: bool = True) -> None:
        source = self._entry(doc_id).get("ref_doc_id")
        with locked(filter(None, [doc_id, source])):
            records = self._records([doc_id])
            doomed = self._guard.changeable(records)
            if doomed:
                self._remove(doc_id)
                if source is not None and self.get_ref_doc_info(source) is None:
                    self._remove_source(source)
            elif not records:
                self._set_hash(doc_id, None)
        if raise_error and not doomed:
            raise ValueError(f"doc_id {doc_id} not found.")

    def get_ref_doc_info(self, ref_doc_id: str) -> RefDocInfo | None:
        return self._own_part(self._store.get_ref_doc_info(ref_doc_id))

    def get_all_ref_doc_info(self) -> dict[str, RefDocInfo]:
        stored = self._store.get_all_ref_doc_info() or {}
        return {id: own for id, info in stored.items() if (own := self._own_part(info))}

    def ref_doc_exists(self, ref_doc_id: str) -> bool:
        return self.get_ref_doc_info(ref_doc_id) is not None

    def delete_ref_doc(self, ref_doc_id: str, raise_error: bool = True) -> None:
        info = self.get_ref_doc_info(ref_doc_id)
        if info is None and raise_error:
            raise ValueError(f"ref_doc_id {ref_doc_id} not found.")
        ids = info.node_ids if info else []
        with locked([ref_doc_id, *ids]):
            for record in self._guard.changeable(self._records(ids)):
                self._remove(record.id)
            self._remove_source(ref_doc_id)

    def get_document_hash(self, doc_id: str) -> str | None:
        entry = self._entry(doc_id)
        if self._records([doc_id]):
            return entry.get("doc_hash") if self.document_exists(doc_id) else None
        info = self._store.get_ref_doc_info(doc_id)
        own = self._own_part(info)
        # A hash from before there were scopes holds for the tenant that has all of the source.
        if own is not None and own.node_ids == info.node_ids and hashes.BY_SCOPE not in entry:
            return entry.get("doc_hash")
        return hashes.own_hash(self._guard, entry)

    def get_all_document_hashes(self) -> dict[str, str]:
        ids = list(self._kv.get_all(self._store._metadata_collection))
        found = {self.get_document_hash(id): id for id in ids}
        return {hash: id for hash, id in found.items() if hash and hash != hashes.OUTDATED}

    def set_document_hash(self, doc_id: str, doc_hash: str) -> None:
        self.set_document_hashes({doc_id: doc_hash})

    def set_document_hashes(self, doc_hashes: dict[str, str]) -> None:
        with locked(doc_hashes):
            self._guard.check_overwrite(self._records(list(doc_hashes)))
            for id, hash in doc_hashes.items():
                self._set_hash(id, hash)

    def persist(self, persist_path: str = DEFAULT_PERSIST_PATH, fs: Any = None) -> None:
        """The file gets this scope's nodes, and keeps the others that it has."""
        if not isinstance(self._store, SimpleDocumentStore):
            return
        namespace = self._store._namespace

        def load(path: str, fs: Any) -> SimpleDocumentStore:
            return SimpleDocumentStore.from_persist_path(path, namespace, fs)

        with saved(persist_path, fs, load, SimpleDocumentStore(namespace=namespace)) as file:
            ScopedDocstore(file, self._guard)._become(self)

    async_add_documents = in_thread(add_documents)
    aget_document = in_thread(get_document)
    adocument_exists = in_thread(document_exists)
    adelete_document = in_thread(delete_document)
    aget_ref_doc_info = in_thread(get_ref_doc_info)
    aget_all_ref_doc_info = in_thread(get_all_ref_doc_info)
    aref_doc_exists = in_thread(ref_doc_exists)
    adelete_ref_doc = in_thread(delete_ref_doc)
    aget_document_hash = in_thread(get_document_hash)
    aget_all_document_hashes = in_thread(get_all_document_hashes)
    aset_document_hash = in_thread(set_document_hash)
    aset_document_hashes = in_thread(set_document_hashes)

    def _records(self, ids: Sequence[str]) -> list[Record]:
        found = ((id, self._kv.get(id, self._store._node_collection)) for id in ids)
        return [_record(id, data) for id, data in found if data is not None]

    def _is_hidden(self, id: str) -> bool:
        return not all(self._guard.may_read(record.metadata) for record in self._records([id]))

    def _entry(self, id: str) -> hashes.Entry:
        entry: hashes.Entry = self._kv.get(id, self._store._metadata_collection) or {}
        return entry

    def _own_part(self, info: RefDocInfo | None) -> RefDocInfo | None:
        records = self._records(info.node_ids if info else [])
        own = [record for record in records if self._guard.may_read(record.metadata)]
        if not own:
            return None
        return RefDocInfo([record.id for record in own], detached(own[0].metadata or {}))

    def _set_hash(self, id: str, hash: str | None) -> None:
        """A node's hash belongs to whoever has the node, which the caller has checked."""
        entry = self._entry(id)
        is_node = bool(self._records([id]))
        if hash is None and hashes.BY_SCOPE not in entry and self._store.ref_doc_exists(id):
            # The hash from before there were scopes stays with the nodes that others have left.
            return
        new = entry | {"doc_hash": hash} if is_node else hashes.with_hash(self._guard, entry, hash)
        if new is None:
            self._kv.delete(id, self._store._metadata_collection)
        else:
            self._kv.put(id, new, self._store._metadata_collection)

    def _remove(self, id: str) -> None:
        source = self._entry(id).get("ref_doc_id")
        self._kv.delete(id, self._store._node_collection)
        self._kv.delete(id, self._store._metadata_collection)
        if source is not None:
            self._unlist(id, source)

    def _remove_source(self, id: str) -> None:
        """A source is a hash, or is stored as a node itself."""
        records = self._records([id])
        if not records:
            self._set_hash(id, None)
        elif self._guard.changeable(records):
            self._remove(id)

    def _unlist(self, id: str, source: str) -> None:
        info = self._store.get_ref_doc_info(source)
        others = self._records([each for each in info.node_ids if each != id] if info else [])
        if others:
            rest = {"node_ids": [each.id for each in others], "metadata": others[0].metadata}
            self._kv.put(source, rest, self._store._ref_doc_collection)
        else:
            self._kv.delete(source, self._store._ref_doc_collection)

    def _become(self, current: "ScopedDocstore") -> None:
        """Replaces this scope's part with what `current` has."""
        guard = self._guard
        saved_ids = list(self._kv.get_all(self._store._node_collection))
        for record in guard.changeable(self._records(saved_ids)):
            self._remove(record.id)
        for id in self.get_all_document_hashes().values():
            if not self._records([id]):
                self._set_hash(id, None)
        for id, node in current.docs.items():
            if guard.may_change(node.metadata):
                guard.check_overwrite(self._records([id]))
                # Whole, with the links that this scope does not see.
                node = current._store.get_document(id)
            if not self._records([id]):
                self._store.add_documents([node])
                self._set_hash(id, current.get_document_hash(id))
        for id in list(current._kv.get_all(current._store._metadata_collection)):
            if not self._records([id]) and (hash := current.get_document_hash(id)):
                if hash != hashes.OUTDATED or current.ref_doc_exists(id):
                    self._set_hash(id, hash)


def _record(id: str, stored: dict[str, Any]) -> Record:
    fields = stored.get("__data__")
    if isinstance(fields, dict) and "metadata" in fields:
        return Record(id, fields["metadata"])
    # Older versions wrote other forms.
    return Record(id, json_to_doc(stored).metadata)
