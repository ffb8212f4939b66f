/** What `Filter.example`, `Filter.implies` and `Filter.compare` take and give. */

import { readJson } from "./read-json.js";

export interface ReasonOptions {
  /** The content of a schema file. Only documents that obey it are considered. */
  schema?: object | undefined;
  /** The content of a columns file. Only the rows of such a table are considered. */
  columns?: object | undefined;
}

export type Relation = "equal" | "narrower" | "wider" | "disjoint" | "overlapping" | "unknown";

/** A document is null if there is none, or if the relation is `unknown`. */
export interface Comparison {
  /** How the first filter relates to the second. */
  readonly relation: Relation;
  readonly onlyFirst: Record<string, unknown> | null;
  readonly onlySecond: Record<string, unknown> | null;
  readonly both: Record<string, unknown> | null;
  /** If a schema said that these fields are no lists, the relation would be another. */
  readonly listFields: readonly string[];
}

interface Report extends Pick<Comparison, "relation" | "both"> {
  only_first: Comparison["onlyFirst"];
  only_second: Comparison["onlySecond"];
  list_fields: string[];
}

/** @internal */
export function readComparison(text: string): Comparison {
  const report = readJson<Report>(text);
  return {
    relation: report.relation,
    onlyFirst: report.only_first,
    onlySecond: report.only_second,
    both: report.both,
    listFields: report.list_fields,
  };
}
