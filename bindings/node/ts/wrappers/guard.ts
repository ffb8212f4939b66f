/** Asks a scope about a framework's records. The scope decides. */

import { DocumentError, FilterWarning, ScopeError, ScopeWarning } from "../errors.js";
import { Filter } from "../filter.js";
import { type PlainValues, Scope } from "../scope.js";
import { isPlainObject } from "../write-json.js";
import { refuseUnknown } from "./arguments.js";

export interface WrapOptions {
  /** Binds every read, write and deletion. For no scope leave it out: `undefined` is an error. */
  always?: PlainValues | Filter | Scope;
  /** The content of a schema file. Filters must fit it, and written documents must obey it. */
  schema?: object | undefined;
  /** Gets each warning in place of the process. What it throws makes the call fail. */
  onWarning?: ((warning: FilterWarning | ScopeWarning) => void) | undefined;
}

export type Metadata = Record<string, unknown>;

export interface Stored {
  readonly id: unknown;
  /** Undefined if there is no telling whose it is. Then it belongs to no scope. */
  readonly metadata: Metadata | undefined;
}

type Warn = NonNullable<WrapOptions["onWarning"]>;

export function isEverything(filter: Filter): boolean {
  return filter.fields.length === 0 && filter.matches({});
}

export class Guard {
  #isUnrestricted: boolean | undefined;

  private constructor(
    readonly scope: Scope,
    readonly warn: Warn,
  ) {}

  /** `given` is the rest of the arguments of `wrap`, where `undefined` is not the same as none. */
  static of(given: readonly unknown[], outer: Guard | undefined): Guard {
    const options = given.length === 0 ? {} : given[0];
    if (!isPlainObject(options)) throw new TypeError("`wrap` takes options such as { always: { tenant } }");
    refuseUnknown("wrap", Object.keys(options), ["always", "schema", "onWarning"]);
    const { always, schema, onWarning }: WrapOptions = options;
    let scope = Scope.unrestricted(schema === undefined ? {} : { schema });
    if ("always" in options) scope = scope.narrow(always as PlainValues);
    return new Guard(outer?.scope.narrow(scope) ?? scope, onWarning ?? outer?.warn ?? warnProcess);
  }

  get isUnrestricted(): boolean {
    return (this.#isUnrestricted ??= isEverything(this.scope.filter));
  }

  mayRead(metadata: Metadata | undefined): boolean {
    return this.isUnrestricted || (metadata !== undefined && unlessFaulty(() => this.scope.mayRead(metadata)));
  }

  mayChange(metadata: Metadata | undefined): boolean {
    return this.isUnrestricted || (metadata !== undefined && unlessFaulty(() => this.scope.mayChange(metadata)));
  }

  /** The filter sees only what is inside the scope, so no other record can make it fail. */
  passes(requested: Filter, metadata: Metadata | undefined): boolean {
    return this.mayRead(metadata) && (isEverything(requested) || requested.matches(metadata ?? {}));
  }

  /**
   * The engine's hits that may be returned. The others are reported.
   *
   * Drivers round large integers, so `lookUp` gives the exact records of hits that fail with one.
   */
  async checkHits<Hit>(
    requested: Filter,
    hits: readonly Hit[],
    recordOf: (hit: Hit) => Stored,
    lookUp?: (ids: string[]) => Promise<Stored[]>,
  ): Promise<Hit[]> {
    let failed = hits.filter((hit) => !this.passes(requested, recordOf(hit).metadata));
    const rounded = failed.filter((hit) => hasRoundedInteger(recordOf(hit).metadata));
    if (lookUp !== undefined && rounded.length > 0) {
      const exact = await lookUp(rounded.map((hit) => String(recordOf(hit).id)));
      const cleared = new Set(exact.filter(({ metadata }) => this.passes(requested, metadata)).map(({ id }) => String(id)));
      failed = failed.filter((hit) => !cleared.has(String(recordOf(hit).id)));
    }
    const [first] = failed;
    if (first !== undefined) {
      const fields = this.scope.restrict(requested).fields.join(", ");
      const which = `${failed.length} of the store's hits, such as the id ${JSON.stringify(String(recordOf(first).id))}`;
      this.warn(new ScopeWarning(`withheld ${which}, whose metadata fails the scope or the filter; check that it holds ${fields} as declared`));
    }
    const withheld = new Set(failed);
    return hits.filter((hit) => !withheld.has(hit));
  }

  /** Those that a deletion or an update with this filter may touch. */
  changeable<Each extends Stored>(records: readonly Each[], requested: Filter): Each[] {
    return records.filter(({ metadata }) => this.passes(requested, metadata) && this.mayChange(metadata));
  }

  checkOverwrite(records: readonly Stored[]): void {
    const foreign = records.find(({ metadata }) => !this.mayChange(metadata));
    if (foreign !== undefined) refuseId(foreign.id);
  }

  /** Copies of a batch's metadata with the scope's plain values. Throws for any misfit. */
  stamped(batch: readonly (object | null | undefined)[]): Metadata[] {
    return Array.from(batch, (metadata, position) => {
      try {
        return detached(this.scope.stamp(metadata ?? {}));
      } catch (error) {
        if (!(error instanceof ScopeError || error instanceof DocumentError)) throw error;
        throw new ScopeError(`document ${position}: ${error.message}; nothing was written`);
      }
    });
  }
}

/** In the library's words. */
export function refuseId(id: unknown): void {
  new Scope(new Filter("false")).checkOverwrite(String(id), {});
}

/** A copy through which nothing that a filter sees in the original can be changed. */
export function detached(metadata: Metadata): Metadata {
  return Object.fromEntries(Object.entries(metadata).map(([name, held]) => [name, Array.isArray(held) ? [...held] : held]));
}

function unlessFaulty(ask: () => boolean): boolean {
  try {
    return ask();
  } catch (error) {
    if (error instanceof DocumentError) return false;
    throw error;
  }
}

function hasRoundedInteger(metadata: Metadata | undefined): boolean {
  const values = Object.values(metadata ?? {}).flat();
  return values.some((value) => typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER);
}

function warnProcess(warning: Error): void {
  const { process } = globalThis as { process?: { emitWarning?(warning: Error): void } };
  if (process?.emitWarning) process.emitWarning(warning);
  else console.warn(warning);
}
