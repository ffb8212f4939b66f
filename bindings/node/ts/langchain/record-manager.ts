/** The record manager of LangChain's `index()` inside a scope. */

import { checkOptions } from "../wrappers/arguments.js";
import type { Guard } from "../wrappers/guard.js";

interface UpdateOptions {
  groupIds?: (string | null)[] | undefined;
  timeAtLeast?: number | undefined;
}

interface ListOptions {
  before?: number | undefined;
  after?: number | undefined;
  groupIds?: (string | null)[] | undefined;
  limit?: number | undefined;
}

export interface RecordManager {
  lc_namespace: string[];
  createSchema(): Promise<void>;
  getTime(): Promise<number>;
  update(keys: string[], options?: UpdateOptions): Promise<void>;
  exists(keys: string[]): Promise<boolean[]>;
  listKeys(options?: ListOptions): Promise<string[]>;
  deleteKeys(keys: string[]): Promise<void>;
}

/** Its records have no metadata, so each scope keeps its keys under a prefix. */
export class ScopedRecordManager implements RecordManager {
  readonly #store: RecordManager;
  readonly #guard: Guard;
  readonly lc_namespace: string[];

  constructor(store: RecordManager, guard: Guard) {
    this.#store = store;
    this.#guard = guard;
    this.lc_namespace = store.lc_namespace;
  }

  createSchema(): Promise<void> {
    return this.#store.createSchema();
  }

  getTime(): Promise<number> {
    return this.#store.getTime();
  }

  async update(keys: string[], options: UpdateOptions = {}): Promise<void> {
    checkOptions("update", options, ["groupIds", "timeAtLeast"]);
    await this.#store.update(await this.#stored(keys), options);
  }

  async exists(keys: string[]): Promise<boolean[]> {
    return this.#store.exists(await this.#stored(keys));
  }

  async listKeys(options: ListOptions = {}): Promise<string[]> {
    checkOptions("listKeys", options, ["before", "after", "groupIds", "limit"]);
    const { limit, ...others } = options;
    const prefix = await this.#prefix();
    const own = (await this.#store.listKeys(others)).filter((key) => key.startsWith(prefix));
    return own.slice(0, limit || undefined).map((key) => key.slice(prefix.length));
  }

  async deleteKeys(keys: string[]): Promise<void> {
    await this.#store.deleteKeys(await this.#stored(keys));
  }

  async #stored(keys: string[]): Promise<string[]> {
    const prefix = await this.#prefix();
    return keys.map((key) => prefix + key);
  }

  async #prefix(): Promise<string> {
    if (this.#guard.isUnrestricted) return "";
    const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(this.#guard.scope.filter.toJsonString()));
    return `${Array.from(new Uint8Array(digest, 0, 16), (byte) => byte.toString(16).padStart(2, "0")).join("")}:`;
  }
}
