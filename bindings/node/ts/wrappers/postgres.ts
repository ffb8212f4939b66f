/** Conditions and transactions for a framework's own table, through its pool of node-postgres. */

import type { Filter } from "../filter.js";
import { type Condition, Postgres } from "../targets.js";

export interface Client {
  query(sql: string, values?: unknown[]): Promise<{ rows: Record<string, unknown>[] }>;
}

export interface Pool {
  connect(): Promise<Client & { release(isBroken?: boolean): void }>;
}

/** PostgreSQL's codes for a transaction that lost to another one, and can simply be run again. */
const CONFLICTS = ["40001", "40P01"];
const ATTEMPTS = 100;

const targets = new Map<string, Postgres>();

/** The condition on a column of `json` or `jsonb`, for a statement that has `taken` parameters already. */
export function condition(filter: Filter, column: string, taken: number): Condition<string> {
  const key = `${taken} ${column}`;
  let target = targets.get(key);
  if (target === undefined) {
    const columns = { version: 1, fields: {}, rest: { column, type: "json" } };
    target = new Postgres({ columns, firstParameter: taken + 1 });
    targets.set(key, target);
  }
  return target.compile(filter);
}

export function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/**
 * Makes a check and its write one step. At this level PostgreSQL refuses to touch a row that anyone has
 * added or changed since the check. The work then starts again, and its check sees that row.
 */
export async function inSnapshot<T>(pool: Pool, work: (client: Client) => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    const client = await pool.connect();
    let isBroken = false;
    try {
      await client.query("BEGIN ISOLATION LEVEL REPEATABLE READ");
      const result = await work(client);
      await client.query("COMMIT");
      return result;
    } catch (error) {
      await client.query("ROLLBACK").catch(() => (isBroken = true));
      if (attempt === ATTEMPTS || !isConflict(error)) throw error;
    } finally {
      client.release(isBroken);
    }
  }
}

function isConflict(error: unknown): boolean {
  if (typeof error !== "object" || error === null) return false;
  const { code, cause } = error as { code?: string; cause?: unknown };
  return CONFLICTS.includes(code ?? "") || isConflict(cause);
}
