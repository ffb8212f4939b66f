"""LlamaIndex's stores in the histories."""

import json
import tempfile
from typing import Any

import llama_index_stores as stores
import pytest
from filterc import ScopeError
from filterc.integrations.llama_index import wrap
from harness import VECTOR, Metadata
from histories import FILTERS, IDS, NO_FILTER, SOURCES, Move, Player, Stored, Turn
from llama_index.core.schema import NodeRelationship, RelatedNodeInfo, TextNode
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.core.vector_stores import SimpleVectorStore, VectorStoreQuery


def nodes_of(records: dict[str, Stored]) -> list[TextNode]:
    """A store without text keeps the text's number in the vector."""
    return [
        TextNode(
            id_=id,
            text=each.text,
            metadata=each.metadata,
            embedding=[1.0, float(each.text)],
            relationships={NodeRelationship.SOURCE: RelatedNodeInfo(node_id=str(each.source))},
        )
        for id, each in records.items()
    ]


def with_async(moves: dict[str, Move]) -> dict[str, Move]:
    twins = {f"async_{name}" if name.startswith("add") else f"a{name}": name for name in moves}
    return moves | {twin: moves[name] for twin, name in twins.items()}


def add(turn: Turn) -> None:
    batch = turn.batch()
    if isinstance(turn.game.player, Postgres):
        # It would keep the old row beside the new one.
        turn.store.delete_nodes(list(batch))
        turn.deletes(turn.own(ids=batch))
    nodes = nodes_of(batch)
    turn.writes(batch, lambda: turn.call(nodes))
    assert nodes == nodes_of(batch)


def query(turn: Turn) -> None:
    asked: Any = turn.asked()
    mode: Any = turn.random.choice(["default", "mmr"])
    found = turn.call(VectorStoreQuery(VECTOR, 20, filters=asked.filter, mode=mode))
    assert sorted(found.ids) == sorted(turn.visible(asked))
    if found.nodes is not None:
        turn.sees((node.text for node in found.nodes), asked)


def get_nodes(turn: Turn) -> None:
    asked = turn.asked()
    ids = turn.random.choice([turn.ids(), [], None])
    found = turn.call(ids, asked.filter)
    turn.sees((node.text for node in found), asked, IDS if ids is None else ids)


def delete_source(turn: Turn) -> None:
    source = turn.random.choice(SOURCES)
    turn.call(source, **({"raise_error": False} if "ref_doc" in turn.method else {}))
    turn.deletes(turn.own(ids=turn.of_source(source)))


def delete_nodes(turn: Turn) -> None:
    ids = turn.random.choice([turn.ids(), [], None])
    asked = turn.random.choice(FILTERS) if ids is None else turn.asked()
    turn.call(ids, asked.filter)
    turn.deletes(turn.own(asked, IDS if ids is None else ids))


def clear(turn: Turn) -> None:
    turn.call()
    turn.deletes(turn.own())


def persist(turn: Turn) -> None:
    """A new file gets only what the actor sees. One with everything loses nothing."""
    player: Any = turn.game.player
    with tempfile.TemporaryDirectory() as folder:
        turn.call(f"{folder}/own.json")
        player.stock().persist(f"{folder}/all.json")
        turn.call(f"{folder}/all.json")
        if not isinstance(player, Postgres):
            load = type(player.stock()).from_persist_path
            assert player.records(load(f"{folder}/own.json")) == turn.visible()
            assert player.records(load(f"{folder}/all.json")) == turn.model


VECTOR_MOVES = with_async(
    {"add": add, "query": query, "delete": delete_source, "delete_nodes": delete_nodes}
    | {"clear": clear}
) | {"persist": persist}


class Simple(Player):
    share = 0.12
    has_sources = True
    moves = VECTOR_MOVES

    def __init__(self, url: str) -> None:
        self.store: Any
        self.reset({})

    def stock(self) -> Any:
        return self.store

    def wrap(self, store: Any, always: Metadata) -> Any:
        return wrap(store, always)

    def reset(self, records: dict[str, Stored]) -> None:
        self.store = SimpleVectorStore()
        self.store.add(nodes_of(records))

    def dump(self) -> dict[str, Stored]:
        return self.records(self.store)

    def records(self, store: Any) -> dict[str, Stored]:
        found = {}
        for id, stored in store.data.metadata_dict.items():
            metadata = {name: stored[name] for name in stored.keys() & {"tenant", "user", "kind"}}
            text = str(int(store.get(id)[1]))
            found[id] = Stored(text, metadata, store.data.text_id_to_ref_doc_id[id])
        return found


class Postgres(Simple):
    share = 0.035
    moves = VECTOR_MOVES | with_async({"get_nodes": get_nodes})

    def __init__(self, url: str) -> None:
        self.stores = stores.Postgres(url)
        super().__init__(url)

    def reset(self, records: dict[str, Stored]) -> None:
        self.stores.empty()
        self.store = self.stores.store
        self.store.add(nodes_of(records))

    def dump(self) -> dict[str, Stored]:
        rows = self.stores.execute("SELECT node_id, text, metadata_ FROM data_chunks")
        assert len({id for id, _, _ in rows}) == len(rows)
        return {
            id: Stored(text, json.loads(each["_node_content"])["metadata"], each["ref_doc_id"])
            for id, text, each in rows
        }


def get_document(turn: Turn) -> None:
    id = turn.random.choice(IDS)
    node = turn.call(id, raise_error=False)
    turn.sees([node.text] if node else [], ids=[id])


def get_documents(turn: Turn) -> None:
    ids = turn.ids()
    turn.sees((node.text for node in turn.call(ids, raise_error=False)), ids=ids)


def get_node_dict(turn: Turn) -> None:
    id = turn.random.choice(IDS)
    if id in turn.visible():
        turn.sees([turn.call({0: id})[0].text], ids=[id])
    else:
        with pytest.raises(ValueError, match="not found"):
            turn.call({0: id})


def document_exists(turn: Turn) -> None:
    id = turn.random.choice(IDS)
    assert turn.call(id) == (id in turn.visible())


def docs(turn: Turn) -> None:
    turn.sees(node.text for node in turn.store.docs.values())


def delete_document(turn: Turn) -> None:
    id = turn.random.choice(IDS)
    turn.call(id, raise_error=False)
    turn.deletes(turn.own(ids=[id]))


def get_ref_doc_info(turn: Turn) -> None:
    source = turn.random.choice(SOURCES)
    info = turn.call().get(source) if "all" in turn.method else turn.call(source)
    visible = turn.visible(NO_FILTER, turn.of_source(source))
    assert sorted(info.node_ids if info else []) == sorted(visible)
    assert info is None or info.metadata in [each.metadata for each in visible.values()]


def ref_doc_exists(turn: Turn) -> None:
    source = turn.random.choice(SOURCES)
    assert turn.call(source) == bool(turn.visible(NO_FILTER, turn.of_source(source)))


def set_hash(turn: Turn) -> None:
    """The hash names its tenant."""
    id = turn.random.choice([*SOURCES, *turn.model])
    hash = f"{turn.scope['tenant']} {id}"
    given = [{id: hash}] if turn.method.endswith("hashes") else [id, hash]
    if id in SOURCES or id in turn.own():
        turn.call(*given)
        assert turn.store.get_document_hash(id) == hash
    else:
        with pytest.raises(ScopeError):
            turn.call(*given)


def get_hash(turn: Turn) -> None:
    if "all" in turn.method:
        found = turn.call()
    else:
        found = {hash: id for id in [*SOURCES, *IDS] if (hash := turn.call(id))}
    assert set(found.values()) - set(SOURCES) == set(turn.visible())
    assert all(hash.startswith(turn.scope["tenant"]) for hash in found if " " in hash)


class Docstore(Simple):
    share = 0.1
    moves = with_async(
        {
            "add_documents": add,
            "get_document": get_document,
            "get_node": get_document,
            "get_nodes": get_documents,
            "get_node_dict": get_node_dict,
            "document_exists": document_exists,
            "delete_document": delete_document,
            "delete_ref_doc": delete_source,
            "get_ref_doc_info": get_ref_doc_info,
            "get_all_ref_doc_info": get_ref_doc_info,
            "ref_doc_exists": ref_doc_exists,
            "set_document_hash": set_hash,
            "set_document_hashes": set_hash,
            "get_document_hash": get_hash,
            "get_all_document_hashes": get_hash,
        }
    ) | {"docs": docs, "persist": persist}

    def reset(self, records: dict[str, Stored]) -> None:
        self.store = SimpleDocumentStore()
        self.store.add_documents(nodes_of(records))

    def records(self, store: Any) -> dict[str, Stored]:
        nodes = store.docs
        infos = store.get_all_ref_doc_info().items()
        sources = {id: source for source, info in infos for id in info.node_ids}
        assert sources == {id: node.ref_doc_id for id, node in nodes.items()}
        return {id: Stored(node.text, node.metadata, sources[id]) for id, node in nodes.items()}


PLAYERS = [Simple, Postgres, Docstore]
