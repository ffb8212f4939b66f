/** The exceptions. */

import type { Filter } from "./filter.js";

/** A whole, valid filter offered in place of a faulty one. Nothing applies it for you. */
export interface Fix {
  readonly filter: Filter;
  readonly label: string;
}

/** One error or warning. */
export interface Diagnostic {
  /** Stable, such as `nested_path`. */
  readonly code: string;
  readonly message: string;
  /** A JSON Pointer into the filter. */
  readonly pointer: string;
  /** If the filter was given as a string, the place in it, as `slice` takes it. */
  readonly span?: readonly [start: number, end: number];
  readonly help: string | null;
  readonly fixes: readonly Fix[];
}

/** Of a repair in an error's message, which ends up in logs and prompts. */
const SHOWN_CHARS = 2000;

function lines({ message, help, fixes }: Diagnostic): string[] {
  const repairs = fixes.map(({ filter, label }) => {
    const repaired = filter.toJsonString();
    return `repair, ${label}: ${repaired.length <= SHOWN_CHARS ? repaired : "too long to show"}`;
  });
  return [message, ...(help === null ? [] : [`help: ${help}`]), ...repairs];
}

/**
 * The filter is invalid, or the target cannot express it. It repeats its first diagnostic, but its
 * message has all of them with their help and repairs, so an agent needs nothing else.
 */
export class FilterError extends Error implements Diagnostic {
  override readonly name: "FilterError" | "UntranslatableError" = "FilterError";
  readonly code: string;
  readonly pointer: string;
  readonly help: string | null;
  readonly fixes: readonly Fix[];
  readonly diagnostics: readonly Diagnostic[];

  constructor(first: Diagnostic, ...others: Diagnostic[]) {
    super([first, ...others].flatMap(lines).join("\n"));
    this.code = first.code;
    this.pointer = first.pointer;
    this.help = first.help;
    this.fixes = first.fixes;
    this.diagnostics = [first, ...others];
  }
}

/** A part of another system's filter has no exact counterpart. That system can still run it. */
export class UntranslatableError extends FilterError {
  override readonly name = "UntranslatableError";
}

/** The document cannot be stored. */
export class DocumentError extends Error {
  override readonly name = "DocumentError";
  /** A JSON Pointer to the fault. */
  readonly pointer: string;

  constructor(message: string, pointer: string) {
    super(message);
    this.pointer = pointer;
  }
}

/** The question about filters needs more work than is allowed, and has no answer. */
export class OverBudgetError extends Error {
  override readonly name = "OverBudgetError";
}

/** A scope cannot be made, or refuses a write. */
export class ScopeError extends Error {
  override readonly name = "ScopeError";
}

/** The filter is valid, but probably does not mean what was intended. A wrapper issues it, and throws nothing. */
export class FilterWarning extends Error {
  override readonly name = "FilterWarning";
  readonly diagnostic: Diagnostic;

  constructor(diagnostic: Diagnostic) {
    super(lines(diagnostic).join("\n"));
    this.diagnostic = diagnostic;
  }
}

/** A store returned a record that fails the scope or the filter. It was withheld. */
export class ScopeWarning extends Error {
  override readonly name = "ScopeWarning";
}
