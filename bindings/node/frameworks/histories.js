// Random histories of two tenants on one store, beside a model that shares no code with a scope.
//
// FILTERC_HISTORIES is their number for each store, and FILTERC_SEED picks others.

import assert from "node:assert/strict";

import { ScopeError } from "filterc";

import { idOf } from "./stores.js";

const STEPS = 8;
const IDS = [1, 2, 3, 4, 5, 6, 7].map(idOf);
/** Each is a stack of scopes: two tenants, and a user inside the first. */
const ACTORS = [[{ tenant: "acme" }], [{ tenant: "other" }], [{ tenant: "other" }], [{ tenant: "acme" }, { user: "ann" }]];

const names = (metadata, field) => [metadata[field] ?? []].flat();

export const NO_FILTER = { filter: undefined, holds: () => true };
export const FILTERS = [
  { filter: { kind: "a" }, holds: ({ kind }) => kind === "a" },
  { filter: { kind: { $nin: ["a"] } }, holds: ({ kind }) => kind !== "a" },
  { filter: 'tenant != ""', holds: () => true },
  { filter: { $or: [{ tenant: "other" }, { kind: "b" }] }, holds: (each) => names(each, "tenant").includes("other") || each.kind === "b" },
];

export class Random {
  constructor(seed) {
    this.state = BigInt(seed);
  }

  /** From 0 to just under 1, by a linear congruence. */
  next() {
    this.state = BigInt.asUintN(64, this.state * 6364136223846793005n + 1442695040888963407n);
    return Number(this.state >> 32n) / 2 ** 32;
  }

  pick(items) {
    return items[Math.floor(this.next() * items.length)];
  }

  sample(items, count) {
    const keyed = items.map((item) => [this.next(), item]);
    return keyed.toSorted(([a], [b]) => a - b).slice(0, count).map(([, item]) => item);
  }
}

/** One call by one actor. It changes the model as the call must the store. */
class Turn {
  constructor(game) {
    this.game = game;
    this.random = game.random;
    this.model = game.model;
    this.scope = {};
    this.store = game.harness.stock;
    for (const always of this.random.pick(ACTORS)) {
      Object.assign(this.scope, always);
      // The engine's filter must hold by itself, without the check of its hits.
      this.store = game.harness.wrap(this.store, { always, onWarning: assert.fail });
    }
  }

  ids() {
    return this.random.sample(IDS, this.random.pick([1, 2, 3, 4]));
  }

  asked(...own) {
    return this.random.pick([NO_FILTER, ...FILTERS, ...own]);
  }

  owns(metadata) {
    return Object.entries(this.scope).every(([field, value]) => names(metadata, field).length === 1 && names(metadata, field)[0] === value);
  }

  visible({ holds } = NO_FILTER, ids = IDS) {
    const isInside = (metadata) => Object.entries(this.scope).every(([field, value]) => names(metadata, field).includes(value));
    return [...this.model.values()].filter(({ id, metadata }) => ids.includes(id) && isInside(metadata) && holds(metadata));
  }

  own(asked, ids) {
    return this.visible(asked, ids).filter(({ metadata }) => this.owns(metadata));
  }

  /** `hits` have an id and metadata. */
  sees(hits, asked, ids) {
    const shown = (records) => records.map(({ id, metadata }) => ({ id, metadata })).toSorted(byId);
    assert.deepEqual(shown(hits), shown(this.visible(asked, ids)));
  }

  deletes(records) {
    for (const { id } of records) this.model.delete(id);
  }

  /** A record, which now and then names a tenant. */
  claimed(id) {
    const record = this.game.record(id);
    if (this.random.next() < 0.2) record.metadata.tenant = this.random.pick(["acme", "other", ["acme", "other"]]);
    return record;
  }

  /** For a store that only inserts, `isAllowed` keeps the actor's own ids out. */
  batch(isAllowed = () => true) {
    return this.random.sample(IDS.filter(isAllowed), this.random.pick([1, 2])).map((id) => this.claimed(id));
  }

  stamped(record) {
    return { ...record, metadata: { ...this.scope, ...record.metadata } };
  }

  /** All of the batch is stored with the scope's values, or nothing happens. */
  async writes(batch, write, deleted = []) {
    const given = structuredClone(batch);
    const written = structuredClone(batch).map((record) => this.stamped(record));
    const touched = [...written, ...batch.flatMap(({ id }) => this.model.get(id) ?? [])];
    if (touched.every(({ metadata }) => this.owns(metadata))) {
      await write();
      this.deletes(deleted);
      for (const record of written) this.model.set(record.id, record);
    } else {
      await assert.rejects(write, ScopeError);
    }
    assert.deepEqual(batch, given, "the caller's metadata was changed");
  }
}

const byId = (a, b) => a.id.localeCompare(b.id);

class Game {
  serial = 0;

  constructor(harness, random) {
    this.harness = harness;
    this.random = random;
    const owners = [{}, { tenant: "acme" }, { tenant: "other" }, { tenant: "other" }, { tenant: ["acme", "other"] }];
    const records = random.sample(IDS, owners.length).map((id, at) => this.record(id, owners[at]));
    this.model = new Map(records.map((record) => [record.id, record]));
  }

  record(id, owner = {}) {
    const metadata = { kind: this.random.pick(["a", "b"]), user: this.random.pick(["ann", "ann", "bob"]), ...owner };
    return { id, text: String(++this.serial), metadata };
  }
}

/** `moves` has a function of a turn for each method that the wrapper offers. */
export async function play(harness, moves) {
  const seed = process.env.FILTERC_SEED ?? "1";
  const random = new Random(seed);
  for (let history = 0; history < Number(process.env.FILTERC_HISTORIES ?? 100); history++) {
    const game = new Game(harness, random);
    await harness.clear();
    await harness.add(harness.stock, structuredClone([...game.model.values()]));
    for (let step = 0; step < STEPS; step++) {
      const method = random.pick(Object.keys(moves));
      try {
        await moves[method](new Turn(game));
        assert.deepEqual((await harness.dump()).toSorted(byId), [...game.model.values()].toSorted(byId));
      } catch (cause) {
        throw new Error(`seed ${seed}, history ${history}, step ${step}: ${method}`, { cause });
      }
    }
  }
}

/** Each member of the stock store's class is played, touches no record, or is refused. */
export function checkClassified(harness, moves, harmless) {
  const wrapped = harness.wrap(harness.stock, { always: { tenant: "acme" } });
  for (let each = Object.getPrototypeOf(harness.stock); each !== Object.prototype; each = Object.getPrototypeOf(each)) {
    const others = Object.getOwnPropertyNames(each).filter((name) => !(name in moves) && !harmless.test(name));
    for (const name of others) assert.throws(() => wrapped[name](), /cannot be bound to a scope/, name);
  }
  for (const name of ["pool", "client", "turso", "memoryVectors", "store"]) assert.equal(wrapped[name], undefined);
}
