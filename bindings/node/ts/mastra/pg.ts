/** Mastra's `PgVector`. */

import type { Filter } from "../filter.js";
import { type StockClass, viewOf } from "../wrappers/facade.js";
import { type Client, type Pool, condition, inSnapshot } from "../wrappers/postgres.js";
import { type Selection, metadataOf } from "../wrappers/rows.js";
import type { Glue, MastraVector, Place, Row, Session } from "./glue.js";
import { OPENING, filled, marked } from "./markers.js";

export interface PgVector extends MastraVector {
  pool: Pool;
  getTableName(indexName: string): { tableName: string };
  ensureNamespaceReady(indexName: string): Promise<void>;
  ensureSearchPath(client: Client): Promise<void>;
  getIndexMetadata(params: { indexName: string }): Promise<unknown>;
}

export const PG: StockClass = {
  name: "PgVector",
  methods: ["ensureNamespaceReady", "ensureSearchPath", "getIndexMetadata", "getTableName", "transformFilter", "query", "upsert", "updateVector", "deleteVector", "deleteVectors", "truncateIndex"],
  fields: ["pool"],
};

const exists = (field: string): string => `metadata ? '${field}'`;

export class PgGlue implements Glue {
  readonly defaultNamespace = "default";
  readonly tuning = ["minScore", "ef", "probes"];

  constructor(readonly store: PgVector) {}

  view(filter: Filter, own: unknown): MastraVector {
    const { store } = this;
    const connect: Pool["connect"] = async () => {
      const client = await store.pool.connect();
      const query: Client["query"] = async (sql, values) => {
        if (values === undefined || !sql.includes(OPENING)) return client.query(sql, values);
        const ours = condition(filter, "metadata", values.length);
        return client.query(filled(sql, exists, ours.sql, own !== undefined), [...values, ...ours.params]);
      };
      return { query, release: () => client.release() };
    };
    return viewOf(store, { ...this.cached(), pool: { connect }, transformFilter: () => marked(store, own) });
  }

  rows(place: Place, selection: Selection): Promise<Row[]> {
    return this.transaction(place, (session) => session.rows(selection));
  }

  async count(indexName: string, filter: Filter): Promise<number> {
    const { sql, params } = condition(filter, "metadata", 0);
    const query = `SELECT count(*) AS count FROM ${this.table(indexName)} WHERE ${sql}`;
    const { rows } = await inSnapshot(this.store.pool, (client) => client.query(query, params));
    return Number(rows[0]?.count);
  }

  async transaction<T>(place: Place, work: (session: Session) => Promise<T>): Promise<T> {
    const { store } = this;
    const { indexName } = place;
    // These take connections of their own, which a full pool would never give to a transaction.
    const description = await store.getIndexMetadata({ indexName });
    await store.ensureNamespaceReady(indexName);
    return inSnapshot(store.pool, async (client) => {
      await store.ensureSearchPath(client);
      const query: Client["query"] = async (sql, values) => (/^(BEGIN|COMMIT|ROLLBACK)$/.test(sql) ? { rows: [] } : client.query(sql, values));
      const inside = viewOf(store, {
        pool: { connect: async () => ({ query, release: () => {} }) },
        getIndexMetadata: async () => description,
        ensureNamespaceReady: async () => {},
        ensureSearchPath: async () => {},
      });
      const remove = async (rows: readonly Row[]): Promise<void> => {
        await client.query(`DELETE FROM ${this.table(indexName)} WHERE id = ANY($1)`, [rows.map(({ key }) => key)]);
      };
      return work({ store: inside, rows: (selection) => this.select(client, place, selection), remove });
    });
  }

  private async select(client: Client, { indexName, namespace }: Place, { ids, filter }: Selection): Promise<Row[]> {
    const values: unknown[] = [];
    const tests = ["true"];
    // The cast cuts the name as a write does.
    if (namespace !== undefined) tests.push(`namespace = $${values.push(namespace)}::varchar(255)`);
    if (ids !== undefined) tests.push(`vector_id = ANY($${values.push(ids)})`);
    const { sql, params } = filter === undefined ? { sql: "true", params: [] } : condition(filter, "metadata", values.length);
    const query = `SELECT id, vector_id, metadata::text AS metadata FROM ${this.table(indexName)} WHERE ${[...tests, sql].join(" AND ")}`;
    const { rows } = await client.query(query, [...values, ...params]);
    return rows.map((row) => ({ key: row.id, id: String(row.vector_id), metadata: metadataOf(row.metadata) }));
  }

  private table(indexName: string): string {
    return this.store.getTableName(indexName).tableName;
  }

  /** These remember their answers in the store, which a view would forget. */
  private cached(): Partial<PgVector> {
    const { store } = this;
    return {
      getIndexMetadata: (params) => store.getIndexMetadata(params),
      ensureNamespaceReady: (indexName) => store.ensureNamespaceReady(indexName),
      ensureSearchPath: (client) => store.ensureSearchPath(client),
    };
  }
}
