/** Reads JSON Lines, an array, or objects in a row, with exact integers and the line of each document. */

import { type JSONVisitor, printParseErrorCode, visit } from "jsonc-parser";

import { cut } from "../text/wording";
import type { Fault } from "./protocol";

export type JsonObject = Record<string, unknown>;

export interface Entry {
  document: JsonObject;
  line: number;
  offset: number;
}

export class DocumentsError extends Error {
  constructor(readonly fault: Fault) {
    super(fault.message);
  }
}

/** As in the language. It also keeps the parser's recursion short. */
const MAX_DEPTH = 127;

const CAUSES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  PropertyNameExpected: "a key in double quotes is missing",
  ValueExpected: "a value is missing",
  ColonExpected: "a colon is missing",
  CommaExpected: "a comma or a closing bracket is missing",
  CloseBraceExpected: "a `}` is missing",
  CloseBracketExpected: "a `]` is missing",
  UnexpectedEndOfString: "a string lacks its closing quote",
  InvalidCharacter: "a string has a tab or another control character that is not escaped",
  InvalidEscapeCharacter: "a string has a backslash that escapes nothing; write `\\\\`",
  InvalidUnicode: "`\\u` needs four hexadecimal digits",
};

const STRAY_WORDS: [RegExp, string][] = [
  [/^-?(NaN|Infinity)/, "JSON has no NaN or Infinity; write null, or leave the field out"],
  [/^(True|False|None)\b/, "this is Python's spelling; save the documents with `json.dumps`"],
  [/^['‘’‚“”„]/, "JSON needs straight double quotes"],
  [/^```/, "this is a code fence of Markdown; leave it out"],
  [/^\s/, "this is an invisible character, such as a no-break space"],
];

/** Ends the parser's run at the start of the next top-level value. */
const NEXT_VALUE = Symbol("next value");

/** @throws {DocumentsError} */
export function readDocuments(text: string): Entry[] {
  return new Reader(text).read();
}

class Reader {
  private readonly entries: Entry[] = [];
  private readonly open: (JsonObject | unknown[])[] = [];
  private key = "";
  /** Where the text that the parser sees begins. */
  private start = 0;
  private line = 1;
  private countedTo = 0;

  constructor(private readonly text: string) {}

  read(): Entry[] {
    // Objects that were copied out of an array keep their commas, and joined files their byte order marks.
    const nextValue = /[^\s,]/g;
    for (let found = nextValue.exec(this.text); found; found = nextValue.exec(this.text)) {
      this.start = found.index;
      try {
        visit(this.text.slice(this.start), this.visitor, { allowTrailingComma: true, allowEmptyContent: true });
        break;
      } catch (error) {
        if (error !== NEXT_VALUE) throw error;
        nextValue.lastIndex = this.start;
      }
    }
    return this.entries;
  }

  private readonly visitor: JSONVisitor = {
    // Without a prototype, `__proto__` is a key like any other.
    onObjectBegin: (offset) => this.begin(Object.create(null), offset),
    onArrayBegin: (offset) => this.begin([], offset),
    onObjectEnd: (offset) => this.end(offset),
    onArrayEnd: (offset) => this.end(offset),
    onObjectProperty: (key) => void (this.key = key),
    onLiteralValue: (value, offset, length) => {
      this.add(typeof value === "number" ? exactNumber(this.written(offset, length)) : value, offset);
    },
    onError: (code, offset, length) => this.fail(this.cause(printParseErrorCode(code), offset, length), offset),
  };

  private begin(container: JsonObject | unknown[], offset: number): void {
    const outerArrays = Array.isArray(this.open[0]) ? 1 : 0;
    if (this.open.length - outerArrays >= MAX_DEPTH) this.fail(`brackets nest more than ${MAX_DEPTH} deep`, offset);
    if (this.open.length > 0 || !Array.isArray(container)) this.add(container, offset);
    this.open.push(container);
  }

  private end(offset: number): void {
    this.open.pop();
    if (this.open.length > 0) return;
    this.start += offset + 1;
    throw NEXT_VALUE;
  }

  private add(value: unknown, offset: number): void {
    const parent = this.open.at(-1);
    if (parent === undefined || (this.open.length === 1 && Array.isArray(parent))) {
      if (!isObject(value)) this.fail("a document must be a JSON object, in `{` and `}`", offset);
      this.entries.push({ document: value, ...this.place(offset) });
    } else if (Array.isArray(parent)) {
      parent.push(value);
    } else {
      parent[this.key] = value;
    }
  }

  private written(offset: number, length: number): string {
    return this.text.slice(this.start + offset, this.start + offset + length);
  }

  private cause(code: keyof typeof CAUSES, offset: number, length: number): string {
    const written = this.written(offset, Math.max(length, 12));
    const known = (this.open.length > 0 ? CAUSES[code] : undefined) ?? STRAY_WORDS.find(([pattern]) => pattern.test(written))?.[1];
    const cause = known ?? `\`${cut(this.written(offset, length), 30)}\` is not JSON`;
    // An unclosed line of JSON Lines only shows in the next one.
    const begun = this.entries.at(-1);
    const isUnclosed = begun && this.open.includes(begun.document) && begun.line < this.place(offset).line;
    return isUnclosed ? `${cause} (the document begins on line ${begun.line})` : cause;
  }

  private place(relative: number): { line: number; offset: number } {
    const offset = this.start + relative;
    this.line += this.text.slice(this.countedTo, offset).split(/\r\n?|\n/).length - 1;
    this.countedTo = offset;
    return { line: this.line, offset };
  }

  private fail(message: string, offset: number): never {
    throw new DocumentsError({ message, ...this.place(offset) });
  }
}

function exactNumber(written: string): number | bigint {
  const nearest = Number(written);
  return Number.isSafeInteger(nearest) || /[.eE]/.test(written) ? nearest : BigInt(written);
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
