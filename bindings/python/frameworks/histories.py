"""Random histories of two tenants on one store, beside a model that shares no code with a scope.

FILTERC_HISTORIES is their number over all stores, of which each plays its `share`. Without it, a
store plays just enough to call each method twice. FILTERC_SEED picks others.
"""

import asyncio
import copy
import inspect
import itertools
import math
import os
import random
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import pytest
from filterc import ScopeError, ScopeWarning
from harness import Metadata
from langchain_stores import id_of

STEPS = 8
IDS = [id_of(at) for at in range(1, 8)]
SOURCES = ["handbook", "minutes"]
# Each is a stack of scopes: two tenants, and a user inside the first.
ACTORS: list[list[Metadata]] = [
    [{"tenant": "acme"}],
    [{"tenant": "other"}],
    [{"tenant": "other"}],
    [{"tenant": "acme"}, {"user": "ann"}],
]
SCHEMA = {"version": 1, "fields": dict.fromkeys(("tenant", "user", "kind"), {"type": "string"})}


class Stored(NamedTuple):
    text: str
    metadata: Metadata
    source: str | None = None


class Asked(NamedTuple):
    filter: Metadata | None
    holds: Callable[[Metadata], bool]


def names(metadata: Metadata, field: str) -> list[str]:
    held = metadata.get(field, [])
    return held if isinstance(held, list) else [held]


NO_FILTER = Asked(None, lambda _: True)
FILTERS = [
    Asked({"kind": "a"}, lambda each: each["kind"] == "a"),
    Asked({"kind": {"$ne": "a"}}, lambda each: each["kind"] != "a"),
    Asked({"tenant": {"$ne": ""}}, lambda _: True),
    Asked(
        {"$or": [{"tenant": "other"}, {"kind": "b"}]},
        lambda each: "other" in names(each, "tenant") or each["kind"] == "b",
    ),
]

Move = Callable[["Turn"], None]


class Player:
    """Connects one kind of store to the histories."""

    share: float
    """Of all histories. Slow engines play fewer."""
    moves: dict[str, Move]
    """By the name of each public method that the wrapper offers."""
    holds_lists = True
    has_sources = False

    def stock(self) -> Any:
        raise NotImplementedError

    def reset(self, records: dict[str, Stored]) -> None:
        raise NotImplementedError

    def dump(self) -> dict[str, Stored]:
        """All that is stored, read without a wrapper."""
        raise NotImplementedError

    def wrap(self, store: Any, always: Metadata) -> Any:
        raise NotImplementedError


class Turn:
    """One call of one method by one actor. It changes the model as the call must the store."""

    def __init__(self, game: "Game", method: str) -> None:
        self.game = game
        self.random = game.random
        self.model = game.model
        self.method = method
        self.scope: Metadata = {}
        self.store = game.player.stock()
        for values in self.random.choice(ACTORS):
            self.scope |= values
            self.store = game.player.wrap(self.store, values)

    def call(self, *args: Any, **kwargs: Any) -> Any:
        result = getattr(self.store, self.method)(*args, **kwargs)
        return self.game.loop.run_until_complete(result) if inspect.isawaitable(result) else result

    def ids(self) -> list[str]:
        return self.random.sample(IDS, self.random.randint(1, 4))

    def asked(self) -> Asked:
        return self.random.choice([NO_FILTER, *FILTERS])

    def owns(self, metadata: Metadata) -> bool:
        return all(names(metadata, field) == [value] for field, value in self.scope.items())

    def visible(self, asked: Asked = NO_FILTER, ids: Iterable[str] = IDS) -> dict[str, Stored]:
        stored = {id: self.model[id] for id in ids if id in self.model}
        return {
            id: each
            for id, each in stored.items()
            if all(value in names(each.metadata, field) for field, value in self.scope.items())
            and asked.holds(each.metadata)
        }

    def own(self, asked: Asked = NO_FILTER, ids: Iterable[str] = IDS) -> list[str]:
        return [id for id, each in self.visible(asked, ids).items() if self.owns(each.metadata)]

    def sees(
        self, texts: Iterable[str], asked: Asked = NO_FILTER, ids: Iterable[str] = IDS
    ) -> None:
        assert sorted(texts) == sorted(each.text for each in self.visible(asked, ids).values())

    def deletes(self, ids: Iterable[str]) -> None:
        for id in list(ids):
            del self.model[id]

    def of_source(self, source: str) -> list[str]:
        return [id for id, each in self.model.items() if each.source == source]

    def batch(self) -> dict[str, Stored]:
        claims: list[Any] = ["acme", "other", ["acme", "other"]]
        batch = {}
        for id in self.random.sample(IDS, self.random.randint(1, 2)):
            batch[id] = self.game.document()
            if self.random.random() < 0.2:
                batch[id].metadata["tenant"] = self.random.choice(claims)
        return batch

    def writes(self, batch: dict[str, Stored], write: Callable[[], object]) -> None:
        """All of the batch is stored with the scope's values, or none of it."""
        given = copy.deepcopy(batch)
        new = {id: each._replace(metadata=self.scope | each.metadata) for id, each in given.items()}
        touched = [*new.values(), *(self.model[id] for id in batch if id in self.model)]
        if all(self.owns(each.metadata) for each in touched):
            write()
            self.model.update(new)
        else:
            with pytest.raises(ScopeError):
                write()
        assert batch == given, "the caller's metadata was changed"


class Game:
    def __init__(self, player: Player, seed: str, loop: asyncio.AbstractEventLoop) -> None:
        self.player = player
        self.loop = loop
        self.random = random.Random(seed)
        self.serial = itertools.count(1)
        owners: list[Any] = [None, "acme", "other", "other"]
        if player.holds_lists:
            owners.append(["acme", "other"])
        self.model: dict[str, Stored] = {}
        for id, owner in zip(self.random.sample(IDS, len(owners)), owners, strict=True):
            self.model[id] = self.document()
            if owner is not None:
                self.model[id].metadata["tenant"] = owner
        player.reset(copy.deepcopy(self.model))

    def document(self) -> Stored:
        pick = self.random.choice
        metadata = {"kind": pick("ab"), "user": pick(["ann", "ann", "bob"])}
        source = pick(SOURCES) if self.player.has_sources else None
        return Stored(str(next(self.serial)), metadata, source)


LOOP = asyncio.new_event_loop()


def play(player: Player) -> None:
    seed = os.environ.get("FILTERC_SEED", "1")
    wanted = math.ceil(player.share * int(os.environ.get("FILTERC_HISTORIES", "0")))
    count = max(wanted, math.ceil(2 * len(player.moves) / STEPS))
    methods = _decks(sorted(player.moves), random.Random(seed))
    start = time.perf_counter()
    with warnings.catch_warnings():
        # The engine's filter must hold by itself, without the check of its hits.
        warnings.simplefilter("error", ScopeWarning)
        for history in range(count):
            game = Game(player, f"{seed}/{history}", LOOP)
            for step, method in enumerate(itertools.islice(methods, STEPS)):
                try:
                    player.moves[method](Turn(game, method))
                    assert player.dump() == game.model
                except (Exception, pytest.fail.Exception) as error:
                    place = f"seed {seed}, history {history}, step {step}: {method}"
                    raise AssertionError(place) from error
    print(f"\n{type(player).__name__}: {count} histories, {time.perf_counter() - start:.0f} s")


def _decks(methods: list[str], shuffler: random.Random) -> Iterator[str]:
    """Random order, in which no method is left out."""
    while True:
        yield from shuffler.sample(methods, len(methods))


def check_classified(player: Player, refused: Iterable[str], harmless: Iterable[str] = ()) -> None:
    """Each public member of the stock store is played, refused, or touches no record."""
    player.reset({})
    stock = player.stock()
    public = {name for name in dir(type(stock)) if not name.startswith("_")}
    unplayed = public - player.moves.keys() - set(harmless)
    assert sorted(unplayed - set(refused)) == [], "offer these in the wrapper, or list them"
    wrapped = player.wrap(stock, {"tenant": "acme"})
    for name in unplayed:
        with pytest.raises((AttributeError, NotImplementedError), match=f"{name}|then wrap it"):
            result = getattr(wrapped, name)(*([[], None] if "from_" in name else []))
            LOOP.run_until_complete(result)
