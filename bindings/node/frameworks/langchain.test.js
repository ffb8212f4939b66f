// The wrappers inside LangChain's own components, and its stores' own filters.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { ParentDocumentRetriever } from "@langchain/classic/retrievers/parent_document";
import { FunctionalTranslator, SelfQueryRetriever } from "@langchain/classic/retrievers/self_query";
import { RecursiveCharacterTextSplitter } from "@langchain/classic/text_splitter";
import { PostgresRecordManager } from "@langchain/community/indexes/postgres";
import { PGVectorStore } from "@langchain/community/vectorstores/pgvector";
import { Document } from "@langchain/core/documents";
import { index } from "@langchain/core/indexing";
import { InMemoryStore } from "@langchain/core/stores";
import { BasicTranslator } from "@langchain/core/structured_query";
import { FakeListChatModel } from "@langchain/core/utils/testing";
import { FilterError, ScopeError, translate } from "filterc";
import { wrap } from "filterc/langchain";

import { Random } from "./histories.js";
import { embeddings, fill, idOf, open } from "./stores.js";

const memory = await open("memory");
const postgres = await open("pgvector");
const { pool } = postgres.database;
after(() => postgres.close());

const acme = { always: { tenant: "acme" } };
const other = { always: { tenant: "other" } };
const texts = (documents) => documents.map(({ pageContent }) => pageContent).toSorted();
const document = (pageContent, metadata = {}) => new Document({ pageContent, metadata });

for (const [harness, structuredQueryTranslator] of [[memory, new FunctionalTranslator()], [postgres, new BasicTranslator()]]) {
  const { stock, name } = harness;

  test(`${name}: self-query stays inside the scope`, async () => {
    await fill(harness, [{ tenant: "acme", year: 2020 }, { tenant: "acme", year: 2024 }, { tenant: "other", year: 2024 }]);
    const llm = new FakeListChatModel({ responses: ['```json\n{"query": "plans", "filter": "gt(\\"year\\", 2022)"}\n```'] });
    const attributeInfo = [{ name: "year", type: "number", description: "The year" }];
    const retriever = SelfQueryRetriever.fromLLM({ llm, vectorStore: wrap(stock, acme), documentContents: "Plans", attributeInfo, structuredQueryTranslator });
    assert.deepEqual(texts(await retriever.invoke("plans since 2023")), ["1"]);
  });

  test(`${name}: each cleanup of index() stays inside the scope`, async () => {
    await fill(harness, []);
    const records = new PostgresRecordManager(name, { pool });
    await records.createSchema();
    const run = (options, cleanup, ...contents) => {
      const docsSource = contents.map((text) => document(text, { source: "handbook", ...options.always }));
      return index({ docsSource, recordManager: wrap(records, options), vectorStore: wrap(stock, options), options: { cleanup, sourceIdKey: "source", cleanupBatchSize: 1 } });
    };
    await run(other, "full", "1", "2");
    await run(acme, "full", "1", "2");
    assert.equal((await run(acme, "incremental", "3")).numDeleted, 2);
    assert.equal((await run(acme, "full")).numDeleted, 1);
    assert.deepEqual(texts(await stock.similaritySearch("?", 10)), ["1", "2"]);
    assert.equal((await run(other, "full", "1", "2")).numSkipped, 2);
  });

  test(`${name}: a child that names another tenant's parent gets nothing`, async () => {
    await fill(harness, []);
    const parents = new InMemoryStore();
    const childSplitter = new RecursiveCharacterTextSplitter();
    const retriever = (options) => new ParentDocumentRetriever({ vectorstore: wrap(stock, options), byteStore: wrap(parents, options), childSplitter });
    await retriever(other).addDocuments([document("theirs")], { ids: ["parent"] });
    await retriever(acme).addDocuments([document("ours")]);
    await wrap(stock, acme).addDocuments([document("bait", { doc_id: "parent" })]);
    assert.deepEqual(texts(await retriever(acme).invoke("?")), ["ours"]);
    await assert.rejects(wrap(parents, acme).mset([["key", "a bare text"]]), ScopeError);
  });

  test(`${name}: a filter in a place where it would be dropped is refused`, async () => {
    const store = wrap(stock, acme);
    const filter = { year: 2024 };
    for (const args of [[undefined, filter], [{ where: filter }], [{ searchKwargs: { filter } }], [{ filter, searchType: "mmr", searchKwargs: { filter } }]]) {
      assert.throws(() => store.asRetriever(...args), TypeError);
    }
    await assert.rejects(store.maxMarginalRelevanceSearch("?", { k: 1, where: filter }), /takes no where/);
    await assert.rejects(store.delete({ ids: [], where: filter }), /takes no where/);
    await assert.rejects(store.delete({ deleteAll: true, filter: undefined }), /alone/);
  });
}

test("a function sees nothing outside the scope", async () => {
  await fill(memory, [{ tenant: "acme" }, { tenant: "other" }]);
  const seen = [];
  await wrap(memory.stock, acme).similaritySearch("?", 5, (each) => seen.push(each));
  assert.deepEqual(texts(seen), ["0"]);
});

test("what PGVectorStore would skip, and so return everything for, is an error", async () => {
  for (const filter of [{ title: { $like: "%a%" } }, { day: { gte: "2024-01-01" } }, { author: { name: "Mai" } }, { a: {} }]) {
    await assert.rejects(wrap(postgres.stock, acme).similaritySearch("?", 5, filter), FilterError);
  }
});

test("PGVectorStore's own filters agree with their translation, but for the differences that it names", async () => {
  const random = new Random(1);
  const numbers = [1, 2, 2.5, 10];
  const strings = ["a", "b", "1"];
  const values = [undefined, null, ...numbers, ...strings, ["a", "b"], [], true];
  const documents = values.map((held) => ({ held }));
  const some = (items) => random.sample(items, random.pick([1, 2]));
  let compared = 0;
  for (let round = 0; round < 200; round++) {
    const items = random.pick([numbers, strings]);
    const one = random.pick(items);
    const special = items === numbers ? { [random.pick(["gt", "gte", "lt", "lte"])]: one } : { arrayContains: some(items) };
    const source = { held: random.pick([one, { in: some(items) }, { notIn: some(items) }, { neq: one }, special]) };
    const { filter, differences } = translate(source, "langchain-js");
    const kindOf = (held) => {
      if (held === undefined || held === null) return held === null ? "null" : "missing";
      if (Array.isArray(held)) return "list";
      return typeof held === typeof one ? "same" : "other_type";
    };
    const covered = documents.filter(({ held }) => differences.every(({ stored }) => stored !== kindOf(held)));
    const records = await fill(postgres, covered);
    const expected = records.filter(({ metadata }) => filter.matches(metadata)).map(({ text }) => text);
    assert.deepEqual(texts(await postgres.stock.similaritySearch("?", 20, source)), expected.toSorted(), JSON.stringify(source));
    compared += covered.length;
  }
  assert.ok(compared > 600);
});

test("collections, other names, a json column and an HNSW index", async () => {
  await pool.query(`CREATE SCHEMA "App"`);
  await pool.query(`CREATE TABLE "App"."Docs" (key uuid PRIMARY KEY DEFAULT gen_random_uuid(), text text, meta json, embedding vector(2))`);
  const columns = { idColumnName: "key", metadataColumnName: "meta" };
  const [first, second] = ["first", "second"].map(
    (collectionName) => new PGVectorStore(embeddings, { pool, schemaName: "App", tableName: "Docs", columns, collectionTableName: "collections", collectionName }),
  );
  await first.ensureCollectionTableInDatabase();
  await first.addDocuments(Array.from({ length: 2000 }, (_, at) => document(String(at), { tenant: at % 200 === 199 ? "acme" : "other" })));
  await first.createHnswIndex({ dimensions: 2 });
  const client = await pool.connect();
  await client.query("SET enable_seqscan = off");
  const indexed = Object.assign(Object.create(first), { pool: client });
  assert.equal((await indexed.similaritySearch("?", 10, { tenant: "acme" })).length, 0);
  assert.equal((await wrap(indexed, acme).similaritySearch("?", 10)).length, 10);
  client.release(true);

  await wrap(second, acme).addDocuments([document("second")], { ids: [idOf(1)] });
  await assert.rejects(wrap(first, acme).addDocuments([document("again")], { ids: [idOf(1)] }), ScopeError);
  await wrap(first, acme).delete({ deleteAll: true });
  assert.deepEqual(texts(await wrap(first, acme).similaritySearch("?", 10)), []);
  assert.deepEqual(texts(await wrap(second, acme).similaritySearch("?", 10)), ["second"]);
});

test("a batch that fails in its second statement leaves nothing", async (t) => {
  t.mock.method(console, "error", () => {});
  await fill(postgres, []);
  const store = wrap(new PGVectorStore(embeddings, { pool, tableName: "chunks", chunkSize: 1 }), acme);
  await assert.rejects(store.addVectors([[1, 2], [1, 2, 3]], [document("1"), document("2")]), /dimensions/);
  assert.deepEqual(await postgres.dump(), []);
});
