/** Checks of what a wrapper is given. */

import { isPlainObject } from "../write-json.js";

/** A store may ignore an option, and with it a filter. */
export function refuseUnknown(method: string, given: readonly string[], known: readonly string[]): void {
  const unknown = given.filter((name) => !known.includes(name));
  if (unknown.length > 0) throw new TypeError(`${method} takes no ${unknown.join(", ")} here; it knows ${known.join(", ")}`);
}

/** An option that is `undefined` counts as left out. */
export function checkOptions(method: string, options: unknown, known: readonly string[]): void {
  if (!isPlainObject(options)) throw new TypeError(`${method} takes an object with ${known.join(", ")}`);
  refuseUnknown(method, Object.keys(options).filter((name) => options[name] !== undefined), known);
}

/** Drivers change other text on its way, so the id that was checked might not be the one that is written. */
export function idList(ids: unknown): string[] {
  if (!Array.isArray(ids)) throw new TypeError(`expected a list of ids, not ${typeof ids}`);
  return Array.from(ids, (id: unknown, position) => {
    if (typeof id === "string" && !id.includes("\0") && !/\p{Surrogate}/u.test(id)) return id;
    throw new TypeError(`id ${position} must be a string, without U+0000 or a lone surrogate`);
  });
}

export function checkLength(name: string, list: readonly unknown[] | undefined, count: number): void {
  if (list !== undefined && list.length !== count) throw new TypeError(`there are ${list.length} ${name} for ${count} records`);
}
