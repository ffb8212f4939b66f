/**
 * Writes values as JSON that means the same, or says where that cannot be done. `JSON.stringify`
 * would drop `undefined`, write NaN as null and a Map as `{}`, and so lose conditions.
 */

import { isDate } from "./dates.js";
import { DocumentError, FilterError } from "./errors.js";
import { call } from "./wasm/handles.js";

const LONE_SURROGATE = /\p{Surrogate}/u;

interface Rules {
  subject: string;
  maxDepth: number;
  maxSize?: number;
  /** Whether a property that is `undefined` counts as missing. */
  skipsUndefined?: boolean;
  /** No store holds U+0000. In a filter, the parser refuses it. */
  refusesNul?: boolean;
  /** Gives the JSON of a value that is a filter already. */
  embed?: ((value: object) => string | undefined) | undefined;
  /** With this, a `Date` is written in UTC, and its pointer is added here. */
  instants?: string[] | undefined;
  error: (message: string, pointer: string, code: string) => Error;
}

interface Limits {
  documentDepth: number;
  filterBytes: number;
  filterDepth: number;
}

let knownLimits: Limits | undefined;

function limits(): Limits {
  return (knownLimits ??= JSON.parse(call("limits")) as Limits);
}

function filterError(message: string, pointer: string, code: string): FilterError {
  return new FilterError({ code, message, pointer, help: null, fixes: [] });
}

export function filterJson(value: unknown, embed?: Rules["embed"], instants?: string[]): string {
  const sizes = { maxDepth: limits().filterDepth, maxSize: limits().filterBytes };
  return new Writer({ subject: "the filter", ...sizes, embed, instants, error: filterError }).write(value);
}

export function filterText(text: string): string {
  if (typeof text !== "string") throw new TypeError(`expected a string, not ${typeof text}`);
  const index = text.search(LONE_SURROGATE);
  if (index < 0) return text;
  throw filterError(`the filter has a lone surrogate at index ${index}`, "", "syntax");
}

/** `index` says which of several documents this is. */
export function documentJson(value: unknown, index?: number): string {
  const prefix = index === undefined ? "" : `/${index}`;
  const subject = index === undefined ? "the document" : `document ${index}`;
  const json = new Writer({
    subject,
    maxDepth: limits().documentDepth,
    skipsUndefined: true,
    refusesNul: true,
    error: (message, pointer) => new DocumentError(message, prefix + pointer),
  }).write(value);
  if (index !== undefined && !json.startsWith("{")) throw new DocumentError(`${subject} is no object`, prefix);
  return json;
}

/** Like `documentJson`, but a value that cannot be stored is written as `{}`: present, and without a value. */
export function surveyedJson(document: unknown, index: number): string {
  if (!isPlainObject(document)) return documentJson(document, index);
  const entries = Object.entries(document).map(([key, value]) => storableEntry(key, value) ?? storableEntry(key, {}));
  return `{${entries.filter(Boolean).join(",")}}`;
}

/** The documents with the values of the `named` fields. Of the others only the names count, and each is written once. */
export function analysedJson(documents: Iterable<unknown>, named: readonly string[]): string[] {
  const isNamed = new Set(named);
  const seen = new Set<string>();
  return Array.from(documents, (document, index) => {
    if (!isPlainObject(document)) return documentJson(document, index);
    const entries: [string, unknown][] = [];
    for (const key of Object.keys(document)) {
      if (isNamed.has(key)) {
        entries.push([key, document[key]]);
      } else if (!seen.has(key) && document[key] !== undefined) {
        seen.add(key);
        if (storableEntry(key, null) !== undefined) entries.push([key, null]);
      }
    }
    return documentJson(Object.fromEntries(entries), index);
  });
}

function storableEntry(key: string, value: unknown): string | undefined {
  try {
    return documentJson({ [key]: value }).slice(1, -1);
  } catch (error) {
    if (error instanceof DocumentError) return undefined;
    throw error;
  }
}

export function optionsJson(options: unknown): string {
  return new Writer({
    subject: "the options object",
    maxDepth: limits().filterDepth,
    skipsUndefined: true,
    error: (message) => new TypeError(message),
  }).write(options);
}

/** Whether the value is an object literal, of any realm, that inherits no data. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: object | null = Object.getPrototypeOf(value);
  if (prototype === null || prototype === Object.prototype) return true;
  return Object.getPrototypeOf(prototype) === null && Object.keys(prototype).length === 0;
}

/** Like `documentJson`, but without the other fields, whose values then cannot be at fault. */
export function pickedJson(document: unknown, fields: readonly string[], index?: number): string {
  if (!isPlainObject(document)) return documentJson(document, index);
  const present = fields.filter((field) => Object.prototype.propertyIsEnumerable.call(document, field));
  return documentJson(Object.fromEntries(present.map((field) => [field, document[field]])), index);
}

class Writer {
  private size = 0;
  private readonly path: (string | number)[] = [];
  private readonly open: object[] = [];

  constructor(private readonly rules: Rules) {}

  write(value: unknown): string {
    switch (typeof value) {
      case "string":
        return this.counted(this.string(value));
      case "boolean":
        return this.counted(String(value));
      case "number":
        return this.counted(this.number(value));
      case "bigint":
        if (Number.isFinite(Number(value))) return this.counted(String(value));
        return this.refuse("an integer", "which is too large for 64 bits", "invalid_operand");
      case "object":
        return value === null ? this.counted("null") : this.object(value);
      case "undefined":
        return this.refuse("undefined", "which JSON does not have: leave it out or give a value");
      default:
        return this.refuse(`a ${typeof value}`, "which JSON does not have");
    }
  }

  private string(text: string): string {
    if (LONE_SURROGATE.test(text)) this.refuse("a lone surrogate", "which is not Unicode text");
    if (this.rules.refusesNul && text.includes("\0")) this.refuse("U+0000", "which cannot be stored");
    return JSON.stringify(text);
  }

  private number(number: number): string {
    if (!Number.isFinite(number)) this.refuse(String(number), "which JSON does not have");
    // 2 ** 60 prints as 1152921504606847000, which read as an integer is another number.
    return Math.abs(number) > Number.MAX_SAFE_INTEGER ? number.toExponential() : String(number);
  }

  private object(value: object): string {
    if (Array.isArray(value)) return this.container(value, "[]", () => this.items(value));
    if (isPlainObject(value)) return this.container(value, "{}", () => this.entries(value));
    const embedded = this.rules.embed?.(value);
    if (embedded !== undefined) return this.counted(embedded);
    if (isDate(value) && this.rules.instants) {
      this.rules.instants.push(this.pointer());
      return this.counted(this.instant(value));
    }
    const type = value.constructor?.name ?? "Object";
    const reason =
      type === "Date"
        ? "but dates are strings: use toISOString(), or the format that you store"
        : "which is no plain object or array";
    return this.refuse(`a value of type ${type}`, reason);
  }

  private instant(date: Date): string {
    const year = date.getUTCFullYear();
    if (year >= 0 && year <= 9999) return JSON.stringify(date.toISOString());
    return this.refuse("a Date", "which is invalid or outside the years 0 to 9999", "invalid_operand");
  }

  private container(value: object, brackets: "[]" | "{}", parts: () => string[]): string {
    const { maxDepth } = this.rules;
    if (this.open.includes(value)) this.refuse("a cycle", "where a value holds itself");
    if (this.open.length === maxDepth) {
      this.refuse("nesting", `which is more than ${maxDepth} deep`, "limit_exceeded");
    }
    this.counted(brackets);
    this.open.push(value);
    const inner = parts().join(",");
    this.open.pop();
    return `${brackets[0]}${inner}${brackets[1]}`;
  }

  private items(list: unknown[]): string[] {
    // Unlike `map`, this visits holes.
    return Array.from(list, (item, index) => this.inside(index, item));
  }

  private entries(object: Record<string, unknown>): string[] {
    for (const symbol of Object.getOwnPropertySymbols(object)) {
      if (Object.prototype.propertyIsEnumerable.call(object, symbol)) {
        this.refuse(`the key ${String(symbol)}`, "but keys are strings");
      }
    }
    return Object.entries(object)
      .filter(([, item]) => item !== undefined || !this.rules.skipsUndefined)
      .map(([key, item]) => `${this.counted(this.string(key))}:${this.inside(key, item)}`);
  }

  private inside(step: string | number, item: unknown): string {
    this.path.push(step);
    const text = this.write(item);
    this.path.pop();
    return text;
  }

  /** A few arrays that share their items can stand for more text than memory holds. */
  private counted(text: string): string {
    const { maxSize = Infinity } = this.rules;
    this.size += text.length;
    if (this.size > maxSize) {
      const found = `more than ${maxSize.toLocaleString("en")} bytes`;
      this.refuse(found, "which is the limit", "limit_exceeded");
    }
    return text;
  }

  private pointer(): string {
    const steps = this.path.map((step) => String(step).replaceAll("~", "~0").replaceAll("/", "~1"));
    return steps.map((step) => `/${step}`).join("");
  }

  private refuse(found: string, reason: string, code = "syntax"): never {
    const pointer = this.pointer();
    const message = `${this.rules.subject} has ${found} at ${pointer || "the top level"}, ${reason}`;
    throw this.rules.error(message, pointer, code);
  }
}
