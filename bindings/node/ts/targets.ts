/** The compilers. */

import { Filter } from "./filter.js";
import { readJson } from "./read-json.js";
import type { Handle } from "./wasm/calls.js";
import { call, make } from "./wasm/handles.js";
import { documentJson, optionsJson } from "./write-json.js";

/** One term for a WHERE clause, and the values to bind. It is true or false, never null. */
export interface Condition<Param> {
  sql: string;
  params: Param[];
}

/** A filter in Qdrant's REST API. A compiled one has only `must`, so it can be nested or merged. */
export interface QdrantFilter {
  must?: Record<string, unknown>[];
  should?: Record<string, unknown>[];
  must_not?: Record<string, unknown>[];
}

/** The body of Qdrant's request that creates a payload index. */
export interface PayloadIndex {
  field_name: string;
  field_schema:
    | "keyword"
    | "float"
    | "bool"
    | "datetime"
    | { type: "integer"; lookup: boolean; range: boolean };
}

export interface PostgresOptions {
  /** The JSON column; `metadata` by default. */
  column?: string | undefined;
  /** The content of a columns file, in place of `column`. */
  columns?: object | string | undefined;
  /** The table name or alias that qualifies the column. */
  table?: string | undefined;
  /** The engine's `$1` or `?1` by default. For names, which make `params` an object, use `Target`. */
  placeholders?: "numbered" | "dollar" | "percent" | "question" | undefined;
  /** The number of the first placeholder. */
  firstParameter?: number | undefined;
  /** The content of a schema file. `encode` refuses documents that break it. */
  schema?: object | undefined;
}

export type DuckDBOptions = PostgresOptions;

export interface SqliteOptions extends PostgresOptions {
  /** Rely on SQLite 3.47, where an index can serve a JSON field of any name. */
  modern?: boolean | undefined;
}

export interface QdrantOptions {
  /** The longest string that a range may have as a bound. Encode and compile with the same. */
  maxBoundBytes?: number | undefined;
  /** The content of a schema file. Filters get simpler. */
  schema?: object | undefined;
}

export interface QdrantNativeOptions {
  /** The content of a schema file, which all points must obey. */
  schema: object;
  /** The payload key that the metadata lies under, such as LangChain's `metadata`. */
  payloadKey?: string | undefined;
  /** The answer to `GET /collections/NAME`. A test that one of its indexes would spoil is refused. */
  collectionInfo?: object | undefined;
}

/** A target as `filterc targets --json` describes it. */
export interface TargetInfo {
  name: string;
  engine: string;
  about: string;
  /** Whether it runs the whole language. */
  complete: boolean;
  stores: { kind: string; format?: string };
  options: { name: string; kind: string; help: string }[];
  needs: string[];
}

/** Every target of this package. */
export function targets(): TargetInfo[] {
  return readJson(call("targets"));
}

/** What makes a store answer a filter from indexes. */
export interface Setup<Step> {
  /** SQL statements, or the bodies of requests. Each can be run again without harm. */
  steps: Step[];
  /** What to know before running them, or the query. */
  caveat: string | null;
}

type Json = Record<string, unknown>;

/** Any target by its name. The options are the command's flags, in camel case. */
export class Target<Query = Json, Step = string | Json, Encoded = Json> {
  /** @internal */
  protected readonly handle: Handle<"target">;

  constructor(name: string, options: object = {}) {
    const json = optionsJson(options);
    this.handle = make("target.open", name, json);
  }

  /**
   * The query that selects the matching documents.
   *
   * @throws {FilterError} `not_expressible`
   */
  compile(filter: Filter): Query {
    return readJson(call("target.compile", this.handle, Filter.unwrap(filter)));
  }

  /** A query for the matching documents **and perhaps others**. Check each hit with `matches`. */
  superset(filter: Filter): Query {
    return readJson(call("target.superset", this.handle, Filter.unwrap(filter)));
  }

  /** The SQL around the values and the values, as a tagged template gets them, for a query builder. */
  fragments(filter: Filter): { strings: string[]; values: Query extends Condition<infer Param> ? Param[] : unknown[] } {
    const pieces: never[] = readJson(call("target.fragments", this.handle, Filter.unwrap(filter)));
    const every = (parity: number): never[] => pieces.filter((_, at) => at % 2 === parity);
    return { strings: every(0), values: every(1) as never };
  }

  /** The statements on `table`, or the requests, that make indexes, and their caveat. */
  setup(filter: Filter, table = "documents"): Setup<Step> {
    return readJson(call("target.setup", this.handle, Filter.unwrap(filter), table));
  }

  /** The steps of `setup`. */
  indexes(filter: Filter, table?: string): Step[];
  indexes(table: string, filter: Filter): Step[];
  indexes(first: Filter | string, second?: Filter | string): Step[] {
    const [filter, table] = second instanceof Filter ? [second, first] : [first, second];
    return this.setup(filter as Filter, table as string | undefined).steps;
  }

  /**
   * The derived data or, if there is none, the document to store.
   *
   * @throws {DocumentError}
   */
  encode(document: object): Encoded {
    const json = documentJson(document);
    return readJson(call("target.encode", this.handle, json));
  }

  /**
   * All that is written for a document, as `filterc encode` prints it.
   *
   * @throws {DocumentError}
   */
  record(document: object): Json | null {
    const json = documentJson(document);
    return readJson(call("target.record", this.handle, json));
  }

  /** A query for the records that lack the derived data. Its count should be zero. */
  unencoded(): Query {
    return readJson(call("target.unencoded", this.handle));
  }

  /** A query for the records that the filter may leave out because they are not as declared. */
  misfits(filter: Filter): Query | null {
    return readJson(call("target.misfits", this.handle, Filter.unwrap(filter)));
  }
}

abstract class SqlTarget<Param> extends Target<Condition<Param>, string, string> {
  /** The JSON text to store in the column. */
  override encode(document: object): string {
    const json = documentJson(document);
    return call("target.encode", this.handle, json);
  }
}

/** Compiles for a JSON column, or for typed columns, in SQLite. */
export class Sqlite extends SqlTarget<string | number | bigint> {
  constructor(options: SqliteOptions = {}) {
    super("sqlite", options);
  }
}

/** Compiles for a jsonb column, or for typed columns, in PostgreSQL. */
export class Postgres extends SqlTarget<string> {
  constructor(options: PostgresOptions = {}) {
    super("postgres", options);
  }
}

/** Compiles for a JSON or text column, or for typed columns, in DuckDB. */
export class DuckDB extends SqlTarget<string> {
  constructor(options: DuckDBOptions = {}) {
    super("duckdb", options);
  }
}

/** Runs the whole language on the derived payload that `encode` gives. */
export class Qdrant extends Target<QdrantFilter, PayloadIndex> {
  constructor(options: QdrantOptions = {}) {
    super("qdrant", options);
  }
}

/** Runs what Qdrant can do exactly on an unchanged collection, and refuses the rest. */
export class QdrantNative extends Target<QdrantFilter, PayloadIndex> {
  constructor(options: QdrantNativeOptions) {
    super("qdrant-native", options);
  }
}
