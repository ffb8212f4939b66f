/** Cuts documents down to the fields of a filter, as the bytes that packed/src/lib.rs reads. */

import { Writer } from "./writer.js";

const { propertyIsEnumerable } = Object.prototype;

export class Packer {
  readonly #writer = new Writer();

  /** Adds a plain object. */
  add(document: Record<string, unknown>, fields: readonly string[]): void {
    for (let at = 0; at < fields.length; at++) {
      const field = fields[at]!;
      const held = propertyIsEnumerable.call(document, field) ? document[field] : undefined;
      if (held === undefined) {
        this.#writer.tag("-");
        continue;
      }
      if (Array.isArray(held)) {
        for (let index = 0; index < held.length; index++) this.#value(held[index]);
      } else {
        this.#value(held);
      }
      this.#writer.tag(".");
    }
  }

  /** Gives what was added and starts anew. The bytes are valid until the next `add`. */
  take(): Uint8Array {
    return this.#writer.take();
  }

  #value(value: unknown): void {
    if (typeof value === "string" || typeof value === "number" || typeof value === "boolean") {
      this.#writer.scalar(value);
    } else if (value !== null) {
      this.#writer.tag("?");
    }
  }
}
