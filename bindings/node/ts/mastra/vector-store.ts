/** A vector store of Mastra inside a scope. */

import { Filter } from "../filter.js";
import { checkLength, checkOptions, idList } from "../wrappers/arguments.js";
import { type Guard, isEverything } from "../wrappers/guard.js";
import type { FilterSource } from "../wrappers/requests.js";
import type { Glue, Hit, Place, Row, Session } from "./glue.js";
import { readChange, readSearch } from "./requests.js";

export interface QueryParams extends Place {
  queryVector?: number[] | undefined;
  topK?: number | undefined;
  filter?: FilterSource | null | undefined;
  includeVector?: boolean | undefined;
  minScore?: number | undefined;
  ef?: number | undefined;
  probes?: number | undefined;
}

export interface UpsertParams extends Place {
  vectors: number[][];
  metadata?: object[] | undefined;
  ids?: string[] | undefined;
  deleteFilter?: FilterSource | undefined;
}

export interface UpdateParams extends Place {
  id?: string | undefined;
  filter?: FilterSource | undefined;
  update: { vector?: number[] | undefined; metadata?: object | undefined };
}

export interface DeleteParams extends Place {
  ids?: string[] | undefined;
  filter?: FilterSource | undefined;
}

/** The records that a deletion or an update is for. */
interface Targets {
  ids?: string[];
  requested: Filter;
}

export class ScopedVector {
  readonly #glue: Glue;
  readonly #guard: Guard;
  readonly id: string;
  readonly name: string | undefined;
  readonly component: string;
  readonly disableInit: boolean;

  constructor(glue: Glue, guard: Guard) {
    this.#glue = glue;
    this.#guard = guard;
    this.id = glue.store.id;
    this.name = glue.store.name;
    this.component = glue.store.component;
    this.disableInit = glue.store.disableInit;
  }

  async query(params: QueryParams): Promise<Hit[]> {
    const glue = this.#glue;
    const place = this.#place("query", params, ["queryVector", "topK", "filter", "includeVector", ...glue.tuning]);
    // The store pastes some of these into its SQL.
    const misfit = Object.entries(params).find(([name, value]) => glue.tuning.includes(name) && typeof (value ?? 0) !== "number");
    if (misfit !== undefined) throw new TypeError(`\`${misfit[0]}\` must be a number`);
    const { filter, own } = readSearch(params.filter, this.#guard);
    const restricted = this.#guard.scope.restrict(filter);
    if (isEverything(restricted)) return glue.store.query({ ...params, filter: own?.source });
    // The view ignores this filter, but without one the store would settle for too few hits.
    const hits = await glue.view(restricted, own?.source).query({ ...params, filter: { filterc: true } });
    const recordOf = ({ id, metadata }: Hit) => ({ id, metadata: metadata ?? {} });
    return this.#guard.checkHits(filter, hits, recordOf, (ids) => glue.rows(place, { ids }));
  }

  async upsert(params: UpsertParams): Promise<string[]> {
    const place = this.#place("upsert", params, ["vectors", "metadata", "ids", "deleteFilter"]);
    const { vectors, deleteFilter } = params;
    const ids = params.ids === undefined ? undefined : idList(params.ids);
    const given = params.metadata?.length ? params.metadata : vectors.map(() => ({}));
    checkLength("ids", ids, vectors.length);
    checkLength("metadata", given, vectors.length);
    const metadata = this.#guard.stamped(given);
    const requested = deleteFilter === undefined ? undefined : readChange(deleteFilter, this.#guard);
    return this.#glue.transaction(place, async (session) => {
      if (ids !== undefined) this.#guard.checkOverwrite(await session.rows({ ids }));
      if (requested !== undefined) await session.remove(await this.#changeable(session, { requested }));
      return session.store.upsert({ ...place, vectors, metadata, ids });
    });
  }

  /** The new metadata replaces the old, so it is stamped like any other. */
  async updateVector(params: UpdateParams): Promise<void> {
    const place = this.#place("updateVector", params, ["id", "filter", "update"]);
    checkOptions("update", params.update, ["vector", "metadata"]);
    const { vector, metadata } = params.update;
    if (!vector && !metadata) throw new TypeError("an update needs a vector or metadata");
    const update = { vector, metadata: metadata && this.#guard.stamped([metadata])[0] };
    const targets = this.#targets(params.id === undefined ? undefined : [params.id], params.filter);
    await this.#glue.transaction(place, async (session) => {
      for (const { id } of await this.#changeable(session, targets)) await session.store.updateVector({ ...place, id, update });
    });
  }

  async deleteVector(params: Place & { id: string }): Promise<void> {
    await this.#delete(this.#place("deleteVector", params, ["id"]), this.#targets([params.id], undefined));
  }

  /** A namespace alone deletes the scope's records in it. Beside a missing filter or list, it does not. */
  async deleteVectors(params: DeleteParams): Promise<void> {
    const place = this.#place("deleteVectors", params, ["ids", "filter"]);
    const isWhole = params.namespace !== undefined && !("ids" in params || "filter" in params);
    await this.#delete(place, isWhole ? { requested: new Filter({}) } : this.#targets(params.ids, params.filter));
  }

  /** Deletes the scope's records, in every namespace. */
  async truncateIndex(params: { indexName: string }): Promise<void> {
    checkOptions("truncateIndex", params, ["indexName"]);
    await this.#delete({ indexName: params.indexName }, { requested: new Filter({}) });
  }

  /** Its `count` is of the records that the scope may read. */
  async describeIndex(params: { indexName: string }): Promise<object> {
    checkOptions("describeIndex", params, ["indexName"]);
    const description = await this.#glue.store.describeIndex(params);
    return { ...description, count: await this.#glue.count(params.indexName, this.#guard.scope.filter) };
  }

  createIndex(params: object): Promise<void> {
    return this.#glue.store.createIndex(params);
  }

  listIndexes(): Promise<string[]> {
    return this.#glue.store.listIndexes();
  }

  /** Mastra calls it on each store that it is given. */
  __setLogger(logger: unknown): void {
    this.#glue.store.__setLogger(logger);
  }

  #place(method: string, params: Place, known: readonly string[]): Place {
    const { defaultNamespace } = this.#glue;
    checkOptions(method, params, ["indexName", ...(defaultNamespace === undefined ? [] : ["namespace"]), ...known]);
    const { indexName, namespace = defaultNamespace } = params;
    if (namespace !== undefined && typeof namespace !== "string") throw new TypeError("`namespace` must be a string");
    return { indexName, namespace };
  }

  #targets(ids: unknown, filter: unknown): Targets {
    if (ids === undefined) return { requested: readChange(filter, this.#guard) };
    if (filter !== undefined) throw new TypeError("give ids or a filter, not both");
    return { ids: idList(ids), requested: new Filter({}) };
  }

  async #changeable(session: Session, { ids, requested }: Targets): Promise<Row[]> {
    return this.#guard.changeable(await session.rows({ ids, filter: this.#guard.scope.restrict(requested) }), requested);
  }

  #delete(place: Place, targets: Targets): Promise<void> {
    return this.#glue.transaction(place, async (session) => session.remove(await this.#changeable(session, targets)));
  }
}
