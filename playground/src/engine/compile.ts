/** What each target makes of a filter. */

import { type Filter, FilterError, Target, type TargetInfo, targets } from "filterc";

import { jsonText } from "../text/json";
import { layOutJson, layOutSql } from "../text/layout";
import { cut } from "../text/wording";
import type { Collection, Schema } from "./collection";
import type { Compiled, Form, Query, Targets } from "./protocol";
import { problem } from "./read-filter";

const WIDTH = 76;
const SHOWN_CHARS = 20_000;
const SHOWN_PARAMS = 200;
const SHOWN_PARAM_CHARS = 500;

/** How a store would hold a field of each type of a schema. Fields of mixed types get no place. */
const STORED_AS: Record<string, { column: string; mapping: string }> = {
  string: { column: "text", mapping: "keyword" },
  timestamp: { column: "text", mapping: "keyword" },
  integer: { column: "int64", mapping: "long" },
  number: { column: "float64", mapping: "double" },
  boolean: { column: "boolean", mapping: "boolean" },
};

export function compileAll(filter: Filter, form: Form, chosen: string, collection: Collection): Targets {
  const attempts = targets().map((info) => {
    const options = Object.fromEntries(info.needs.map((name) => [name, derivedOption(name, collection.schema)]));
    return { info, options, result: attempt(info, options, filter) };
  });
  const { info, options, result } = attempts.find((each) => each.info.name === chosen) ?? attempts[0]!;
  const outcome: Compiled["outcome"] =
    result instanceof FilterError ? { kind: "refused", problems: result.diagnostics.map((each) => problem(each, "error", form)) } : query(result);
  const assumed = info.needs.length > 0 ? layOutJson(cut(jsonText(options), SHOWN_CHARS), WIDTH) : null;
  return {
    all: attempts.map((each) => ({ name: each.info.name, runs: !(each.result instanceof FilterError) })),
    chosen: { name: info.name, about: info.about, assumed, outcome },
  };
}

function attempt(info: TargetInfo, options: object, filter: Filter): Record<string, unknown> | null | FilterError {
  try {
    return new Target(info.name, options).compile(filter);
  } catch (error) {
    if (error instanceof FilterError) return error;
    // The target cannot take the options that these documents lead to.
    if (error instanceof TypeError) return new FilterError({ code: "not_expressible", message: error.message, pointer: "", help: null, fixes: [] });
    throw error;
  }
}

/** Describes a store that holds just these documents. */
function derivedOption(name: string, schema: Schema): object {
  const typed = Object.entries(schema.fields).flatMap(([field, { type, list = false }]) => {
    const stored = STORED_AS[type];
    return stored ? [{ field, list, ...stored }] : [];
  });
  switch (name) {
    case "schema":
      return schema;
    case "mapping":
      return { documents: { mappings: { properties: Object.fromEntries(typed.map(({ field, mapping }) => [field, { type: mapping }])) } } };
    case "columns":
      return { version: 1, fields: Object.fromEntries(typed.map(({ field, column, list }) => [field, { type: column, array: list }])) };
    default:
      throw new Error(`the playground cannot derive the option ${name}`);
  }
}

function query(compiled: Record<string, unknown> | null): Query {
  if (typeof compiled?.sql !== "string") {
    const text = jsonText(compiled);
    return { kind: "json", text, shown: layOutJson(cut(text, SHOWN_CHARS), WIDTH), params: [] };
  }
  const values: unknown[] = Array.isArray(compiled.params) ? compiled.params : [];
  const params = values.slice(0, SHOWN_PARAMS).map((value) => cut(jsonText(value), SHOWN_PARAM_CHARS));
  if (values.length > SHOWN_PARAMS) params.push("…");
  return { kind: "sql", text: compiled.sql, shown: layOutSql(cut(compiled.sql, SHOWN_CHARS), WIDTH), params };
}
