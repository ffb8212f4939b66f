/** A collection's metadata, indexed in memory. */

import { Filter } from "./filter.js";
import { exception } from "./reports.js";
import { call } from "./wasm/handles.js";
import { Instance } from "./wasm/instance.js";
import type { Argument } from "./wasm/request.js";
import { documentJson } from "./write-json.js";

const INDEX = { slot: 0 };

/** Answers many filters on one collection. It keeps ids, and cannot give documents back. */
export class Index {
  /** A copy of the module for this index alone, so that the garbage collector frees both. */
  readonly #instance = new Instance();

  /**
   * Each document's id is its position.
   *
   * @throws {DocumentError}
   */
  constructor(documents: Iterable<object> = []) {
    this.#call("index.open");
    let position = 0;
    for (const document of documents) this.#call("index.insert", INDEX, documentJson(document, position++));
  }

  /** How many documents it holds. */
  get size(): number {
    return Number(this.#call("index.size", INDEX));
  }

  /**
   * Adds a document and gives its id. Ids count up from 0, and none is used twice.
   *
   * @throws {DocumentError}
   */
  insert(document: object): number {
    return Number(this.#call("index.insert", INDEX, documentJson(document)));
  }

  /** Removes a document, and says whether it was there. */
  remove(id: number): boolean {
    return Number.isInteger(id) && id >= 0 && this.#call("index.remove", INDEX, id) === true;
  }

  /** The ids of the documents that pass, ascending. */
  select(filter: Filter): number[] {
    const text = call("filter.json", Filter.unwrap(filter));
    return JSON.parse(String(this.#call("index.select", INDEX, text)));
  }

  #call(name: string, ...args: Argument[]): boolean | string {
    if (this.#instance.isBroken) throw new RangeError("the index has run out of memory or stack; build it again");
    const outcome = this.#instance.run(name, args, INDEX.slot);
    if (typeof outcome === "object") throw exception(outcome.failure);
    return outcome;
  }
}
