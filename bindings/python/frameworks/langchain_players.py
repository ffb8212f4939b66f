"""LangChain's stores in the histories."""

import inspect
from typing import Any

import langchain_postgres
import langchain_stores as stores
from filterc.integrations import langchain
from harness import VECTOR, Metadata
from histories import FILTERS, LOOP, SCHEMA, Move, Player, Stored, Turn
from langchain_core.documents import Document
from langchain_core.stores import InMemoryStore
from langchain_core.vectorstores import VectorStore

K = 20


def texts_of(hits: list[Any]) -> list[str]:
    return [(hit[0] if isinstance(hit, tuple) else hit).page_content for hit in hits]


def search(turn: Turn) -> None:
    asked = turn.asked()
    query = VECTOR if "by_vector" in turn.method else "q"
    turn.sees(texts_of(turn.call(query, k=K, filter=asked.filter)), asked)


def search_by_type(turn: Turn) -> None:
    asked = turn.asked()
    hits = turn.call("q", turn.random.choice(["similarity", "mmr"]), k=K, filter=asked.filter)
    turn.sees(texts_of(hits), asked)


def retrieve(turn: Turn) -> None:
    asked = turn.asked()
    retriever = turn.call(search_kwargs={"k": K, "filter": asked.filter})
    if "aadd_texts" in turn.game.player.moves:
        turn.sees(texts_of(LOOP.run_until_complete(retriever.ainvoke("q"))), asked)
    if "add_texts" in turn.game.player.moves:
        turn.sees(texts_of(retriever.invoke("q")), asked)


def get_by_ids(turn: Turn) -> None:
    ids = turn.ids()
    turn.sees(texts_of(turn.call(ids)), ids=ids)


def add_texts(turn: Turn) -> None:
    batch = turn.batch()
    texts = [each.text for each in batch.values()]
    metadata = [each.metadata for each in batch.values()]
    given: list[Any] = [texts]
    if "embeddings" in turn.method:
        vectors = stores.Near().embed_documents(texts)
        is_paired = "OpenSearch" in type(turn.game.player).__name__
        given = [list(zip(texts, vectors, strict=True))] if is_paired else [texts, vectors]
    turn.writes(batch, lambda: turn.call(*given, metadata, ids=list(batch)))


def add_documents(turn: Turn) -> None:
    batch = turn.batch()
    documents = [Document(each.text, id=id, metadata=each.metadata) for id, each in batch.items()]
    turn.writes(batch, lambda: turn.call(documents))
    assert [each.metadata for each in documents] == [each.metadata for each in batch.values()]


def delete(turn: Turn) -> None:
    ids = turn.ids()
    asked = turn.random.choice(FILTERS)
    ways: list[tuple[dict[str, Any], list[str]]] = [
        ({"ids": ids}, turn.own(ids=ids)),
        ({"ids": []}, []),
        ({"filter": asked.filter}, turn.own(asked)),
        ({"ids": ids, "filter": asked.filter}, turn.own(asked, ids)),
        ({"delete_all": True}, turn.own()),
    ]
    keywords, doomed = turn.random.choice(ways)
    turn.call(**keywords)
    turn.deletes(doomed)


MOVES: dict[str, Move] = dict.fromkeys(langchain.SEARCHES, search) | {
    "search": search_by_type,
    "get_by_ids": get_by_ids,
    "add_texts": add_texts,
    "add_embeddings": add_texts,
    "add_documents": add_documents,
    "delete": delete,
}


class Vectors(Player):
    harness: type[stores.LangChain]
    prefixes: tuple[str, ...] = ("", "a")
    """Of the methods that work: a `PGVector` is either sync or async."""
    schema: Metadata | None = None

    def __init__(self, url: str) -> None:
        self.stores = self.harness(url)
        self.reset({stores.id_of(1): Stored("1", {"tenant": "acme", "user": "ann", "kind": "a"})})
        self.moves = {"as_retriever": retrieve}
        self.lacking: set[str] = set()
        for prefix in ("", "a"):
            for name, move in MOVES.items():
                if prefix in self.prefixes and self.works_in_stock(prefix + name, move):
                    self.moves[prefix + name] = move
                else:
                    self.lacking.add(prefix + name)

    def works_in_stock(self, name: str, move: Move) -> bool:
        if move is not search and move is not get_by_ids:
            return hasattr(self.stock(), name)
        query = [stores.id_of(1)] if move is get_by_ids else VECTOR if "by_vector" in name else "q"
        try:
            found = getattr(self.stock(), name)(query)
            if inspect.isawaitable(found):
                LOOP.run_until_complete(found)
        except (AttributeError, NotImplementedError):
            return False
        return True

    def stock(self) -> Any:
        return self.stores.store

    def wrap(self, store: VectorStore, always: Metadata) -> Any:
        return langchain.wrap(store, always, schema=self.schema)

    def empty(self) -> None:
        self.stores.empty()

    def reset(self, records: dict[str, Stored]) -> None:
        self.empty()
        if records:
            texts = [each.text for each in records.values()]
            metadata = [each.metadata for each in records.values()]
            self.stores.store.add_texts(texts, metadata, ids=list(records))


class InMemory(Vectors):
    harness = stores.InMemory
    share = 0.21

    def dump(self) -> dict[str, Stored]:
        return {
            id: Stored(each["text"], each["metadata"]) for id, each in self.stock().store.items()
        }


class PGVector(Vectors):
    harness = stores.PGVector
    share = 0.025
    prefixes: tuple[str, ...] = ("",)

    def dump(self) -> dict[str, Stored]:
        rows = self.stores.execute("SELECT id, document, cmetadata FROM langchain_pg_embedding")
        return {id: Stored(text, metadata) for id, text, metadata in rows}


class PGVectorAsync(PGVector):
    prefixes = ("a",)

    def __init__(self, url: str) -> None:
        address = stores.PGVector(url).address()
        self.store = langchain_postgres.PGVector(stores.Near(), connection=address, async_mode=True)
        LOOP.run_until_complete(self.store.__apost_init__())
        super().__init__(url)

    def stock(self) -> Any:
        return self.store


class PGVectorStore(Vectors):
    harness = stores.PGVectorStore
    share = 0.025

    def dump(self) -> dict[str, Stored]:
        found = self.stock().get()
        rows = zip(found["ids"], found["documents"], found["metadatas"], strict=True)
        return {id: Stored(text, without_nulls(metadata)) for id, text, metadata in rows}


class PGVectorStoreWithColumns(PGVectorStore):
    holds_lists = False

    def empty(self) -> None:
        typed: Any = self.stores
        if typed.store is None:
            typed.create("with_columns", {"tenant": "text"})
        super().empty()


class Qdrant(Vectors):
    harness = stores.Qdrant
    share = 0.03

    def dump(self) -> dict[str, Stored]:
        points, _ = self.stock().client.scroll("c", limit=K)
        payloads = {point.id: point.payload for point in points}
        found = {}
        for id, payload in payloads.items():
            # In local mode, LangChain's own additions to a hit may end up in the payload.
            metadata = {name: held for name, held in payload["metadata"].items() if name[0] != "_"}
            found[id] = Stored(payload["page_content"], metadata)
        return found


class QdrantWithSchema(Qdrant):
    schema = SCHEMA
    holds_lists = False


def without_nulls(metadata: Metadata) -> Metadata:
    return {name: held for name, held in metadata.items() if held is not None}


def mget(turn: Turn) -> None:
    ids = turn.ids()
    found = turn.call(ids)
    assert [each is not None for each in found] == [id in turn.visible() for id in ids]
    turn.sees(texts_of([each for each in found if each]), ids=ids)


def mset(turn: Turn) -> None:
    batch = turn.batch()
    pairs = [(id, Document(each.text, metadata=each.metadata)) for id, each in batch.items()]
    turn.writes(batch, lambda: turn.call(pairs))
    assert [each.metadata for _, each in pairs] == [each.metadata for each in batch.values()]


def mdelete(turn: Turn) -> None:
    ids = turn.ids()
    turn.call(ids)
    turn.deletes(turn.own(ids=ids))


def yield_keys(turn: Turn) -> None:
    async def collect(keys: Any) -> list[str]:
        return [key async for key in keys]

    keys = turn.call()
    if inspect.isasyncgen(keys):
        keys = LOOP.run_until_complete(collect(keys))
    assert sorted(keys) == sorted(turn.visible())


class Docstore(Player):
    share = 0.1
    moves = {
        prefix + move.__name__: move
        for move in (mget, mset, mdelete, yield_keys)
        for prefix in ("", "a")
    }
    lacking: set[str] = set()

    def __init__(self, url: str) -> None:
        self.store = InMemoryStore()

    def stock(self) -> Any:
        return self.store

    def wrap(self, store: Any, always: Metadata) -> Any:
        return langchain.wrap(store, always)

    def reset(self, records: dict[str, Stored]) -> None:
        documents = {
            id: Document(each.text, metadata=each.metadata) for id, each in records.items()
        }
        self.store.store = documents

    def dump(self) -> dict[str, Stored]:
        return {
            id: Stored(each.page_content, each.metadata) for id, each in self.store.store.items()
        }


PLAYERS = [
    *(InMemory, PGVector, PGVectorAsync, PGVectorStore, PGVectorStoreWithColumns),
    *(Qdrant, QdrantWithSchema, Docstore),
]
SYNC_VECTOR_STORES = [InMemory, PGVector, PGVectorStore, Qdrant]
