/** LangChain's `MemoryVectorStore`. */

import { UntranslatableError } from "../errors.js";
import type { Filter } from "../filter.js";
import { type StockClass, viewOf } from "../wrappers/facade.js";
import type { Guard, Metadata } from "../wrappers/guard.js";
import { type Request, leftToTheStore, readRequest, translated } from "../wrappers/requests.js";
import type { Document, Glue, VectorStore } from "./glue.js";

interface MemoryVector {
  id: string | undefined;
  metadata: Metadata;
}

export interface MemoryStore extends VectorStore {
  memoryVectors: MemoryVector[];
  _queryVectors(query: number[], k: number, filter?: unknown): Promise<unknown>;
}

export const MEMORY: StockClass = {
  name: "MemoryVectorStore",
  methods: ["_queryVectors", "addVectors", "addDocuments", "delete", "asRetriever", "similaritySearch", "similaritySearchWithScore", "similaritySearchVectorWithScore", "maxMarginalRelevanceSearch"],
  fields: ["memoryVectors"],
};

export class MemoryGlue implements Glue {
  constructor(readonly store: MemoryStore) {}

  request(source: unknown, guard: Guard): Request {
    if (typeof source !== "function") return { filter: translated(readRequest(source, guard, ["langchain", "langchain-js"])) };
    const message = "a function can only filter a search";
    return leftToTheStore(source, new UntranslatableError({ code: "untranslatable", message, pointer: "", help: null, fixes: [] }));
  }

  view(guard: Guard, { filter, own }: Request): VectorStore {
    const { store } = this;
    const passes = remembering([...guard.scope.filter.fields, ...filter.fields], (metadata) => guard.passes(filter, metadata));
    return viewOf(store, {
      _queryVectors(query, k) {
        // The store's own function sees nothing outside the scope.
        const memoryVectors = store.memoryVectors.filter(({ metadata }) => passes(metadata ?? {}));
        return viewOf(store, { memoryVectors })._queryVectors(query, k, own?.source);
      },
    });
  }

  /** Nothing is awaited between the check and the write. */
  async add(guard: Guard, vectors: number[][], documents: Document[], ids: string[] | undefined): Promise<void> {
    const named = documents.map((document, at) => ({ ...document, id: ids?.[at] ?? document.id }));
    const taken = new Set(named.map(({ id }) => id).filter((id) => id !== undefined));
    guard.checkOverwrite(this.store.memoryVectors.filter(({ id }) => id !== undefined && taken.has(id)));
    await this.store.addVectors(vectors, named);
  }

  async delete(guard: Guard, ids: string[] | undefined, requested: Filter): Promise<void> {
    const wanted = new Set<unknown>(ids);
    const candidates = this.store.memoryVectors.filter(({ id }) => ids === undefined || wanted.has(id));
    const doomed = new Set(guard.changeable(candidates, requested));
    this.store.memoryVectors = this.store.memoryVectors.filter((each) => !doomed.has(each));
  }
}

/** By the value of one field after another. */
type Answers = Map<unknown, Answers | boolean>;

/** Records repeat their values, so the test runs once for each combination of the fields that it reads. */
function remembering(fields: readonly string[], test: (metadata: Metadata) => boolean): (metadata: Metadata) => boolean {
  const root: Answers = new Map();
  const leading = [...new Set(fields)];
  const last = leading.pop();
  if (last === undefined) {
    const constant = test({});
    return () => constant;
  }
  return (metadata) => {
    if (Object.getPrototypeOf(metadata) !== Object.prototype) return test(metadata);
    let answers = root;
    for (const field of leading) {
      let next = answers.get(metadata[field]) as Answers | undefined;
      if (next === undefined) answers.set(metadata[field], (next = new Map()));
      answers = next;
    }
    let answer = answers.get(metadata[last]) as boolean | undefined;
    if (answer === undefined) answers.set(metadata[last], (answer = test(metadata)));
    return answer;
  };
}
