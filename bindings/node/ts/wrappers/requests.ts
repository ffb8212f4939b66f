/** Reads the filter of a call, ours or the framework's own, and tells the caller what is wrong with it. */

import { FilterError, FilterWarning, UntranslatableError } from "../errors.js";
import { Filter } from "../filter.js";
import { type Dialect, translate } from "../translate.js";
import { isPlainObject } from "../write-json.js";
import { type Guard, isEverything } from "./guard.js";

/** A filter in either form, or the store's own. */
export type FilterSource = Filter | string | object;

export interface Request {
  readonly filter: Filter;
  /** A filter without an exact counterpart. The store runs it as it is, beside the scope. */
  readonly own?: { readonly source: unknown; readonly refusal: FilterError };
}

/** Programs that join filters write these all the time, and they change no answer. */
const HARMLESS = ["redundant_condition"];
const REMEMBERED = 128;
const LONGEST_REMEMBERED = 1 << 16;

/** Filters with their schemas that had no mistake. Finding that out costs more than the rest of a call. */
const sound = new Set<string>();

export function leftToTheStore(source: unknown, refusal: FilterError): Request {
  return { filter: new Filter({}), own: { source, refusal } };
}

/** Our language comes first, and then each of the dialects. */
export function readRequest(source: unknown, guard: Guard, dialects: readonly Dialect[]): Request {
  const request = read(source ?? {}, guard.scope.schema, dialects);
  reportMistakes(request.filter, guard);
  return request;
}

/** For where only a filter of ours will do. */
export function translated({ filter, own }: Request): Filter {
  if (own !== undefined) throw own.refusal;
  return filter;
}

export function refuseEmpty(filter: Filter, instead: string): Filter {
  if (isEverything(filter)) throw new TypeError(`an empty filter would touch every record; ${instead}`);
  return filter;
}

function read(source: object, schema: object | undefined, dialects: readonly Dialect[]): Request {
  if (source instanceof Filter) return { filter: source };
  try {
    return { filter: new Filter(source, { schema }) };
  } catch (refusal) {
    if (!(refusal instanceof FilterError && isPlainObject(source))) throw refusal;
    let isFaulty = true;
    for (const dialect of dialects) {
      try {
        return { filter: translate(source, dialect).filter };
      } catch (error) {
        if (!(error instanceof FilterError)) throw error;
        if (error instanceof UntranslatableError) isFaulty = false;
      }
    }
    if (isFaulty) throw refusal;
    return leftToTheStore(source, refusal);
  }
}

function reportMistakes(filter: Filter, guard: Guard): void {
  if (isEverything(filter)) return;
  const { schema } = guard.scope;
  const key = `${filter.toJsonString()}\n${JSON.stringify(schema)}`;
  if (sound.has(key)) return;
  filter.check({ schema });
  const mistakes = filter.warnings({ schema }).filter(({ code }) => !HARMLESS.includes(code));
  for (const mistake of mistakes) guard.warn(new FilterWarning(mistake));
  if (mistakes.length > 0 || key.length > LONGEST_REMEMBERED) return;
  if (sound.size === REMEMBERED) sound.clear();
  sound.add(key);
}
