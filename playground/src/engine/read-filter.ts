/** From what was typed to a filter, its meaning and its problems. */

import { type Diagnostic, Filter, FilterError, translate } from "filterc";

import { layOutJson } from "../text/layout";
import type { Form, Language, Problem, Reading, Source } from "./protocol";

const EDITOR_WIDTH = 44;

export interface ReadFilter {
  filter: Filter | null;
  reading: Reading;
}

/** @throws {DocumentError} */
export function readFilter(source: Source, language: Language, documents: object[]): ReadFilter {
  const form = formOf(source.text);
  if (source.text.trim() === "") return { filter: null, reading: { source, form, problems: [], valid: null } };
  try {
    const { filter, label } = source.dialect === "filterc" ? { filter: new Filter(source.text), label: null } : translate(source.text, source.dialect);
    const { meaning, warnings, counts } = filter.explain({ language, documents: documents.length > 0 ? documents : undefined });
    const problems = warnings.map((warning) => problem(warning, "warning", form));
    // The spans of a translation's warnings point into the translation, which is not in the editor.
    const placed = label === null ? problems : problems.map((each) => ({ ...each, span: null }));
    const forms = { json: printed(filter, "json"), text: printed(filter, "text") };
    return { filter, reading: { source, form, problems: placed, valid: { forms, meaning, language, counts, translation: label } } };
  } catch (error) {
    if (!(error instanceof FilterError)) throw error;
    const problems = error.diagnostics.map((each) => problem(each, "error", form));
    return { filter: null, reading: { source, form, problems, valid: null } };
  }
}

export function problem({ code, message, help, span, fixes }: Diagnostic, severity: Problem["severity"], form: Form): Problem {
  const repairs = fixes.map(({ filter, label }) => ({ label, text: printed(filter, form) }));
  return { severity, code, message, help, span: span ?? null, repairs };
}

/** Only decides how repairs are written. A brace inside a string does not count. */
function formOf(text: string): Form {
  return /^[^"]*\{/.test(text) ? "json" : "text";
}

function printed(filter: Filter, form: Form): string {
  return form === "json" ? layOutJson(filter.toJsonString(), EDITOR_WIDTH) : filter.toString();
}
