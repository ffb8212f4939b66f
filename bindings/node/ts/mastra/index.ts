/** Mastra's vector stores inside a tenant's scope, with filterc's language as their `filter`. */

import { disguise, isStock, unknownStore } from "../wrappers/facade.js";
import { Guard, type WrapOptions } from "../wrappers/guard.js";
import type { Glue } from "./glue.js";
import { LIBSQL, LibSqlGlue, type LibSqlVector } from "./libsql.js";
import { PG, PgGlue, type PgVector } from "./pg.js";
import { type DeleteParams, type QueryParams, ScopedVector, type UpdateParams, type UpsertParams } from "./vector-store.js";

export type { DeleteParams, QueryParams, UpdateParams, UpsertParams, WrapOptions };

interface AnyVector {
  query(params: never): Promise<unknown>;
}

/** The store's own type, so that Mastra takes it, with wider filters. */
export type Wrapped<Store extends AnyVector> = {
  query(params: QueryParams): ReturnType<Store["query"]>;
  upsert(params: UpsertParams): Promise<string[]>;
  updateVector(params: UpdateParams): Promise<void>;
  deleteVectors(params: DeleteParams): Promise<void>;
} & Store;

const HARMLESS = /^(indexSeparator|isSelfEmbedding)$/;

const wrapped = new WeakMap<object, { glue: Glue; guard: Guard }>();

/**
 * The same store inside a scope. Wrapping a wrapper narrows it.
 *
 * @throws {ScopeError} for an `always` that would leave the store open
 */
export function wrap<Store extends AnyVector>(store: Store, ...options: [options?: WrapOptions]): Wrapped<Store> {
  const outer = wrapped.get(store);
  const glue = outer?.glue ?? glueOf(store);
  const guard = Guard.of(options, outer?.guard);
  const wrapper = disguise(new ScopedVector(glue, guard), glue.store, HARMLESS);
  wrapped.set(wrapper, { glue, guard });
  return wrapper as Wrapped<Store>;
}

function glueOf(store: object): Glue {
  if (typeof store === "object" && store !== null) {
    if (isStock(store, PG)) return new PgGlue(store as PgVector);
    if (isStock(store, LIBSQL)) return new LibSqlGlue(store as LibSqlVector);
  }
  throw unknownStore(store, "PgVector and LibSQLVector");
}
