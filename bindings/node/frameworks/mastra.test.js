// The wrappers inside Mastra's own components, and its stores' own filters.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { Mastra } from "@mastra/core";
import { LibSQLVector } from "@mastra/libsql";
import { PgVector } from "@mastra/pg";
import { createVectorQueryTool } from "@mastra/rag";
import { Filter, FilterError, ScopeWarning } from "filterc";
import { wrap } from "filterc/mastra";

import { QUERY, fill, idOf, indexName, open } from "./stores.js";

const postgres = await open("mastra-pg");
const libsql = await open("mastra-libsql");
after(() => Promise.all([postgres.close(), libsql.close()]));

const acme = { always: { tenant: "acme" } };
const other = { always: { tenant: "other" } };
const model = { specificationVersion: "v2", provider: "test", modelId: "test", maxEmbeddingsPerCall: 1, doEmbed: async () => ({ embeddings: [QUERY] }) };

for (const harness of [postgres, libsql]) {
  const { stock, name } = harness;
  const texts = async (store, filter) => (await harness.search(store, filter)).map(({ text }) => Number(text)).toSorted();

  test(`${name}: Mastra's query tool stays inside the scope`, async () => {
    await fill(harness, [{ tenant: "acme", status: "draft" }, { tenant: "acme" }, { tenant: "other" }]);
    const mastra = new Mastra({ vectors: { docs: wrap(stock, acme) }, logger: false });
    for (const where of [{ vectorStoreName: "docs" }, { vectorStore: () => wrap(stock, acme) }]) {
      const tool = createVectorQueryTool({ ...where, indexName, model, enableFilter: true });
      const { sources } = await tool.execute({ queryText: "?", topK: 5, filter: '{"status": {"$ne": "draft"}}' }, { mastra });
      assert.deepEqual(sources.map(({ id }) => id), [idOf(1)]);
    }
  });

  test(`${name}: its own filters are translated, or else run as they are inside the scope`, async () => {
    const documents = [{ tags: ["a", "b"], author: { name: "Mai" }, at: "2024-06-01T00:00:00.000Z" }, { tags: ["a"] }, {}];
    await fill(harness, ["acme", "other"].flatMap((tenant) => documents.map((each) => ({ ...each, tenant }))));
    for (const [filter, expected] of [
      [{ tags: { $nin: ["b"] } }, [1, 2]],
      [{ tags: { $all: ["a", "b"] } }, [0]],
      [{ $nor: [{ tags: "a" }] }, [2]],
      [{ $not: { tags: { $nin: ["b"] } } }, [0]],
      [{ tags: { $size: 1 } }, [1]],
      [{ "author.name": "Mai" }, [0]],
      [{ at: { $gt: new Date("2024-01-01") } }, [0]],
      [{ $or: [{ tags: { $size: 2 } }, { tenant: "other" }] }, [0]],
    ]) {
      assert.deepEqual(await texts(wrap(stock, acme), filter), expected, JSON.stringify(filter));
    }
    assert.deepEqual(await texts(wrap(stock), { tags: { $size: 1 } }), [1, 4]);
    await assert.rejects(harness.deleteBy(wrap(stock, acme), { tags: { $size: 1 } }), FilterError);
  });

  test(`${name}: $contains with a string warns in a search, and deletes nothing`, async () => {
    await fill(harness, [{ tenant: "acme", title: "keep this" }, { tenant: "acme", title: ["keep"] }]);
    const warnings = [];
    const store = wrap(stock, { ...acme, onWarning: (warning) => warnings.push(warning.diagnostic.code) });
    for (const filter of [{ title: { $contains: ["keep"] } }, new Filter({ title: { $contains: "keep" } }), { title: { $contains: "keep" } }]) {
      assert.deepEqual(warnings, []);
      assert.deepEqual(await texts(store, filter), [1]);
    }
    assert.deepEqual(warnings, ["foreign_syntax"]);
    await assert.rejects(harness.deleteBy(store, { $not: { title: { $contains: "keep" } } }), { code: "foreign_syntax" });
  });

  test(`${name}: an option that the store would ignore is refused`, async () => {
    const store = wrap(stock, acme);
    await assert.rejects(store.query({ indexName, queryVector: QUERY, where: { a: 1 } }), /takes no where/);
    await assert.rejects(store.query({ indexName, queryVector: QUERY, minScore: "1; SELECT 1" }), /must be a number/);
    await assert.rejects(store.deleteVector({ indexName, id: undefined }), /id 0 must be a string/);
    await assert.rejects(store.updateVector({ indexName, id: undefined, update: { metadata: {} } }), /empty filter/);
  });

  test(`${name}: a write that fails undoes its deletion`, async () => {
    await fill(harness, [{ tenant: "acme", source: "a" }]);
    const store = wrap(stock, acme);
    await assert.rejects(store.upsert({ indexName, vectors: [[1, 2, 3]], deleteFilter: { source: "a" } }), /dimension/);
    assert.deepEqual(await texts(store), [0]);
  });
}

test("namespaces keep their meaning inside a scope", async () => {
  await fill(postgres, []);
  const [ours, theirs] = [acme, other].map((options) => wrap(postgres.stock, options));
  const ids = async (store, namespace) => (await store.query({ indexName, queryVector: QUERY, namespace })).map(({ id }) => id);
  await theirs.upsert({ indexName, vectors: [QUERY], ids: ["same"], namespace: "b" });
  for (const namespace of [undefined, "a"]) await ours.upsert({ indexName, vectors: [QUERY], ids: ["same"], namespace });
  await assert.rejects(ours.deleteVectors({ indexName, namespace: "a", filter: undefined }), /empty filter/);
  for (const namespace of ["a", "b"]) await ours.deleteVectors({ indexName, namespace });
  assert.deepEqual([await ids(ours), await ids(ours, "a"), await ids(ours, "b"), await ids(theirs, "b")], [["same"], [], [], ["same"]]);
  await assert.rejects(wrap(libsql.stock, acme).query({ indexName, queryVector: QUERY, namespace: "a" }), /takes no namespace/);
});

test("a pool of one connection and a schema are enough", async () => {
  const stock = new PgVector({ id: "small", connectionString: postgres.database.url, schemaName: "app", max: 1, pgPoolOptions: { connectionTimeoutMillis: 30_000 } });
  const store = wrap(stock, acme);
  await store.createIndex({ indexName, dimension: 2 });
  const [id] = await store.upsert({ indexName, vectors: [QUERY] });
  await store.updateVector({ indexName, id, update: { metadata: { page: 1 } } });
  assert.deepEqual((await store.query({ indexName, queryVector: QUERY }))[0].metadata, { page: 1, tenant: "acme" });
  await stock.disconnect();
});

test("libSQL in memory goes on after a refusal", async () => {
  const stock = new LibSQLVector({ id: "memory", url: ":memory:" });
  await stock.createIndex({ indexName, dimension: 2 });
  const write = (options) => wrap(stock, options).upsert({ indexName, vectors: [QUERY], ids: ["a"] });
  await write(acme);
  await assert.rejects(write(other), { name: "ScopeError" });
  assert.deepEqual(await write(acme), ["a"]);
  await stock.close();
});

test("libSQL's own filter does not fail on another tenant's value", async () => {
  await fill(libsql, [{ tenant: "acme", tags: ["a"] }, { tenant: "other", tags: "no JSON" }]);
  const filter = { tags: { $size: 1 } };
  await assert.rejects(libsql.search(wrap(libsql.stock, other), filter), /malformed JSON/);
  assert.equal((await libsql.search(wrap(libsql.stock, acme), filter)).length, 1);
});

test("a hit that the engine misreads is withheld, with a warning", async () => {
  await fill(libsql, []);
  const sql = `INSERT INTO ${indexName} (vector_id, embedding, metadata) VALUES ('twice', vector32('[1, 1]'), '{"tenant": "acme", "tenant": "other"}')`;
  await libsql.stock.turso.execute(sql);
  const warnings = [];
  assert.deepEqual(await libsql.search(wrap(libsql.stock, { ...acme, onWarning: (warning) => warnings.push(warning) })), []);
  assert.ok(warnings[0] instanceof ScopeWarning);
  assert.match(warnings[0].message, /"twice".* tenant /);
});
