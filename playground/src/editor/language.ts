/** Colours and completions. */

import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

import { tokenAt } from "../text/tokens";

const TAGS = { field: tags.propertyName, keyword: tags.keyword, string: tags.string, literal: tags.literal, punctuation: tags.punctuation };
const OPERATORS = ["$eq", "$ne", "$gt", "$gte", "$lt", "$lte", "$in", "$contains", "$exists", "$and", "$or", "$not"];

export const language: Extension = [
  StreamLanguage.define({
    token(stream) {
      const { kind, text } = tokenAt(stream.string, stream.pos, "filter");
      stream.pos += text.length;
      return kind === "plain" ? null : kind;
    },
    tokenTable: TAGS,
    languageData: { closeBrackets: { brackets: ["(", "[", "{", '"'] } },
  }),
  syntaxHighlighting(HighlightStyle.define(Object.entries(TAGS).map(([kind, tag]) => ({ tag, color: `var(--${kind})` })))),
];

/** Offers the documents' fields where a field may stand, and in JSON also the operators. */
export function complete(context: CompletionContext, fields: readonly string[]): CompletionResult | null {
  const before = context.state.sliceDoc(Math.max(0, context.pos - 200), context.pos);
  const offer = (typed: string, labels: readonly string[]): CompletionResult | null => {
    const options = labels.map((label): Completion => ({ label }));
    return typed !== "" || context.explicit ? { from: context.pos - typed.length, options } : null;
  };
  const plainFields = fields.filter((field) => /^[\p{L}_][\p{L}\d_]*$/u.test(field));
  const key = /(?:\{|[^"],|:\s*"[^"]*",)\s*"([\p{L}\d_$]*)$/u.exec(before);
  if (key) return offer(key[1] ?? "", [...plainFields, ...OPERATORS]);
  const name = /(?:^\s*|\(\s*|\b(?:and|or|not)\s+)([\p{L}\d_]*)$/u.exec(before);
  const isInString = before.split('"').length % 2 === 0;
  return name && !isInString ? offer(name[1] ?? "", plainFields) : null;
}
