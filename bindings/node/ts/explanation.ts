/** What `Filter.explain`, `warnings` and `check` take and give. */

import type { Diagnostic } from "./errors.js";

/** What is known of the fields. */
export interface FieldOptions {
  /** The content of a schema file. */
  schema?: object | undefined;
  /** The content of a columns file. */
  columns?: object | undefined;
}

export interface CheckOptions extends FieldOptions {
  /** The time from which a date such as `last week` is repaired; the present by default. */
  now?: Date | undefined;
}

/** The schema and the columns give more warnings where there are no documents. */
export interface ExplainOptions extends CheckOptions {
  /** For counts and more warnings. These quote them, so pass only what the reader may see. */
  documents?: Iterable<object> | undefined;
  /** The language of the meaning; `en` by default. */
  language?: "en" | "de" | undefined;
}

export interface Explanation {
  /** What the filter selects, in words. */
  readonly meaning: string;
  readonly warnings: readonly Diagnostic[];
  /** Null without documents. */
  readonly counts: Counts | null;
}

export interface Counts {
  readonly documents: number;
  readonly matches: number;
  readonly clause: Clause;
}

export interface Clause {
  readonly text: string;
  /** How many documents pass this clause by itself. */
  readonly keeps: number;
  /** How many would match if it were left out of its `$and` or `$or`. */
  readonly without: number | null;
  /** Whether nothing matches, and this clause is a cause. */
  readonly empties: boolean;
  readonly parts: readonly Clause[];
}

/** How one clause judged one document. */
export interface Trace {
  readonly clause: string;
  readonly holds: boolean;
  /** Null unless the clause is a condition. */
  readonly field: string | null;
  /** What the field holds, as JSON that is cut short. Null if it is missing. */
  readonly stored: string | null;
  readonly parts: readonly Trace[];
}
