// Speaks the protocol of `filterc conformance --adapter` for the examples beside it.

import { createInterface } from "node:readline";

import { Filter, FilterError } from "filterc";

export interface Store {
  /** Replaces all documents. Each one's id is its position. */
  load(documents: object[]): Promise<void>;
  /** The ids of the matching documents. */
  select(filter: Filter): Promise<number[]>;
}

type Request = { op: "hello" } | { op: "load"; documents: object[] } | { op: "match"; filter: string };

export async function serve(name: string, store: Store): Promise<void> {
  for await (const line of createInterface({ input: process.stdin })) {
    console.log(JSON.stringify(await answer(name, store, JSON.parse(line, keepIntegers))));
  }
}

async function answer(name: string, store: Store, request: Request): Promise<object> {
  try {
    if (request.op === "hello") return { protocol: 1, name };
    if (request.op === "match") return { matches: await store.select(Filter.fromJson(request.filter)) };
    await store.load(request.documents);
    return { ok: true };
  } catch (error) {
    const code = error instanceof FilterError ? error.code : "backend_error";
    return { error: { code, message: String(error) } };
  }
}

/** The suite's documents hold integers that a number would round. */
function keepIntegers(_key: string, value: unknown, context?: { source?: string }): unknown {
  if (!context) throw new Error("On Node 20, pass --harmony-json-parse-with-source.");
  const { source = "" } = context;
  return /^-?\d{16,}$/.test(source) ? BigInt(source) : value;
}
