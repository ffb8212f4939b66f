/** Turns the module's reports into diagnostics and exceptions. */

import { type Diagnostic, DocumentError, FilterError, OverBudgetError, ScopeError, UntranslatableError } from "./errors.js";
import { Filter } from "./filter.js";

export interface DiagnosticReport extends Omit<Diagnostic, "fixes"> {
  fixes: { filter: string; label: string }[];
}

type FailureReport =
  | { kind: "filter"; diagnostics: [DiagnosticReport, ...DiagnosticReport[]] }
  | { kind: "document"; message: string; pointer: string }
  | { kind: "argument" | "budget" | "scope"; message: string };

export function readDiagnostic(report: DiagnosticReport): Diagnostic {
  const fixes = report.fixes.map(({ filter, label }) => ({ filter: Filter.fromJson(filter), label }));
  return { ...report, fixes };
}

export function exception(text: string): Error {
  const report: FailureReport = JSON.parse(text);
  switch (report.kind) {
    case "filter": {
      const [first, ...others] = report.diagnostics;
      const Exception = first.code === "untranslatable" ? UntranslatableError : FilterError;
      return new Exception(readDiagnostic(first), ...others.map(readDiagnostic));
    }
    case "document":
      return new DocumentError(report.message, report.pointer);
    case "scope":
      return new ScopeError(report.message);
    case "argument":
      return new TypeError(report.message);
    case "budget":
      return new OverBudgetError(report.message);
  }
}
