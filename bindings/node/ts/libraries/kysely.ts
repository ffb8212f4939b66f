/** A filter as an expression for Kysely, on PostgreSQL and SQLite. */

import { Filter, Postgres, Scope, Sqlite, type SqliteOptions } from "filterc";
import { type RawBuilder, sql } from "kysely";

export interface WhereOptions extends Omit<SqliteOptions, "placeholders" | "firstParameter"> {
  /** `postgres` by default. An expression cannot ask Kysely which engine will run it. */
  dialect?: "postgres" | "sqlite" | undefined;
}

/**
 * The condition for the rows that pass the filter, or that a scope may read. It is never null, so it can be negated.
 *
 * @throws {FilterError}
 */
export function where(filter: Filter | Scope | object | string, { dialect = "postgres", ...options }: WhereOptions = {}): RawBuilder<boolean> {
  if (dialect !== "postgres" && dialect !== "sqlite") throw new TypeError(`\`dialect\` is postgres or sqlite, not ${dialect}`);
  const target = dialect === "postgres" ? new Postgres(options) : new Sqlite(options);
  const { strings, values } = target.fragments(filter instanceof Scope ? filter.filter : new Filter(filter));
  return sql<boolean>`(${sql(Object.assign(strings, { raw: strings }), ...values)})`;
}
