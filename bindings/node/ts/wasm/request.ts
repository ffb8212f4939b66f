/** Writes a call as the bytes that src/request.rs reads. */

import { Writer } from "./writer.js";

/** A value in the module, by the number of its slot. */
export interface Slot {
  readonly slot: number;
}

export type Argument = undefined | boolean | number | string | readonly string[] | Uint8Array | Slot;

const writer = new Writer();

/** The bytes are valid until the next request is written. */
export function writeRequest(name: string, args: readonly Argument[]): Uint8Array {
  // A request that failed halfway has left its start.
  writer.clear();
  writer.text(name);
  for (const argument of args) writeArgument(argument);
  return writer.take();
}

function writeArgument(value: Argument): void {
  if (value === undefined || value === null) {
    writer.tag("-");
  } else if (typeof value !== "object") {
    writer.scalar(value);
  } else if (value instanceof Uint8Array) {
    writer.tag("b");
    writer.bytes(value);
  } else if (Array.isArray(value)) {
    writer.tag("l");
    writer.count(value.length);
    for (const item of value) writer.text(item);
  } else {
    writer.tag("s");
    writer.count((value as Slot).slot);
  }
}
