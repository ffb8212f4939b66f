/** A filter as a condition for Drizzle, on PostgreSQL and SQLite. */

import { Column, type SQL, type SQLChunk, Table, getTableColumns, is, sql } from "drizzle-orm";
import { Filter, Postgres, Scope, Sqlite } from "filterc";

export interface WhereOptions {
  /** The JSON column for the fields that are no columns. By default the only one, or the one named like `meta`. */
  rest?: Column | undefined;
  /** How filters write a timestamp; `YYYY-MM-DDTHH:MM:SSZ` by default. */
  timestampFormat?: string | undefined;
}

type Entry = Record<string, unknown>;

/** By Drizzle's `columnType`. Other columns convert their values in ways that we cannot know. */
const TYPES: [RegExp, string][] = [
  [/^(PgText|PgVarchar|PgChar|SQLiteText)$/, "text"],
  [/^PgEnum(Object)?Column$/, "enum"],
  [/^(Pg(Small|Big)?(Int|Integer|Serial)(53|64)?|SQLiteInteger)$/, "int64"],
  [/^(PgDoublePrecision|SQLiteReal)$/, "float64"],
  [/^PgReal$/, "float32"],
  [/^PgNumeric(Number|BigInt)?$/, "decimal"],
  [/^(Pg|SQLite)Boolean$/, "boolean"],
  [/^PgDate(String)?$/, "date"],
  [/^PgTimestamp(String)?$/, "timestamp"],
  [/^PgUUID$/, "uuid"],
];
const JSON_TYPES = ["PgJsonb", "PgJson", "SQLiteTextJson"];
/** Arrays of these are not those of their widest relative. */
const ITEMS: Record<string, string> = { PgVarchar: "varchar", PgChar: "char", PgSmallInt: "smallint", PgInteger: "integer" };

/** Stands for a column until Drizzle has named its table. No filter can guess it. */
const STAND_IN = `c${Math.random().toString(36).slice(2)}_`;
const QUOTED_STAND_IN = new RegExp(`["\`]${STAND_IN}(\\d+)["\`]`);

/**
 * The condition for the rows that pass the filter, or that a scope may read. It is never null, so it can be negated.
 *
 * `source` is one JSON column, or a table or its alias. There a field is the column of its name, or else a key
 * of the JSON column.
 *
 * @throws {FilterError} also for a field that has no place
 */
export function where(filter: Filter | Scope | object | string, source: Table | Column, options: WhereOptions = {}): SQL<boolean> {
  const { rest: chosen, timestampFormat = "YYYY-MM-DDTHH:MM:SSZ", ...unknown } = options;
  if (Object.keys(unknown).length > 0) throw new TypeError(`\`where\` has no option ${Object.keys(unknown).join(", ")}`);
  const named = columnsOf(source);
  const columns = named.map(([, column]) => column);
  const file = columnsFile(named, restOf(named, chosen), timestampFormat);
  const { strings, values } = targetOf(columns, file).fragments(filter instanceof Scope ? filter.filter : new Filter(filter));
  const chunks = strings.flatMap((text, at): SQLChunk[] => {
    const pieces = text.split(QUOTED_STAND_IN).map((piece, position) => (position % 2 ? columns[Number(piece)] : sql.raw(piece)));
    return at < values.length ? [...pieces, sql.param(values[at])] : pieces;
  });
  return sql<boolean>`(${sql.join(chunks)})`;
}

function isJson(column: Column): boolean {
  return JSON_TYPES.includes(column.columnType);
}

function columnsOf(source: Table | Column): [string, Column][] {
  if (is(source, Table)) return Object.entries(getTableColumns(source));
  if (is(source, Column) && isJson(source)) return [["", source]];
  throw new TypeError("expected a table, an alias, or a column of `jsonb`, `json` or `text` in the mode `json`");
}

function restOf(named: [string, Column][], chosen: Column | undefined): string | undefined {
  let candidates = named.filter(([, column]) => isJson(column));
  if (chosen !== undefined) {
    candidates = candidates.filter(([, column]) => column.name === chosen.name);
    if (candidates.length === 0) throw new TypeError("`rest` is none of the table's JSON columns");
  }
  if (candidates.length > 1) candidates = candidates.filter(([field]) => /meta/i.test(field));
  return candidates.length === 1 ? candidates[0]?.[0] : undefined;
}

function columnsFile(named: [string, Column][], restField: string | undefined, timestampFormat: string): object {
  const fields: [string, Entry][] = [];
  const leftOut: [string, string][] = [];
  let rest: Entry | undefined;
  for (const [at, [field, declared]] of named.entries()) {
    const column = STAND_IN + at;
    const entry = entryOf(declared, timestampFormat);
    if (field === restField) rest = { column, type: declared.columnType === "PgJsonb" ? "jsonb" : "json" };
    else if (field.includes(".") || field.startsWith("$")) continue;
    else if (entry === undefined) leftOut.push([field, `filters cannot test the type ${declared.columnType}`]);
    else fields.push([field, { column, ...entry }]);
  }
  return { version: 1, fields: Object.fromEntries(fields), left_out: Object.fromEntries(leftOut), rest };
}

function entryOf(column: Column, timestampFormat: string): Entry | undefined {
  // An array is a column of its own type, around that of its items.
  const { baseColumn } = column as { baseColumn?: Column };
  const item = baseColumn ?? column;
  const type = TYPES.find(([pattern]) => pattern.test(item.columnType))?.[1];
  if (type === undefined) return undefined;
  const entry: Entry = { type };
  if (type === "enum") entry.labels = item.enumValues;
  if (type === "timestamp") entry.format = timestampFormat;
  return baseColumn ? { ...entry, array: true, items: ITEMS[item.columnType] } : entry;
}

function targetOf(columns: Column[], file: object): Postgres | Sqlite {
  if (columns.every(({ columnType }) => columnType.startsWith("Pg"))) return new Postgres({ columns: file });
  if (columns.every(({ columnType }) => columnType.startsWith("SQLite"))) return new Sqlite({ columns: file });
  throw new TypeError("filterc compiles for Drizzle's tables of PostgreSQL and SQLite only");
}
