/** Reads a filter that may be Mastra's, whose operators look like ours. */

import { type Diagnostic, FilterError, FilterWarning } from "../errors.js";
import type { Filter } from "../filter.js";
import type { Dialect } from "../translate.js";
import type { Guard } from "../wrappers/guard.js";
import { type Request, readRequest, refuseEmpty, translated } from "../wrappers/requests.js";
import { isPlainObject } from "../write-json.js";

/** Mastra has MongoDB's operators, and a `$not` around a whole filter as LangChain has. */
const DIALECTS: readonly Dialect[] = ["mongodb", "langchain"];

const TWO_MEANINGS: Diagnostic = {
  code: "foreign_syntax",
  message: "`$contains` with a string asks for an item of a list here, and for a part of a text in Mastra",
  pointer: "",
  help: "for the item, put the string in a list, or pass a Filter",
  fixes: [],
};

export function readSearch(source: unknown, guard: Guard): Request {
  const request = readRequest(source, guard, DIALECTS);
  if (request.own === undefined && hasTwoMeanings(source)) guard.warn(new FilterWarning(TWO_MEANINGS));
  return request;
}

/** The filter of a deletion or an update, which must leave no doubt. */
export function readChange(source: unknown, guard: Guard): Filter {
  const filter = translated(readRequest(source, guard, DIALECTS));
  if (hasTwoMeanings(source)) throw new FilterError(TWO_MEANINGS);
  return refuseEmpty(filter, "to delete them, call truncateIndex");
}

function hasTwoMeanings(source: unknown): boolean {
  if (Array.isArray(source)) return source.some(hasTwoMeanings);
  return isPlainObject(source) && (typeof source.$contains === "string" || Object.values(source).some(hasTwoMeanings));
}
