/** What the wrapper needs of each of LangChain's vector stores. */

import type { Filter } from "../filter.js";
import type { Guard, Metadata, Stored } from "../wrappers/guard.js";
import type { Request } from "../wrappers/requests.js";

export interface Document {
  pageContent: string;
  metadata: Metadata;
  id?: string | undefined;
}

export interface MmrOptions {
  k?: number;
  fetchK?: number;
  lambda?: number;
  filter?: unknown;
}

/** The parts of LangChain's `VectorStore` that we use. */
export interface VectorStore {
  embeddings: { embedQuery(text: string): Promise<number[]>; embedDocuments(texts: string[]): Promise<number[][]> };
  lc_namespace: string[];
  similaritySearchVectorWithScore(query: number[], k: number, filter?: unknown): Promise<[Document, number][]>;
  similaritySearchVectorWithScores?(query: number[], k: number, filter?: unknown): Promise<[Document, unknown][]>;
  maxMarginalRelevanceSearch(query: string, options: MmrOptions): Promise<Document[]>;
  addVectors(vectors: number[][], documents: Document[], options?: { ids?: string[] | undefined }): Promise<void>;
  asRetriever(...args: unknown[]): unknown;
}

/** It knows one store and no scope. */
export interface Glue {
  readonly store: VectorStore;
  /** Reads a filter of ours, or of the store's own. */
  request(source: unknown, guard: Guard): Request;
  /** The store as one search sees it: with only what passes the scope and the request. */
  view(guard: Guard, request: Request): VectorStore;
  /** Whatever is stored under these ids, where hits may show it inexactly. */
  lookUp?(ids: string[]): Promise<Stored[]>;
  /** The documents are stamped. */
  add(guard: Guard, vectors: number[][], documents: Document[], ids: string[] | undefined): Promise<void>;
  /** Without ids, all that passes the filter. */
  delete(guard: Guard, ids: string[] | undefined, requested: Filter): Promise<void>;
}

/** A document of the same class, with other metadata. */
export function withMetadata<Each extends Document>(document: Each, metadata: Metadata): Each {
  return Object.assign(Object.create(Object.getPrototypeOf(document)), document, { metadata });
}
