// One of the stores as an adapter for `filterc conformance`: node adapter.js STORE
// The scoreboard also sends it the request `stock`, with a filter in the store's own language.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

import { Filter, FilterError, Postgres, ScopeWarning } from "filterc";

import { fill, open } from "./stores.js";

const key = process.argv[2];
const harness = await open(key);
const wrapped = harness.wrap(harness.stock, {
  onWarning(warning) {
    if (warning instanceof ScopeWarning) throw warning;
  },
});
let count = 0;

/** Reads the integers that a number would round with `exact`. */
function parse(text, exact) {
  return JSON.parse(text, (_, value, { source }) => (/^-?\d{16,}$/.test(source ?? "") ? exact(source) : value));
}

/** The other stores write with `JSON.stringify`, which takes no bigint. */
const stored = (document) => parse(new Postgres().encode(document), key === "memory" ? BigInt : JSON.rawJSON);

async function matches(store, filter) {
  const hits = await harness.search(store, filter, count + 1);
  return { matches: hits.map(({ text }) => Number(text)).toSorted((a, b) => a - b) };
}

const SIGNS = { $eq: (a, b) => a === b, $ne: (a, b) => a !== b, $gt: (a, b) => a > b, $gte: (a, b) => a >= b, $lt: (a, b) => a < b, $lte: (a, b) => a <= b };

/** The memory store takes a function. This is the one that a programmer would write, from the scoreboard's tree. */
function predicate({ all, any, not, field, operator, operand, isList }) {
  if (all) return (document) => all.every((part) => predicate(part)(document));
  if (any) return (document) => any.some((part) => predicate(part)(document));
  if (not) return (document) => !predicate(not)(document);
  if (operator === "$exists") return ({ metadata }) => field in metadata === operand;
  if (isList && operator === "$ne") return predicate({ not: { field, operator: "$eq", operand, isList } });
  const test = (value) => (operator === "$in" ? operand.includes(value) : SIGNS[operator](value, operand));
  return ({ metadata }) => (isList ? [metadata[field]].flat().some(test) : test(metadata[field]));
}

async function answer({ op, documents, filter }) {
  if (op === "hello") {
    const versions = harness.packages.map((name) => `${name} ${JSON.parse(readFileSync(new URL(`node_modules/${name}/package.json`, import.meta.url))).version}`);
    return { protocol: 1, name: harness.name, versions: versions.join(", ") };
  }
  // The wrapper would translate some of the suite's invalid filters, so they are read strictly first.
  if (op === "match") return matches(wrapped, Filter.fromJson(filter).toJSON());
  if (op === "stock") return matches(harness.stock, key === "memory" && filter ? predicate(filter) : (filter ?? undefined));
  count = (await fill(harness, documents.map(stored))).length;
  return { ok: true };
}

// The stores log on standard output.
console.info = console.error;
for await (const line of createInterface({ input: process.stdin })) {
  const failure = (error) => ({ error: { code: error instanceof FilterError ? error.code : "backend_error", message: String(error) } });
  console.log(JSON.stringify(await answer(parse(line, BigInt)).catch(failure)));
}
await harness.close();
