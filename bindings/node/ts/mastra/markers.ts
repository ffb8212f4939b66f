/**
 * Puts our condition into a query that the store writes.
 *
 * Its SQL builder has no hook. So the store gets a filter that asks for two fields that no record has, and
 * their tests are replaced on the way to the engine. A query in which that fails finds nothing.
 */

import type { MastraVector } from "./glue.js";

const UNGUESSABLE = `filterc_${Math.random().toString(36).slice(2)}`;
export const OPENING = `${UNGUESSABLE}_opening`;
const CLOSING = `${UNGUESSABLE}_closing`;

/** The store's own filter between the markers, as its `transformFilter` gives it. */
export function marked(store: MastraVector, own: unknown): object {
  const exists = { $exists: true };
  return { [OPENING]: exists, ...store.transformFilter(own), [CLOSING]: exists };
}

/**
 * `testOf` is the store's SQL for a field that exists. Our condition stands twice if `hasOwn`: the store's own
 * filter then runs only on rows that pass ours, since an error on another tenant's row would tell of it.
 */
export function filled(sql: string, testOf: (field: string) => string, ours: string, hasOwn: boolean): string {
  const result = sql
    .replace(testOf(OPENING), () => (hasOwn ? `${ours} AND CASE WHEN ${ours} THEN (true` : `${ours} AND (true`))
    .replace(testOf(CLOSING), () => (hasOwn ? "true) ELSE false END" : "true)"));
  if (result.includes(UNGUESSABLE)) throw new TypeError("filterc cannot wrap this version of the store: it writes other SQL");
  return result;
}
