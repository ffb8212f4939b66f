/** The validated filter. */

import { type Comparison, type ReasonOptions, readComparison } from "./comparison.js";
import { clockMicros } from "./dates.js";
import type { Diagnostic } from "./errors.js";
import type { CheckOptions, ExplainOptions, Explanation, FieldOptions, Trace } from "./explanation.js";
import { readJson } from "./read-json.js";
import { type DiagnosticReport, readDiagnostic } from "./reports.js";
import { matches, select } from "./select.js";
import type { Handle } from "./wasm/calls.js";
import { call, make } from "./wasm/handles.js";
import { analysedJson, filterJson, filterText, optionsJson, pickedJson } from "./write-json.js";

/** Carries a filter that the module made through the public constructor. */
class Parsed {
  constructor(readonly filter: Handle<"filter">) {}
}

/** A valid, immutable filter. */
export class Filter {
  readonly #handle: Handle<"filter">;
  #fields: readonly string[] | undefined;

  /**
   * Reads an object, which may hold other filters, or a string of JSON or the text form. The schema
   * and the columns only give the format in which a `Date` is written; `check` holds a filter against them.
   *
   * @throws {FilterError}
   */
  constructor(source: object | string, fields: FieldOptions = {}) {
    if (source instanceof Parsed) {
      this.#handle = source.filter;
    } else if (typeof source === "string") {
      this.#handle = make("filter.parse", filterText(source));
    } else {
      const instants: string[] = [];
      const json = filterJson(source, (value) => (#handle in value ? call("filter.json", value.#handle) : undefined), instants);
      const read = make("filter.fromJson", json);
      this.#handle = instants.length > 0 ? make("filter.withInstants", read, instants, optionsJson(fields)) : read;
    }
  }

  /** Reads JSON only. Prefer it to `JSON.parse`, which rounds integers and hides repeated keys. */
  static fromJson(text: string): Filter {
    return new Filter(new Parsed(make("filter.fromJson", filterText(text))));
  }

  /** @internal */
  static wrap(filter: Handle<"filter">): Filter {
    return new Filter(new Parsed(filter));
  }

  /** @internal */
  static unwrap(filter: Filter): Handle<"filter"> {
    if (filter instanceof Filter) return filter.#handle;
    throw new TypeError("expected a Filter: wrap the value in new Filter()");
  }

  /** The fields that the filter tests, sorted. */
  get fields(): readonly string[] {
    return (this.#fields ??= Object.freeze<string[]>(JSON.parse(call("filter.fields", this.#handle))));
  }

  /** The filter that matches what both match. Nothing in one can weaken the other. */
  and(other: Filter): Filter {
    return new Filter(new Parsed(make("filter.and", this.#handle, Filter.unwrap(other))));
  }

  /** The filter that matches what either matches. */
  or(other: Filter): Filter {
    return new Filter({ $or: [this, Filter.wrap(Filter.unwrap(other))] });
  }

  /** The filter that matches what this one does not. */
  not(): Filter {
    return new Filter({ $not: this });
  }

  /**
   * Whether the document passes. Only the filter's `fields` are read.
   *
   * @throws {DocumentError}
   */
  matches(document: object): boolean {
    return matches(this.#handle, this.fields, document);
  }

  /**
   * The documents that pass, in their order. It is several times as fast as `matches` on each.
   *
   * @throws {DocumentError}
   */
  select<D extends object>(documents: Iterable<D>): D[] {
    return select(this.#handle, this.fields, documents);
  }

  /** Says what the filter means and what is suspicious in it. */
  explain({ documents, now, ...options }: ExplainOptions = {}): Explanation {
    const texts = documents ? analysedJson(documents, this.fields) : undefined;
    const settings = optionsJson(options);
    const report: Omit<Explanation, "warnings"> & { warnings: DiagnosticReport[] } = JSON.parse(
      call("filter.explain", this.#handle, settings, texts, clockMicros(now)),
    );
    return { ...report, warnings: report.warnings.map(readDiagnostic) };
  }

  /**
   * Why the document passes or does not, clause by clause.
   *
   * @throws {DocumentError}
   */
  trace(document: object): Trace {
    const json = pickedJson(document, this.fields);
    return JSON.parse(call("filter.trace", this.#handle, json));
  }

  /** What is suspicious in the filter, with repairs. Ordinary filters get none. */
  warnings({ now, ...fields }: CheckOptions = {}): readonly Diagnostic[] {
    const settings = optionsJson(fields);
    const reports: DiagnosticReport[] = JSON.parse(call("filter.warnings", this.#handle, settings, clockMicros(now)));
    return reports.map(readDiagnostic);
  }

  /**
   * Holds the filter against the schema and the columns. Without either, every filter passes.
   *
   * @throws {FilterError} for an unknown field, an operand of the wrong type, and a bound that is
   * no date on a field of dates
   */
  check({ now, ...fields }: CheckOptions): void {
    const settings = optionsJson(fields);
    call("filter.check", this.#handle, settings, clockMicros(now));
  }

  /**
   * A small document that matches. Null proves that there is none.
   *
   * @throws {OverBudgetError}
   */
  example(options: ReasonOptions = {}): Record<string, unknown> | null {
    const settings = optionsJson(options);
    return readJson(call("filter.example", this.#handle, settings));
  }

  /**
   * Whether every document that matches this filter matches the other.
   *
   * @throws {OverBudgetError}
   */
  implies(other: Filter, options: ReasonOptions = {}): boolean {
    const settings = optionsJson(options);
    return call("filter.implies", this.#handle, Filter.unwrap(other), settings);
  }

  /** How this filter relates to the other, with the documents that tell them apart. */
  compare(other: Filter, options: ReasonOptions = {}): Comparison {
    const settings = optionsJson(options);
    return readComparison(call("filter.compare", this.#handle, Filter.unwrap(other), settings));
  }

  /** The JSON form as text. */
  toJsonString(): string {
    return call("filter.json", this.#handle);
  }

  /** The JSON form as a new object, with bigints for integers that a number cannot hold. */
  toJSON(): Record<string, unknown> {
    return readJson(call("filter.json", this.#handle));
  }

  /** The text form. */
  toString(): string {
    return call("filter.text", this.#handle);
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `Filter(${this.toString()})`;
  }
}
