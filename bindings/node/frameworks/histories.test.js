// Each method of each wrapper as a move in the histories.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Document } from "@langchain/core/documents";
import { InMemoryStore } from "@langchain/core/stores";
import { ScopeError } from "filterc";
import { wrap } from "filterc/langchain";

import { FILTERS, NO_FILTER, checkClassified, play } from "./histories.js";
import { QUERY, indexName, open, vectorOf } from "./stores.js";

const documentOf = ({ text, metadata }) => new Document({ pageContent: text, metadata });
const idsOf = (records) => records.map(({ id }) => id);
const first = (pairs) => pairs.map(([document]) => document);
const isB = ({ kind }) => kind === "b";

function langChainMoves(own) {
  const search = (call) => async (turn) => {
    const asked = turn.asked(...own);
    turn.sees(await call(turn.store, asked.filter, turn), asked);
  };
  const add = (call) => (turn) => {
    const batch = turn.batch((id) => !idsOf(turn.own()).includes(id));
    return turn.writes(batch, () => call(turn.store, batch, batch.map(documentOf), { ids: idsOf(batch) }));
  };
  return {
    similaritySearch: search((store, filter) => store.similaritySearch("?", 20, filter)),
    similaritySearchWithScore: search(async (store, filter) => first(await store.similaritySearchWithScore("?", 20, filter))),
    similaritySearchVectorWithScore: search(async (store, filter) => first(await store.similaritySearchVectorWithScore(QUERY, 20, filter))),
    maxMarginalRelevanceSearch: search((store, filter) => store.maxMarginalRelevanceSearch("?", { k: 20, filter })),
    asRetriever: search((store, filter, { random }) => {
      const args = random.pick([[20, filter], [{ k: 20, filter }], [{ k: 20, filter, searchType: "mmr" }], [{ k: 20, searchType: "mmr", searchKwargs: { filter } }]]);
      return store.asRetriever(...args).invoke("?");
    }),
    addDocuments: add((store, _, documents, options) => store.addDocuments(documents, options)),
    addVectors: add((store, batch, documents, options) => store.addVectors(batch.map(({ text }) => vectorOf(text)), documents, options)),
    async delete(turn) {
      const asked = turn.asked();
      const ids = turn.random.pick([turn.ids(), undefined]);
      await turn.store.delete(ids || asked.filter ? { ids, filter: asked.filter } : { deleteAll: true });
      turn.deletes(turn.own(asked, ids));
    },
  };
}

/** By ids, or else by a filter. */
function targets(turn, count) {
  const ids = turn.ids().slice(0, count);
  const asked = turn.random.pick(FILTERS);
  return turn.random.pick([{ ids, doomed: turn.own(NO_FILTER, ids) }, { filter: asked.filter, doomed: turn.own(asked) }]);
}

function mastraMoves(own, vectors) {
  return {
    async query(turn) {
      const asked = turn.asked(...own);
      turn.sees(await turn.store.query({ indexName, queryVector: turn.random.pick(vectors), topK: 20, filter: asked.filter }), asked);
    },
    async describeIndex(turn) {
      assert.equal((await turn.store.describeIndex({ indexName })).count, turn.visible().length);
    },
    upsert(turn) {
      const batch = turn.batch();
      const asked = turn.random.pick([NO_FILTER, turn.asked()]);
      const params = { ids: idsOf(batch), vectors: batch.map(({ text }) => vectorOf(text)), metadata: batch.map(({ metadata }) => metadata) };
      const write = () => turn.store.upsert({ indexName, ...params, deleteFilter: asked.filter });
      return turn.writes(batch, write, asked.filter ? turn.own(asked) : []);
    },
    async updateVector(turn) {
      const { ids, filter, doomed } = targets(turn, 1);
      const { text, metadata } = turn.claimed();
      const change = turn.random.pick([{ text }, { metadata }, { text, metadata }]);
      const update = { vector: change.text && vectorOf(text), metadata: change.metadata };
      const updating = turn.store.updateVector({ indexName, id: ids?.[0], filter, update });
      if (change.metadata && !turn.owns(turn.stamped(change).metadata)) return assert.rejects(updating, ScopeError);
      await updating;
      for (const record of doomed) Object.assign(record, change.metadata ? turn.stamped(change) : change);
    },
    async deleteVector(turn) {
      const [id] = turn.ids();
      await turn.store.deleteVector({ indexName, id });
      turn.deletes(turn.own(NO_FILTER, [id]));
    },
    async deleteVectors(turn) {
      const { ids, filter, doomed } = targets(turn, 4);
      await turn.store.deleteVectors({ indexName, ids, filter });
      turn.deletes(doomed);
    },
    async truncateIndex(turn) {
      await turn.store.truncateIndex({ indexName });
      turn.deletes(turn.own());
    },
  };
}

const pgMoves = langChainMoves([{ filter: { kind: { notIn: ["a"] } }, holds: isB }]);
pgMoves.similaritySearchVectorWithScores = async (turn) => {
  const asked = turn.asked();
  turn.sees(first(await turn.store.similaritySearchVectorWithScores(QUERY, 20, asked.filter)), asked);
};
const MASTRA_OWN = [
  { filter: { kind: ["b", "c"] }, holds: isB },
  { filter: { $or: [{ kind: ["b"] }, { user: ["bob"] }] }, holds: (each) => isB(each) || each.user === "bob" },
];
const LANGCHAIN_HARMLESS = /^(constructor|lc_.*|toJSON.*|_vectorstoreType)$/;
const MASTRA_HARMLESS = /^(constructor|createIndex|listIndexes|__setLogger|indexSeparator|isSelfEmbedding)$/;
const PLAYERS = {
  memory: [langChainMoves([{ filter: ({ metadata }) => isB(metadata), holds: isB }]), LANGCHAIN_HARMLESS],
  pgvector: [pgMoves, LANGCHAIN_HARMLESS],
  "mastra-pg": [mastraMoves([...MASTRA_OWN, { filter: { kind: /^b/ }, holds: isB }], [QUERY, undefined]), MASTRA_HARMLESS],
  "mastra-libsql": [mastraMoves(MASTRA_OWN, [QUERY]), MASTRA_HARMLESS],
};

for (const [key, [moves, harmless]] of Object.entries(PLAYERS)) {
  test(`${key} keeps two tenants apart`, async (t) => {
    const harness = await open(key);
    t.after(() => harness.close());
    checkClassified(harness, moves, harmless);
    await play(harness, moves);
  });
}

const BYTES = {
  write: (document) => new TextEncoder().encode(JSON.stringify(document)),
  read: (bytes) => JSON.parse(new TextDecoder().decode(bytes)),
};

for (const [kind, { write, read }] of Object.entries({ documents: { write: (each) => each, read: (each) => each }, bytes: BYTES })) {
  test(`a docstore of ${kind} keeps two tenants apart`, async () => {
    const get = async (store, ids) => (await store.mget(ids)).flatMap((value, at) => (value ? [{ id: ids[at], text: read(value).pageContent, metadata: read(value).metadata }] : []));
    const harness = {
      wrap,
      stock: new InMemoryStore(),
      clear: () => (harness.stock.store = {}),
      add: (store, records) => store.mset(records.map((record) => [record.id, write(documentOf(record))])),
      dump: () => get(harness.stock, Object.keys(harness.stock.store)),
    };
    const moves = {
      async mget(turn) {
        const ids = turn.ids();
        turn.sees(await get(turn.store, ids), NO_FILTER, ids);
      },
      mset(turn) {
        const batch = turn.batch();
        return turn.writes(batch, () => harness.add(turn.store, batch));
      },
      async mdelete(turn) {
        const ids = turn.ids();
        await turn.store.mdelete(ids);
        turn.deletes(turn.own(NO_FILTER, ids));
      },
      async yieldKeys(turn) {
        assert.deepEqual((await Array.fromAsync(turn.store.yieldKeys())).toSorted(), idsOf(turn.visible()).toSorted());
      },
    };
    checkClassified(harness, moves, LANGCHAIN_HARMLESS);
    await play(harness, moves);
  });
}
