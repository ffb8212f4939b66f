/** What `Filter.explain` takes and gives. */

import type { Diagnostic } from "./errors.js";

export interface ExplainOptions {
  /** For counts and more warnings. These quote them, so pass only what the reader may see. */
  documents?: Iterable<object> | undefined;
  /** The content of a schema file, for more warnings where there are no documents. */
  schema?: object | undefined;
  /** The content of a columns file, for the same. */
  columns?: object | undefined;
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
