// What each runtime runs: a little of every part of the package.

import { Filter, FilterError, Postgres, Scope, ScopeError, translate } from "filterc";
import { wrap } from "filterc/langchain";

function repair() {
  try {
    return new Filter({ status: { $nin: ["draft"] } });
  } catch (error) {
    return error instanceof FilterError && String(error.fixes[0].filter);
  }
}

/** A scope's error from another entry of the package is of the same class. */
function refusal() {
  try {
    return wrap({}, { always: undefined });
  } catch (error) {
    return error instanceof ScopeError && error.message;
  }
}

export function answers() {
  const filter = new Scope({ tenant: "Köln 😀" }).restrict(new Filter("page > 9"));
  const deepest = new Filter(`${"(".repeat(40)}${"not ".repeat(23)}a = 1${")".repeat(40)}`);
  return JSON.stringify({
    matches: [9, 10].map((page) => filter.matches({ tenant: "Köln 😀", page })),
    compiled: new Postgres().compile(filter),
    meaning: filter.explain({ language: "de" }).meaning,
    relation: filter.compare(new Filter("page > 0")).relation,
    translated: String(translate({ year: { $between: [1, 2] } }, "langchain").filter),
    deepest: deepest.matches({}),
    repair: repair(),
    wrapper: String(refusal()),
  });
}
