"""Haystack's stores in the histories."""

from typing import Any

import haystack_stores as stores
import pytest
from filterc import ScopeError
from filterc.integrations.haystack import wrap
from harness import VECTOR, Metadata
from haystack import Document
from haystack.document_stores.types import DuplicatePolicy
from histories import FILTERS, Move, Player, Stored, Turn


def documents_of(records: dict[str, Stored]) -> list[Document]:
    return [
        Document(id, f"text {each.text}", meta=each.metadata, embedding=VECTOR)
        for id, each in records.items()
    ]


def number_of(document: Any) -> str:
    number: str = document.content.removeprefix("text ")
    return number


def write(turn: Turn) -> None:
    batch = turn.batch()
    documents = documents_of(batch)
    turn.writes(batch, lambda: turn.call(documents, DuplicatePolicy.OVERWRITE))


def search(turn: Turn) -> None:
    asked = turn.asked()
    query = [VECTOR] if "embedding" in turn.method else ["text"] * ("retrieval" in turn.method)
    turn.sees(map(number_of, turn.call(*query, filters=asked.filter)), asked)


def count(turn: Turn) -> None:
    assert turn.call() == len(turn.visible())


def count_by_filter(turn: Turn) -> None:
    asked = turn.asked()
    assert turn.call(asked.filter) == len(turn.visible(asked))


def users(turn: Turn) -> list[str]:
    return sorted({each.metadata["user"] for each in turn.visible().values()})


def count_unique(turn: Turn) -> None:
    assert turn.call({}, ["user"]) == {"user": len(users(turn))}


def min_max(turn: Turn) -> None:
    found = users(turn)
    assert turn.call("user") == {"min": min(found, default=None), "max": max(found, default=None)}


def unique_values(turn: Turn) -> None:
    assert turn.call("user") == (users(turn), len(users(turn)))


def fields_info(turn: Turn) -> None:
    assert ("user" in turn.call()) == bool(turn.visible())


def delete(turn: Turn) -> None:
    ids = turn.ids()
    turn.call(ids)
    turn.deletes(turn.own(ids=ids))


def delete_all(turn: Turn) -> None:
    turn.call()
    turn.deletes(turn.own())


def delete_by_filter(turn: Turn) -> None:
    asked = turn.random.choice(FILTERS)
    assert turn.call(asked.filter) == len(turn.own(asked))
    turn.deletes(turn.own(asked))


def update(turn: Turn) -> None:
    asked = turn.random.choice(FILTERS)
    changes: list[Metadata] = [{"kind": "b"}, {"user": "bob"}, {"tenant": "acme"}]
    meta = turn.random.choice([*changes, {"tenant": ["acme", "other"]}])
    old = {id: turn.model[id] for id in turn.own(asked)}
    new = {id: each._replace(metadata=each.metadata | meta) for id, each in old.items()}
    if all(turn.owns(each.metadata) for each in new.values()):
        assert turn.call(asked.filter, meta) == len(new)
        turn.model.update(new)
    else:
        with pytest.raises(ScopeError):
            turn.call(asked.filter, meta)


MOVES: dict[str, Move] = {
    "write_documents": write,
    "filter_documents": search,
    "bm25_retrieval": search,
    "embedding_retrieval": search,
    "_embedding_retrieval": search,
    "_keyword_retrieval": search,
    "count_documents": count,
    "count_documents_by_filter": count_by_filter,
    "count_unique_metadata_by_filter": count_unique,
    "get_metadata_field_min_max": min_max,
    "get_metadata_field_unique_values": unique_values,
    "get_metadata_fields_info": fields_info,
    "delete_documents": delete,
    "delete_all_documents": delete_all,
    "delete_by_filter": delete_by_filter,
    "update_by_filter": update,
}


class InMemory(Player):
    harness = stores.InMemory
    share = 0.15

    def __init__(self, url: str) -> None:
        self.store = self.harness(url).create()
        both = {name + suffix: MOVES[name] for name in MOVES for suffix in ("", "_async")}
        self.moves = {name: move for name, move in both.items() if hasattr(self.store, name)}

    def stock(self) -> Any:
        return self.store

    def wrap(self, store: Any, always: Metadata) -> Any:
        return wrap(store, always)

    def reset(self, records: dict[str, Stored]) -> None:
        self.store.delete_documents(list(self.dump()))
        if records:
            self.store.write_documents(documents_of(records))

    def dump(self) -> dict[str, Stored]:
        return {
            each.id: Stored(number_of(each), each.meta) for each in self.store.filter_documents()
        }


class Pgvector(InMemory):
    harness = stores.Pgvector
    share = 0.035


PLAYERS = [InMemory, Pgvector]
