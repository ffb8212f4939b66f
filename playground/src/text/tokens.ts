/** Splits text into tokens, for colours and line breaks. Nothing here decides what is valid. */

export type Syntax = "filter" | "sql";
export type TokenKind = "field" | "keyword" | "string" | "literal" | "punctuation" | "plain";

export interface Token {
  kind: TokenKind;
  text: string;
}

const RULES: Record<Syntax, [TokenKind, RegExp][]> = {
  // Both forms of a filter, and any other JSON.
  filter: [
    ["keyword", /"\$\w*"(?=\s*:)/y],
    ["field", /"[^"\\]*(?:\\.[^"\\]*)*"(?=\s*:)|`[^`]*`/y],
    ["string", /"[^"\\]*(?:\\.[^"\\]*)*"?/y],
    ["literal", /-?\d[\d.eE+-]*|(?:true|false|null)(?![\p{XIDC}.-])/uy],
    ["keyword", /(?:and|or|not|in|contains|exists)(?![\p{XIDC}.-])|[!<>=]+/uy],
    ["field", /[\p{XIDC}$][\p{XIDC}.-]*/uy],
    ["punctuation", /[[\]{}(),:]/y],
  ],
  sql: [
    ["string", /'[^']*'/y],
    ["field", /"[^"]*"|`[^`]*`/y],
    ["literal", /[$?]\d+|\d[\d.e]*|(?:true|false)\b/y],
    ["keyword", /[A-Z][A-Z_]*\b/y],
    ["plain", /\w+/y],
    ["punctuation", /[[\](),]/y],
  ],
};

export function tokenAt(text: string, at: number, syntax: Syntax): Token {
  for (const [kind, pattern] of RULES[syntax]) {
    pattern.lastIndex = at;
    const found = pattern.exec(text);
    if (found) return { kind, text: found[0] };
  }
  return { kind: "plain", text: text.charAt(at) };
}

/** The tokens, which joined give the text again. */
export function tokens(text: string, syntax: Syntax): Token[] {
  const found: Token[] = [];
  for (let at = 0; at < text.length; ) {
    const token = tokenAt(text, at, syntax);
    found.push(token);
    at += token.text.length;
  }
  return found;
}
