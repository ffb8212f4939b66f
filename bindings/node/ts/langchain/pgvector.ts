/** LangChain's `PGVectorStore`. Each write is one transaction with its checks. */

import type { Filter } from "../filter.js";
import { type StockClass, viewOf } from "../wrappers/facade.js";
import { type Guard, type Stored, isEverything, refuseId } from "../wrappers/guard.js";
import { type Client, type Pool, condition, inSnapshot, quoted } from "../wrappers/postgres.js";
import { type Request, readRequest, translated } from "../wrappers/requests.js";
import { type Selection, metadataOf } from "../wrappers/rows.js";
import type { Document, Glue, VectorStore } from "./glue.js";

export interface PgStore extends VectorStore {
  pool: Client;
  computedTableName: string;
  collectionTableName: string | undefined;
  idColumnName: string;
  metadataColumnName: string;
  getOrCreateCollection(): Promise<string>;
  buildFilterClauses(filter: unknown, taken: number): { whereClauses: string[]; parameters: unknown[]; paramCount: number };
}

interface Row extends Stored {
  readonly collection: unknown;
}

export const PGVECTOR: StockClass = {
  name: "PGVectorStore",
  methods: ["searchPostgres", "buildFilterClauses", "getOrCreateCollection", "addVectors", "addDocuments", "delete", "asRetriever", "similaritySearch", "similaritySearchWithScore", "similaritySearchVectorWithScore", "maxMarginalRelevanceSearch"],
  fields: ["pool", "computedTableName", "idColumnName", "metadataColumnName"],
};

// pgvector's indexes stop after a few candidates, and the filter is applied to those. This makes
// them go on until there are enough hits, for the statement. It runs once, before the scan.
const WHOLE_INDEX_SCAN = `(SELECT CASE WHEN current_setting('hnsw.iterative_scan', true) = 'off' THEN
  set_config('hnsw.iterative_scan', 'strict_order', true)
  || set_config('hnsw.max_scan_tuples', '2147483647', true)
  || set_config('hnsw.scan_mem_multiplier', '1000', true) ELSE '' END
  || CASE WHEN current_setting('ivfflat.iterative_scan', true) = 'off' THEN
  set_config('ivfflat.iterative_scan', 'relaxed_order', true) ELSE '' END) IS NOT NULL`;

export class PgGlue implements Glue {
  constructor(readonly store: PgStore) {}

  /** Nothing goes to the store as it is: it skips what it does not know, and pastes keys into its SQL. */
  request(source: unknown, guard: Guard): Request {
    return { filter: translated(readRequest(source, guard, ["langchain-js", "langchain"])) };
  }

  view(guard: Guard, { filter }: Request): VectorStore {
    const restricted = guard.scope.restrict(filter);
    if (isEverything(restricted)) return this.store;
    return viewOf(this.store, {
      buildFilterClauses: (_, taken) => {
        const { sql, params } = condition(restricted, this.store.metadataColumnName, taken);
        return { whereClauses: [WHOLE_INDEX_SCAN, sql], parameters: params, paramCount: taken + params.length };
      },
    });
  }

  lookUp(ids: string[]): Promise<Stored[]> {
    return this.rows(this.store.pool, { ids });
  }

  async add(guard: Guard, vectors: number[][], documents: Document[], ids: string[] | undefined): Promise<void> {
    const collection = await this.collection();
    const check = async (client: Client): Promise<void> => {
      const rows = ids === undefined ? [] : await this.rows(client, { ids });
      // All collections share the table, and its ids.
      const elsewhere = rows.find((row) => row.collection !== collection);
      if (elsewhere !== undefined) refuseId(elsewhere.id);
      guard.checkOverwrite(rows);
    };
    try {
      await this.transaction(async (client) => {
        await check(client);
        const getOrCreateCollection = async (): Promise<string> => collection as string;
        await viewOf(this.store, { pool: client, getOrCreateCollection }).addVectors(vectors, documents, { ids });
      });
    } catch (error) {
      // The store only inserts, so it fails on an id that another tenant has taken since the check.
      await check(this.store.pool);
      throw error;
    }
  }

  async delete(guard: Guard, ids: string[] | undefined, requested: Filter): Promise<void> {
    const { computedTableName, idColumnName } = this.store;
    const collection = await this.collection();
    await this.transaction(async (client) => {
      const rows = await this.rows(client, { ids, filter: guard.scope.restrict(requested) });
      const doomed = guard.changeable(rows.filter((row) => row.collection === collection), requested);
      await client.query(`DELETE FROM ${computedTableName} WHERE ${quoted(idColumnName)} = ANY($1)`, [doomed.map(({ id }) => id)]);
    });
  }

  private transaction(work: (client: Client) => Promise<void>): Promise<void> {
    return inSnapshot(this.store.pool as Client & Pool, work);
  }

  private async collection(): Promise<string | undefined> {
    return this.store.collectionTableName ? this.store.getOrCreateCollection() : undefined;
  }

  private async rows(client: Client, { ids, filter }: Selection): Promise<Row[]> {
    const { computedTableName, collectionTableName, idColumnName, metadataColumnName } = this.store;
    const columns = [`${quoted(idColumnName)} AS id`, `${quoted(metadataColumnName)}::text AS metadata`];
    if (collectionTableName) columns.push("collection_id");
    const tests = ids === undefined ? [] : [`${quoted(idColumnName)} = ANY($1)`];
    const values: unknown[] = ids === undefined ? [] : [ids];
    const { sql, params } = filter === undefined ? { sql: "true", params: [] } : condition(filter, metadataColumnName, values.length);
    const query = `SELECT ${columns.join(", ")} FROM ${computedTableName} WHERE ${[...tests, sql].join(" AND ")}`;
    const { rows } = await client.query(query, [...values, ...params]);
    return rows.map((row) => ({ id: row.id, metadata: metadataOf(row.metadata), collection: row.collection_id }));
  }
}
