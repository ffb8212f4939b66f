// `select` and `Index`, which must agree, as an adapter for `filterc conformance`.

import assert from "node:assert/strict";

import { type Filter, Index } from "filterc";

import { serve } from "./adapter.mjs";

let stored: object[] = [];
let index = new Index();

async function load(documents: object[]): Promise<void> {
  stored = documents;
  index = new Index(documents);
}

async function select(filter: Filter): Promise<number[]> {
  const ids = filter.select(stored).map((document) => stored.indexOf(document));
  assert.deepEqual(index.select(filter), ids);
  return ids;
}

await serve("javascript", { load, select });
