/** A vector store of LangChain inside a scope. */

import { Filter } from "../filter.js";
import { checkLength, checkOptions, idList } from "../wrappers/arguments.js";
import { type Guard, detached } from "../wrappers/guard.js";
import { type FilterSource, refuseEmpty, translated } from "../wrappers/requests.js";
import { type Document, type Glue, type MmrOptions, type VectorStore, withMetadata } from "./glue.js";

export interface Deletion {
  ids?: string[] | undefined;
  filter?: FilterSource | undefined;
  /** All that the scope could have written. */
  deleteAll?: boolean | undefined;
}

interface AddOptions {
  ids?: string[] | undefined;
}

const MMR_OPTIONS = ["k", "fetchK", "lambda", "filter"];
const RETRIEVER_OPTIONS = ["k", "filter", "searchType", "callbacks", "tags", "metadata", "verbose"];

/** It also keeps the store's `similaritySearch` and `similaritySearchWithScore`, which only call this wrapper. */
export class ScopedVectorStore {
  readonly #glue: Glue;
  readonly #guard: Guard;
  readonly embeddings: VectorStore["embeddings"];
  readonly lc_namespace: string[];

  constructor(glue: Glue, guard: Guard) {
    this.#glue = glue;
    this.#guard = guard;
    this.embeddings = glue.store.embeddings;
    this.lc_namespace = glue.store.lc_namespace;
  }

  async similaritySearchVectorWithScore(query: number[], k: number, filter?: unknown): Promise<[Document, number][]> {
    return this.#search(filter, (store) => store.similaritySearchVectorWithScore(query, k), ([document]) => document);
  }

  async similaritySearchVectorWithScores(query: number[], k: number, filter?: unknown): Promise<[Document, unknown][]> {
    const search = (store: VectorStore): Promise<[Document, unknown][]> => {
      if (store.similaritySearchVectorWithScores === undefined) throw new TypeError("this store has no `similaritySearchVectorWithScores`");
      return store.similaritySearchVectorWithScores(query, k);
    };
    return this.#search(filter, search, ([document]) => document);
  }

  async maxMarginalRelevanceSearch(query: string, options: MmrOptions): Promise<Document[]> {
    checkOptions("maxMarginalRelevanceSearch", options, MMR_OPTIONS);
    const { filter, ...others } = options;
    return this.#search(filter, (store) => store.maxMarginalRelevanceSearch(query, others), (document) => document);
  }

  /** LangChain drops a filter that stands in the wrong place. */
  asRetriever(first?: number | Record<string, unknown>, ...others: unknown[]): unknown {
    if (typeof first !== "number") {
      if (others.some((each) => each !== undefined)) throw new TypeError("asRetriever takes more arguments only after a number");
      const isMmr = first?.searchType === "mmr";
      checkOptions("asRetriever", first ?? {}, isMmr ? [...RETRIEVER_OPTIONS, "searchKwargs"] : RETRIEVER_OPTIONS);
      checkOptions("searchKwargs", first?.searchKwargs ?? {}, MMR_OPTIONS.filter((name) => name !== "filter" || first?.filter === undefined));
    }
    return this.#glue.store.asRetriever.call(this, first, ...others);
  }

  async addDocuments(documents: Document[], options?: AddOptions): Promise<void> {
    const { stamped, ids } = this.#batch("addDocuments", documents, options);
    const vectors = await this.embeddings.embedDocuments(stamped.map(({ pageContent }) => pageContent));
    await this.#add(vectors, stamped, ids);
  }

  async addVectors(vectors: number[][], documents: Document[], options?: AddOptions): Promise<void> {
    const { stamped, ids } = this.#batch("addVectors", documents, options);
    await this.#add(vectors, stamped, ids);
  }

  /** Deletes what the scope could have written: by id, by filter, by both, or all of it. */
  async delete(deletion: Deletion): Promise<void> {
    checkOptions("delete", deletion, ["ids", "filter", "deleteAll"]);
    const { ids, filter, deleteAll } = deletion;
    if (deleteAll === true) {
      if ("ids" in deletion || "filter" in deletion) throw new TypeError("delete takes `deleteAll` alone, without ids or a filter");
      return this.#glue.delete(this.#guard, undefined, new Filter({}));
    }
    const requested = translated(this.#glue.request(filter, this.#guard));
    if (ids === undefined) refuseEmpty(requested, "to delete them, call delete({ deleteAll: true })");
    await this.#glue.delete(this.#guard, ids === undefined ? undefined : idList(ids), requested);
  }

  async #search<Hit>(source: unknown, search: (store: VectorStore) => Promise<Hit[]>, documentOf: (hit: Hit) => Document): Promise<Hit[]> {
    const glue = this.#glue;
    const request = glue.request(source, this.#guard);
    const hits = await search(glue.view(this.#guard, request));
    const recordOf = (hit: Hit) => ({ id: documentOf(hit).id, metadata: documentOf(hit).metadata });
    const checked = await this.#guard.checkHits(request.filter, hits, recordOf, glue.lookUp?.bind(glue));
    for (const document of checked.map(documentOf)) document.metadata = detached(document.metadata);
    return checked;
  }

  #batch(method: string, documents: Document[], options: AddOptions = {}): { stamped: Document[]; ids: string[] | undefined } {
    checkOptions(method, options, ["ids"]);
    const ids = options.ids === undefined ? undefined : idList(options.ids);
    checkLength("ids", ids, documents.length);
    const metadata = this.#guard.stamped(documents.map((document) => document.metadata));
    return { stamped: metadata.map((each, at) => withMetadata(documents[at] as Document, each)), ids };
  }

  async #add(vectors: number[][], documents: Document[], ids: string[] | undefined): Promise<void> {
    checkLength("vectors", vectors, documents.length);
    if (documents.length > 0) await this.#glue.add(this.#guard, vectors, documents, ids);
  }
}
