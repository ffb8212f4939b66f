// filterc on node-postgres, as an adapter for `filterc conformance`. It uses a temporary table.

import { createInterface } from "node:readline";

import { Filter, FilterError, Postgres } from "filterc";
import pg from "pg";

type Request = { op: "hello" } | { op: "load"; documents: object[] } | { op: "match"; filter: string };

const url = process.env.FILTERC_POSTGRES_URL;
if (!url) throw new Error("Set FILTERC_POSTGRES_URL. In a checkout, scripts/with-postgres starts a server.");

const target = new Postgres({ column: "metadata" });
const db = new pg.Client(url);

async function load(documents: object[]): Promise<void> {
  const rows = documents.map((document) => target.encode(document));
  await db.query("TRUNCATE pg_temp.documents");
  await db.query(
    "INSERT INTO pg_temp.documents SELECT n - 1, m FROM unnest($1::jsonb[]) WITH ORDINALITY AS r (m, n)",
    [rows],
  );
}

async function select(filter: Filter): Promise<number[]> {
  const { sql, params } = target.compile(filter);
  const query = `SELECT id FROM pg_temp.documents WHERE ${sql} ORDER BY id`;
  const { rows } = await db.query<{ id: number }>(query, params);
  return rows.map((row) => row.id);
}

async function answer(request: Request): Promise<object> {
  try {
    if (request.op === "hello") return { protocol: 1, name: "node-postgres" };
    if (request.op === "match") return { matches: await select(Filter.fromJson(request.filter)) };
    await load(request.documents);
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

await db.connect();
await db.query("CREATE TEMPORARY TABLE documents (id int, metadata jsonb)");
for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await answer(JSON.parse(line, keepIntegers))));
}
await db.end();
