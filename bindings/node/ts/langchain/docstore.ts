/** A docstore of LangChain inside a scope, for parent documents. */

import { ScopeError } from "../errors.js";
import { idList } from "../wrappers/arguments.js";
import { type Guard, type Metadata, type Stored, detached } from "../wrappers/guard.js";
import { metadataOf } from "../wrappers/rows.js";
import { documentJson, isPlainObject } from "../write-json.js";
import { type Document, withMetadata } from "./glue.js";

/** Its values are documents, or the bytes that a retriever with a `byteStore` makes of them. */
export interface Docstore {
  lc_namespace: string[];
  mget(keys: string[]): Promise<unknown[]>;
  mset(pairs: [string, unknown][]): Promise<void>;
  mdelete(keys: string[]): Promise<void>;
  yieldKeys(prefix?: string): AsyncGenerator<string>;
}

const PAGE = 1000;

/** The last write of each store. The next one waits for it, so none comes between a check and its write. */
const writes = new WeakMap<Docstore, Promise<unknown>>();

export class ScopedDocstore implements Docstore {
  readonly #store: Docstore;
  readonly #guard: Guard;
  readonly lc_namespace: string[];

  constructor(store: Docstore, guard: Guard) {
    this.#store = store;
    this.#guard = guard;
    this.lc_namespace = store.lc_namespace;
  }

  /** A retriever asks for `undefined` when a hit names no parent. */
  async mget(keys: string[]): Promise<unknown[]> {
    return (await this.#store.mget(keys)).map((value) => {
      if (!this.#guard.mayRead(metadataIn(value))) return undefined;
      return isDocument(value) ? withMetadata(value, detached(value.metadata)) : value;
    });
  }

  async mset(pairs: [string, unknown][]): Promise<void> {
    const keys = idList(pairs.map(([key]) => key));
    const given = pairs.map(([key, value]) => {
      const metadata = metadataIn(value);
      if (metadata !== undefined) return metadata;
      throw new ScopeError(`the value for ${JSON.stringify(key)} has no metadata to say whose it is; store a Document`);
    });
    const stamped = this.#guard.stamped(given);
    const written = pairs.map(([key, value], at): [string, unknown] => [key, restamped(value, stamped[at] as Metadata)]);
    await this.#inTurn(async () => {
      this.#guard.checkOverwrite(await this.#records(keys));
      await this.#store.mset(written);
    });
  }

  async mdelete(keys: string[]): Promise<void> {
    const wanted = idList(keys);
    await this.#inTurn(async () => {
      const doomed = (await this.#records(wanted)).filter(({ metadata }) => this.#guard.mayChange(metadata));
      if (doomed.length > 0) await this.#store.mdelete(doomed.map(({ id }) => id));
    });
  }

  async *yieldKeys(prefix?: string): AsyncGenerator<string> {
    const keys: string[] = [];
    for await (const key of this.#store.yieldKeys(prefix)) keys.push(key);
    for (let start = 0; start < keys.length; start += PAGE) {
      const records = await this.#records(keys.slice(start, start + PAGE));
      yield* records.filter(({ metadata }) => this.#guard.mayRead(metadata)).map(({ id }) => id);
    }
  }

  async #records(keys: string[]): Promise<(Stored & { id: string })[]> {
    const values = await this.#store.mget(keys);
    return keys.flatMap((id, at) => (values[at] === undefined ? [] : [{ id, metadata: metadataIn(values[at]) }]));
  }

  #inTurn(write: () => Promise<void>): Promise<void> {
    const turn = (writes.get(this.#store) ?? Promise.resolve()).then(write, write);
    writes.set(this.#store, turn);
    return turn;
  }
}

function isDocument(value: unknown): value is Document {
  const { pageContent, metadata } = (value ?? {}) as Partial<Document>;
  return typeof pageContent === "string" && isPlainObject(metadata);
}

function decoded(value: unknown): unknown {
  return ArrayBuffer.isView(value) ? metadataOf(new TextDecoder().decode(value as Uint8Array)) : value;
}

function metadataIn(value: unknown): Metadata | undefined {
  const document = decoded(value);
  return isDocument(document) ? document.metadata : undefined;
}

function restamped(value: unknown, metadata: Metadata): unknown {
  if (isDocument(value)) return withMetadata(value, metadata);
  return new TextEncoder().encode(documentJson({ ...(decoded(value) as Document), metadata }));
}
