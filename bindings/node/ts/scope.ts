/** What one tenant may read and write. */

import { DocumentError, ScopeError } from "./errors.js";
import { Filter } from "./filter.js";
import { readJson } from "./read-json.js";
import type { Handle } from "./wasm/calls.js";
import { call, make } from "./wasm/handles.js";
import { documentJson, isPlainObject, optionsJson, pickedJson } from "./write-json.js";

export type PlainValues = Record<string, string | number | bigint | boolean>;

export interface ScopeOptions {
  /** Documents that are written must obey it. */
  schema?: object;
}

type Schema = { fields?: object };

/** Carries a scope that the module made through the public constructor. */
class Made {
  constructor(
    readonly scope: Handle<"scope">,
    readonly schema?: Schema | undefined,
  ) {}
}

/** The documents of one tenant. It touches no store: you run its filter and look up the records. */
export class Scope {
  readonly #handle: Handle<"scope">;
  #filter: Filter | undefined;
  readonly #schema: Schema | undefined;

  /**
   * Takes plain values, which may come from a request, or a `Filter` for operators.
   *
   * @throws {ScopeError} for anything that would leave the store open.
   */
  constructor(always: PlainValues | Filter, options?: ScopeOptions);
  /** @internal */
  constructor(always: Made, options?: ScopeOptions);
  constructor(always: PlainValues | Filter | Made, { schema, ...unknown }: ScopeOptions = {}) {
    const [unknownOption] = Object.keys(unknown);
    if (unknownOption !== undefined) throw new TypeError(`a scope has no option \`${unknownOption}\``);
    const scope = always instanceof Made ? always.scope : scopeOf(always);
    this.#handle = schema === undefined ? scope : make("scope.withSchema", scope, make("scope.schema", optionsJson(schema)));
    this.#schema = schema ?? (always instanceof Made ? always.schema : undefined);
  }

  /** No scope: it reads and changes every document. */
  static unrestricted(options?: ScopeOptions): Scope {
    return new Scope(new Made(make("scope.unrestricted")), options);
  }

  /** The filter of the documents that it may read. */
  get filter(): Filter {
    return (this.#filter ??= Filter.wrap(make("scope.filter", this.#handle)));
  }

  /** @internal The fields of all its schemas. */
  get schema(): Schema | undefined {
    return this.#schema;
  }

  /** The plain values, which `stamp` adds. */
  get values(): PlainValues {
    return readJson(call("scope.values", this.#handle));
  }

  /** The scope that allows only what both allow. */
  narrow(other: Scope | PlainValues | Filter): Scope {
    const inner = other instanceof Scope ? other.#handle : scopeOf(other);
    const added = other instanceof Scope ? other.#schema : undefined;
    const schema = this.#schema && added ? { ...added, fields: { ...this.#schema.fields, ...added.fields } } : (this.#schema ?? added);
    return new Scope(new Made(make("scope.narrow", this.#handle, inner), schema));
  }

  /** The filter to give an engine for a search. Nothing in `requested` can widen the scope. */
  restrict(requested: Filter): Filter {
    return Filter.wrap(make("scope.restrict", this.#handle, Filter.unwrap(requested)));
  }

  /** Whether a document may be shown. Ask it of each hit. */
  mayRead(metadata: object): boolean {
    return this.filter.matches(metadata);
  }

  /** Whether a stored record may be replaced, updated or deleted. */
  mayChange(stored: object): boolean {
    return call("scope.mayChange", this.#handle, pickedJson(stored, this.filter.fields));
  }

  /**
   * Call it before a write under an id that has a record.
   *
   * @throws {ScopeError} unless that record may be changed.
   */
  checkOverwrite(id: string, stored: object): void {
    call("scope.checkOverwrite", this.#handle, String(id), pickedJson(stored, this.filter.fields));
  }

  /**
   * A copy of the metadata to store, with the plain values that it lacked.
   *
   * @throws {ScopeError} if the scope may not write it.
   */
  stamp(metadata: object): Record<string, unknown> {
    const stamped = call("scope.stamp", this.#handle, pickedJson(metadata, JSON.parse(call("scope.fields", this.#handle))));
    const given = Object.entries(metadata).filter(([, value]) => value !== undefined);
    return { ...readJson<object>(stamped), ...Object.fromEntries(given) };
  }
}

function scopeOf(always: PlainValues | Filter): Handle<"scope"> {
  if (always instanceof Filter) return make("scope.fromFilter", Filter.unwrap(always));
  return make("scope.fromValues", valuesJson(always));
}

/** In a document, `undefined` is a missing field. Here that would drop a tenant's condition. */
function valuesJson(always: unknown): string {
  const values = isPlainObject(always)
    ? Object.fromEntries(Object.entries(always).map(([field, value]) => [field, value ?? null]))
    : (always ?? null);
  try {
    return documentJson(values);
  } catch (error) {
    if (!(error instanceof DocumentError)) throw error;
    throw new ScopeError(error.message.replace("the document", "the scope"));
  }
}
