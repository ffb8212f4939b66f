"""The rest of a storage context inside a scope: its index store, and its graph stores."""

from dataclasses import replace
from typing import Any

from llama_index.core.data_structs.data_structs import IndexDict, IndexStruct
from llama_index.core.storage.index_store import SimpleIndexStore
from llama_index.core.storage.index_store.types import DEFAULT_PERSIST_PATH, BaseIndexStore

from ._common import in_thread, refuse
from ._llama_index_docstore import ScopedDocstore
from ._llama_index_files import saved
from ._locks import locked


class ScopedIndexStore(BaseIndexStore):
    """A vector index is a list of node ids, of which a scope sees and changes its own.

    Other kinds of index hold text that is drawn from all their nodes, and are refused.
    """

    def __init__(self, store: BaseIndexStore, docstore: ScopedDocstore) -> None:
        self._store = store
        self._docstore = docstore

    def index_structs(self) -> list[IndexStruct]:
        return [self._own_part(each) for each in self._store.index_structs() if _is_known(each)]

    def get_index_struct(self, struct_id: str | None = None) -> IndexStruct | None:
        struct = self._store.get_index_struct(struct_id)
        return self._own_part(struct) if _is_known(struct) else None

    def add_index_struct(self, index_struct: IndexStruct) -> None:
        with locked([index_struct.index_id]):
            self._merge(index_struct, self._store, keeps_unknown=False)

    def delete_index_struct(self, key: str) -> None:
        refuse("delete_index_struct")

    def persist(self, persist_path: str = DEFAULT_PERSIST_PATH, fs: Any = None) -> None:
        if isinstance(self._store, SimpleIndexStore):
            load = SimpleIndexStore.from_persist_path
            with saved(persist_path, fs, load, SimpleIndexStore()) as file:
                for struct in self.index_structs():
                    self._merge(struct, file, keeps_unknown=True)

    async_index_structs = in_thread(index_structs)
    aget_index_struct = in_thread(get_index_struct)
    async_add_index_struct = in_thread(add_index_struct)
    adelete_index_struct = in_thread(delete_index_struct)

    def _own_part(self, struct: Any) -> IndexStruct:
        exists = self._docstore.document_exists
        nodes = {key: id for key, id in struct.nodes_dict.items() if exists(id)}
        return IndexDict(index_id=struct.index_id, nodes_dict=nodes)

    def _merge(self, struct: Any, into: BaseIndexStore, keeps_unknown: bool) -> None:
        """A file may list nodes that another process has added, and that our docstore lacks."""
        stored: Any = into.get_index_struct(struct.index_id) or IndexDict(struct.index_id)
        for each in (struct, stored):
            if not _is_known(each):
                raise NotImplementedError(
                    f"only a VectorStoreIndex can be kept inside a scope, not {type(each).__name__}"
                )
        guard = self._docstore._guard
        nodes = dict(struct.nodes_dict)
        for key, id in stored.nodes_dict.items():
            records = self._docstore._records([id])
            if not guard.changeable(records) and (records or keeps_unknown):
                nodes[key] = id
        into.add_index_struct(replace(stored, nodes_dict=nodes))


def _is_known(struct: object) -> bool:
    return type(struct) is IndexDict


class NoGraphStore:
    """Every context has a graph store. Its triples have no metadata, so a scope has none."""

    def persist(self, persist_path: str, fs: Any = None) -> None:
        """A context cannot be loaded without this file."""
        from llama_index.core.graph_stores import SimpleGraphStore

        with saved(persist_path, fs, SimpleGraphStore.from_persist_path, SimpleGraphStore()):
            pass

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        refuse(f"graph_store.{name}")
