/** Mastra's `LibSQLVector`. */

import type { Filter } from "../filter.js";
import { type Condition, Sqlite } from "../targets.js";
import { type StockClass, viewOf } from "../wrappers/facade.js";
import { type Selection, metadataOf } from "../wrappers/rows.js";
import type { Glue, MastraVector, Place, Row, Session } from "./glue.js";
import { OPENING, filled, marked } from "./markers.js";

interface Executor {
  execute(statement: { sql: string; args: unknown[] }): Promise<{ rows: Record<string, unknown>[] }>;
}

interface Transaction extends Executor {
  readonly closed: boolean;
  commit(): Promise<void>;
  rollback(): Promise<void>;
}

export interface LibSqlVector extends MastraVector {
  turso: Executor & { transaction(mode: "write"): Promise<Transaction> };
  ensureInitialized(): Promise<void>;
  executeMutation<T>(operation: () => Promise<T>, isTransaction?: boolean): Promise<T>;
}

export const LIBSQL: StockClass = {
  name: "LibSQLVector",
  methods: ["executeMutation", "ensureInitialized", "transformFilter", "query", "upsert", "updateVector", "deleteVector", "deleteVectors", "truncateIndex"],
  fields: ["turso"],
};

const exists = (field: string): string => `json_extract(metadata, '$.${field}') IS NOT NULL`;

let target: Sqlite | undefined;

function condition(filter: Filter): Condition<unknown> {
  return (target ??= new Sqlite({ column: "metadata", placeholders: "question" })).compile(filter);
}

function table(indexName: string): string {
  if (/^[a-zA-Z_]\w*$/.test(indexName)) return `"${indexName}"`;
  throw new TypeError(`an index name has only letters, digits and _, unlike ${JSON.stringify(indexName)}`);
}

export class LibSqlGlue implements Glue {
  readonly defaultNamespace = undefined;
  readonly tuning = ["minScore"];

  constructor(readonly store: LibSqlVector) {}

  view(filter: Filter, own: unknown): MastraVector {
    const { store } = this;
    const ours = condition(filter);
    const params = own === undefined ? ours.params : [...ours.params, ...ours.params];
    const execute: Executor["execute"] = async ({ sql, args }) => {
      // Parameters count by position, and only the store's fixed SQL stands before the marker.
      const earlier = sql.slice(0, sql.indexOf(OPENING)).split("?").length - 1;
      const joined = [...args.slice(0, earlier), ...params, ...args.slice(earlier)];
      return store.turso.execute({ sql: filled(sql, exists, ours.sql, own !== undefined), args: joined });
    };
    return viewOf(store, { turso: { execute } as LibSqlVector["turso"], transformFilter: () => marked(store, own) });
  }

  rows(place: Place, selection: Selection): Promise<Row[]> {
    return select(this.store.turso, place, selection);
  }

  async count(indexName: string, filter: Filter): Promise<number> {
    const { sql, params } = condition(filter);
    const { rows } = await this.store.turso.execute({ sql: `SELECT count(*) AS count FROM ${table(indexName)} WHERE ${sql}`, args: params });
    return Number(rows[0]?.count);
  }

  /** It holds the database's write lock from the start, so no writer comes between a check and its write. */
  transaction<T>(place: Place, work: (session: Session) => Promise<T>): Promise<T> {
    return this.store.executeMutation(async () => {
      const transaction = await this.store.turso.transaction("write");
      try {
        const result = await work(this.session(transaction, place));
        await transaction.commit();
        return result;
      } catch (error) {
        // Also one that has closed itself, since this releases the store's lock.
        await transaction.rollback().catch(() => {});
        throw error;
      }
    }, true);
  }

  private session(transaction: Executor, place: Place): Session {
    const execute: Executor["execute"] = (statement) => transaction.execute(statement);
    const nested: Transaction = { execute, closed: false, commit: async () => {}, rollback: async () => {} };
    const store = viewOf(this.store, {
      turso: { execute, transaction: async () => nested },
      executeMutation: (operation) => operation(),
    });
    const remove = async (rows: readonly Row[]): Promise<void> => {
      const sql = `DELETE FROM ${table(place.indexName)} WHERE rowid IN (SELECT value FROM json_each(?))`;
      await execute({ sql, args: [JSON.stringify(rows.map(({ key }) => key))] });
    };
    return { store, rows: (selection) => select(transaction, place, selection), remove };
  }
}

async function select(executor: Executor, { indexName }: Place, { ids, filter }: Selection): Promise<Row[]> {
  const tests = [
    ids && { sql: "vector_id IN (SELECT value FROM json_each(?))", params: [JSON.stringify(ids)] },
    filter && condition(filter),
  ].filter((test) => test !== undefined);
  const where = ["true", ...tests.map(({ sql }) => sql)].join(" AND ");
  const sql = `SELECT rowid AS key, vector_id, metadata FROM ${table(indexName)} WHERE ${where}`;
  const { rows } = await executor.execute({ sql, args: tests.flatMap(({ params }) => params) });
  return rows.map((row) => ({ key: row.key, id: String(row.vector_id), metadata: metadataOf(row.metadata) }));
}
