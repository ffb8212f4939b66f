// A search on each wrapped store beside the stock one, and the time to wrap: node bench.js

import assert from "node:assert/strict";

import { Random } from "./histories.js";
import { STORES, idOf, indexName, open } from "./stores.js";

const DOCUMENTS = 5000;
const HITS = 10;
const SECONDS = 4;
const FILTER = { type: "memo", year: { $gte: 2022 } };
const OWN = {
  memory: ({ metadata }) => metadata.type === "memo" && metadata.year >= 2022,
  pgvector: { type: "memo", year: { gte: 2022 } },
};

const random = new Random(1);
const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];
const vector = (dimension) => Array.from({ length: dimension }, () => random.next() - 0.5);

/** Fills the store, and gives its search. */
async function prepare(harness, dimension) {
  const { stock, database, framework } = harness;
  const ids = Array.from({ length: DOCUMENTS }, (_, at) => idOf(at));
  const vectors = ids.map(() => vector(dimension));
  const metadata = ids.map(() => ({ type: random.pick(["memo", "invoice", "contract", "note", "policy"]), year: 2015 + Math.floor(random.next() * 11) }));
  const queryVector = vector(dimension);
  if (framework === "langchain") {
    await database?.pool.query(`ALTER TABLE ${indexName} ALTER embedding TYPE vector(${dimension})`);
    await stock.addVectors(vectors, ids.map((id, at) => ({ id, pageContent: "", metadata: metadata[at] })), { ids });
    return async (store, filter) => (await store.similaritySearchVectorWithScore(queryVector, HITS, filter)).map(([{ id }]) => id);
  }
  await stock.deleteIndex({ indexName });
  await stock.createIndex({ indexName, dimension });
  await stock.upsert({ indexName, ids, vectors, metadata });
  return async (store, filter) => (await store.query({ indexName, queryVector, topK: HITS, filter })).map(({ id }) => id);
}

/** Each one's median time. They run in turns. */
async function compare(key, dimension) {
  const harness = await open(key);
  const search = await prepare(harness, dimension);
  await harness.database?.pool.query("VACUUM ANALYZE");
  const contenders = [[harness.stock, OWN[key] ?? FILTER], [harness.wrap(harness.stock), FILTER]];
  const expected = await search(...contenders[0]);
  const times = [[], []];
  for (const end = performance.now() + 1000 * SECONDS; performance.now() < end; ) {
    for (const [at, contender] of contenders.entries()) {
      const start = performance.now();
      const ids = await search(...contender);
      times[at].push(performance.now() - start);
      assert.deepEqual(ids, expected);
    }
  }
  const wrapping = Array.from({ length: 2000 }, (_, tenant) => {
    const start = performance.now();
    harness.wrap(harness.stock, { always: { tenant: String(tenant) } });
    return performance.now() - start;
  });
  const [stock, wrapped] = times.map(median);
  const figures = [stock, wrapped, wrapped / stock].map((each) => each.toFixed(2));
  console.log(`| ${harness.name} | ${dimension} | ${figures.join(" | ")} | ${Math.round(1000 * median(wrapping))} |`);
  await harness.close();
}

console.log("| Store | Dimensions | Stock ms | Wrapped ms | Ratio | Wrapping µs |\n|---|--:|--:|--:|--:|--:|");
for (const key of Object.keys(STORES)) {
  // libSQL needs many minutes to index the longest vectors.
  for (const dimension of key === "mastra-libsql" ? [2, 384] : [2, 384, 1536]) await compare(key, dimension);
}
