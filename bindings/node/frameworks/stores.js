// Each framework's store, filled and read through its own methods, behind one interface.

import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { MemoryVectorStore } from "@langchain/classic/vectorstores/memory";
import { PGVectorStore } from "@langchain/community/vectorstores/pgvector";
import { Document } from "@langchain/core/documents";
import { LibSQLVector } from "@mastra/libsql";
import { PgVector } from "@mastra/pg";
import * as langchain from "filterc/langchain";
import * as mastra from "filterc/mastra";
import pg from "pg";

export const QUERY = [1, 0.5];
export const indexName = "chunks";

/** The text `n` is the nth nearest to any query. */
export const vectorOf = (text) => [1, 0.5 + (Number(text) + 1 || 0) / 1000];
export const embeddings = { embedQuery: async () => QUERY, embedDocuments: async (texts) => texts.map(vectorOf) };
export const idOf = (position) => `00000000-0000-0000-0000-${String(position).padStart(12, "0")}`;

/** A database of its own. */
export async function database() {
  const server = process.env.FILTERC_POSTGRES_URL;
  if (!server) throw new Error("Set FILTERC_POSTGRES_URL, or run under scripts/with-postgres.");
  const name = `filterc_${randomUUID().replaceAll("-", "")}`;
  const admin = new pg.Client(server);
  await admin.connect();
  await admin.query(`CREATE DATABASE ${name}`);
  const url = Object.assign(new URL(server), { pathname: name }).href;
  const pool = new pg.Pool({ connectionString: url });
  await pool.query("CREATE EXTENSION vector");
  async function drop() {
    await pool.end();
    await admin.query(`DROP DATABASE ${name}`);
    await admin.end();
  }
  return { url, pool, drop };
}

/** A record is `{ id, text, metadata }`, and its text is a number. */
class LangChain {
  framework = "langchain";
  wrap = langchain.wrap;

  async add(store, records) {
    const documents = records.map(({ id, text, metadata }) => new Document({ id, pageContent: text, metadata }));
    await store.addDocuments(documents, { ids: records.map(({ id }) => id) });
  }

  async search(store, filter, limit = 100) {
    const hits = await store.similaritySearch("?", limit, filter);
    return hits.map(({ id, pageContent, metadata }) => ({ id, text: pageContent, metadata }));
  }

  deleteBy(store, filter) {
    return store.delete({ filter });
  }

  dump() {
    return this.search(this.stock);
  }
}

class Memory extends LangChain {
  name = "LangChain.js MemoryVectorStore";
  packages = ["@langchain/classic"];

  async open() {
    this.stock = new MemoryVectorStore(embeddings);
  }

  async clear() {
    this.stock.memoryVectors = [];
  }

  async close() {}
}

class LangChainPg extends LangChain {
  name = "LangChain.js PGVectorStore";
  packages = ["@langchain/community"];

  async open() {
    this.database = await database();
    this.stock = new PGVectorStore(embeddings, { pool: this.database.pool, tableName: indexName });
    await this.stock.ensureTableInDatabase(2);
  }

  async clear() {
    await this.database.pool.query(`DELETE FROM ${indexName}`);
  }

  close() {
    return this.database.drop();
  }
}

/** Mastra stores no text, so here it is read back from the vector. */
class Mastra {
  framework = "mastra";
  wrap = mastra.wrap;

  async add(store, records) {
    const column = (read) => records.map(read);
    await store.upsert({ indexName, ids: column(({ id }) => id), vectors: column(({ text }) => vectorOf(text)), metadata: column(({ metadata }) => metadata) });
  }

  async search(store, filter, topK = 100) {
    const hits = await store.query({ indexName, queryVector: QUERY, topK, filter, includeVector: true });
    return hits.map(({ id, vector, metadata }) => ({ id, text: String(Math.round((vector[1] - 0.5) * 1000) - 1), metadata }));
  }

  deleteBy(store, filter) {
    return store.deleteVectors({ indexName, filter });
  }

  clear() {
    return this.stock.truncateIndex({ indexName });
  }

  /** A filter keeps the store from trusting its approximate index. */
  dump() {
    return this.search(this.stock, { no_such_field: { $exists: false } });
  }
}

class MastraPg extends Mastra {
  name = "Mastra PgVector";
  packages = ["@mastra/pg"];

  async open() {
    this.database = await database();
    this.stock = new PgVector({ id: "pg", connectionString: this.database.url, pgPoolOptions: { connectionTimeoutMillis: 30_000 } });
    await this.stock.createIndex({ indexName, dimension: 2, indexConfig: { type: "hnsw" } });
  }

  async close() {
    await this.stock.disconnect();
    await this.database.drop();
  }
}

class LibSql extends Mastra {
  name = "Mastra LibSQLVector";
  packages = ["@mastra/libsql"];

  async open() {
    this.folder = mkdtempSync(join(tmpdir(), "filterc-"));
    this.stock = new LibSQLVector({ id: "libsql", url: `file:${join(this.folder, "vectors.db")}` });
    await this.stock.createIndex({ indexName, dimension: 2 });
  }

  async close() {
    await this.stock.close();
    rmSync(this.folder, { recursive: true });
  }
}

export const STORES = { memory: Memory, pgvector: LangChainPg, "mastra-pg": MastraPg, "mastra-libsql": LibSql };

export async function open(key) {
  const harness = new STORES[key]();
  await harness.open();
  return harness;
}

/** Replaces all records. Gives them with their ids and texts. */
export async function fill(harness, documents) {
  const records = documents.map((metadata, at) => ({ id: idOf(at), text: String(at), metadata }));
  await harness.clear();
  if (records.length > 0) await harness.add(harness.stock, records);
  return records;
}
