/** The stores of LangChain.js inside a tenant's scope, with filterc's language as their `filter`. */

import { disguise, isStock, unknownStore } from "../wrappers/facade.js";
import { Guard, type WrapOptions } from "../wrappers/guard.js";
import { type Docstore, ScopedDocstore } from "./docstore.js";
import { MEMORY, MemoryGlue, type MemoryStore } from "./memory.js";
import { PGVECTOR, PgGlue, type PgStore } from "./pgvector.js";
import { type RecordManager, ScopedRecordManager } from "./record-manager.js";
import { type Deletion, ScopedVectorStore } from "./vector-store.js";

export type { Deletion, WrapOptions };

/** The store's own type, so that LangChain's components take it. Only `any` can widen its `FilterType`. */
export type Wrapped<Store> = Store extends { FilterType: unknown }
  ? { FilterType: any; delete(deletion: Deletion): Promise<void> } & Store
  : Store;

const HARMLESS = /^(lc_.*|toJSON|toJSONNotImplemented|_vectorstoreType|similaritySearch|similaritySearchWithScore)$/;

const wrapped = new WeakMap<object, { store: object; guard: Guard }>();

/**
 * The same vector store, docstore or record manager, inside a scope. Wrapping a wrapper narrows it.
 *
 * @throws {ScopeError} for an `always` that would leave the store open
 */
export function wrap<Store extends object>(store: Store, ...options: [options?: WrapOptions]): Wrapped<Store> {
  const outer = wrapped.get(store);
  const stock = outer?.store ?? store;
  const guard = Guard.of(options, outer?.guard);
  const wrapper = disguise(wrapperOf(stock, guard), stock, HARMLESS);
  wrapped.set(wrapper, { store: stock, guard });
  return wrapper as Wrapped<Store>;
}

function wrapperOf(store: object, guard: Guard): object {
  if (typeof store === "object" && store !== null) {
    if (isStock(store, MEMORY)) return new ScopedVectorStore(new MemoryGlue(store as MemoryStore), guard);
    if (isStock(store, PGVECTOR)) return new ScopedVectorStore(new PgGlue(store as PgStore), guard);
    if ("mget" in store && "yieldKeys" in store) return new ScopedDocstore(store as Docstore, guard);
    if ("listKeys" in store && "deleteKeys" in store) return new ScopedRecordManager(store as RecordManager, guard);
  }
  throw unknownStore(store, "MemoryVectorStore, PGVectorStore, docstores and record managers");
}
