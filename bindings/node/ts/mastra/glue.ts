/** What the wrapper needs of each of Mastra's vector stores. */

import type { Filter } from "../filter.js";
import type { Metadata, Stored } from "../wrappers/guard.js";
import type { Selection } from "../wrappers/rows.js";

/** Where a call works. Without a namespace, in all of them. */
export interface Place {
  readonly indexName: string;
  readonly namespace?: string | undefined;
}

export interface Hit {
  id: string;
  metadata?: Metadata;
}

/** The parts of Mastra's `MastraVector` that we use. */
export interface MastraVector {
  id: string;
  name: string | undefined;
  component: string;
  disableInit: boolean;
  __setLogger(logger: unknown): void;
  transformFilter(filter: unknown): object | undefined;
  query(params: object): Promise<Hit[]>;
  upsert(params: object): Promise<string[]>;
  updateVector(params: object): Promise<void>;
  createIndex(params: object): Promise<void>;
  describeIndex(params: { indexName: string }): Promise<object>;
  listIndexes(): Promise<string[]>;
}

export interface Row extends Stored {
  readonly id: string;
  /** The engine's own key, which is unique across namespaces. */
  readonly key: unknown;
}

/** A transaction on one place. */
export interface Session {
  /** The store, with its writes inside the transaction. */
  readonly store: MastraVector;
  rows(selection: Selection): Promise<Row[]>;
  remove(rows: readonly Row[]): Promise<void>;
}

/** It knows one store and no scope. */
export interface Glue {
  readonly store: MastraVector;
  /** Undefined for a store without namespaces. */
  readonly defaultNamespace: string | undefined;
  /** The options of `query` that only this store obeys. All are numbers. */
  readonly tuning: readonly string[];
  /** The store as one query sees it: with only what passes our filter, and then perhaps one of its own. */
  view(filter: Filter, own: unknown): MastraVector;
  rows(place: Place, selection: Selection): Promise<Row[]>;
  count(indexName: string, filter: Filter): Promise<number>;
  transaction<T>(place: Place, work: (session: Session) => Promise<T>): Promise<T>;
}
