/** Another system's filter in our language. */

import { FilterError, UntranslatableError } from "./errors.js";
import { Filter } from "./filter.js";
import { call } from "./wasm/handles.js";
import { filterJson, filterText } from "./write-json.js";

export type Dialect = "langchain" | "langchain-js" | "llama-index" | "haystack" | "qdrant" | "mongodb";

export interface TranslateOptions {
  /** With `metadata`, the path `metadata.year` is the field `year`. */
  metadataKey?: string | undefined;
}

/** The source and its translation may disagree where `field` holds what `stored` says. */
export interface Difference {
  readonly field: string;
  readonly stored: string;
}

export interface Translation {
  /** It agrees with its source on documents to which no difference applies. */
  readonly filter: Filter;
  /** What the source was read as, and the differences in words. */
  readonly label: string;
  readonly differences: readonly Difference[];
}

/**
 * Translates all of a filter, given as an object or as JSON text, or none of it.
 *
 * @throws {UntranslatableError} if a part has no exact counterpart
 * @throws {FilterError} if it is faulty
 */
export function translate(source: object | string, dialect: Dialect, options: TranslateOptions = {}): Translation {
  const text = typeof source === "string" ? filterText(source) : sourceJson(source);
  const report: Omit<Translation, "filter"> & { filter: string } = JSON.parse(
    call("translate", text, dialect, options.metadataKey),
  );
  return { ...report, filter: Filter.fromJson(report.filter) };
}

function sourceJson(source: object): string {
  try {
    return filterJson(source);
  } catch (error) {
    if (!(error instanceof FilterError)) throw error;
    // The other system may well take what JSON lacks, such as a regular expression.
    const { message, pointer } = error;
    throw new UntranslatableError({ code: "untranslatable", message, pointer, help: null, fixes: [] });
  }
}
