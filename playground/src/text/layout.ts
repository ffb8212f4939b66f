/** Breaks JSON and SQL into lines. Only the space between tokens changes, so numbers stay as written. */

import { type Syntax, tokens } from "./tokens";

interface Group {
  open: string;
  /** What stands between the brackets, split where a line may end. */
  lines: Piece[][];
  close: string;
}

type Piece = string | Group;

const OPENERS = new Set(["(", "[", "{"]);
const CLOSERS = new Set([")", "]", "}"]);
const STARTS_SQL_LINE = new Set(["AND", "OR", "WHEN", "ELSE", "END", "FROM", "WHERE"]);

export function layOutJson(compact: string, width: number): string {
  return layOut(compact, "filter", width);
}

export function layOutSql(sql: string, width: number): string {
  return layOut(sql, "sql", width);
}

export function onOneLine(laidOut: string): string {
  return laidOut.replaceAll(",\n", ", \n").replaceAll(/\n */g, "");
}

function layOut(text: string, syntax: Syntax, width: number): string {
  return grouped(text, syntax).lines.map((line) => printLine(line, "", width)).join("\n");
}

function grouped(text: string, syntax: Syntax): Group {
  const root: Group = { open: "", lines: [[]], close: "" };
  const open = [root];
  let isInBetween = false;
  for (const { text: token } of tokens(text, syntax)) {
    const group = open.at(-1) ?? root;
    const add = (piece: Piece): unknown => group.lines.at(-1)?.push(piece);
    if (OPENERS.has(token)) {
      const inner: Group = { open: token, lines: [[]], close: "" };
      add(inner);
      open.push(inner);
    } else if (CLOSERS.has(token) && group !== root) {
      group.close = token;
      open.pop();
    } else if (syntax === "filter") {
      add(token === "," || token === ":" ? `${token} ` : token);
      if (token === ",") group.lines.push([]);
    } else {
      if (STARTS_SQL_LINE.has(token) && !isInBetween) group.lines.push([]);
      isInBetween = token === "BETWEEN" || (isInBetween && token !== "AND");
      add(token);
    }
  }
  return root;
}

function flat(piece: Piece): string {
  return typeof piece === "string" ? piece : piece.open + piece.lines.flat().map(flat).join("") + piece.close;
}

function printLine(line: Piece[], indent: string, width: number): string {
  let printed = indent;
  for (const piece of line) {
    const whole = flat(piece);
    const column = printed.length - printed.lastIndexOf("\n") - 1;
    // Breaking a short group gains nothing.
    const staysWhole = typeof piece === "string" || whole.length < width / 2 || column + whole.length <= width;
    printed += staysWhole ? whole : printBroken(piece, indent, width);
  }
  return indent + printed.trim();
}

function printBroken({ open, lines, close }: Group, indent: string, width: number): string {
  const inner = lines.map((line) => printLine(line, `${indent}  `, width));
  return [open, ...inner, indent + close].join("\n");
}
