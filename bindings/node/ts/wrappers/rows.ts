/** A framework's records as SQL engines give them. */

import type { Filter } from "../filter.js";
import { readJson } from "../read-json.js";
import { isPlainObject } from "../write-json.js";
import type { Metadata } from "./guard.js";

/** Which records to read. Without either, all. */
export interface Selection {
  readonly ids?: readonly string[] | undefined;
  readonly filter?: Filter | undefined;
}

/** From a column's text, so that integers stay exact. A null column is an empty document. */
export function metadataOf(text: unknown): Metadata | undefined {
  try {
    const metadata: unknown = readJson(String(text ?? "{}"));
    return isPlainObject(metadata) ? metadata : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
