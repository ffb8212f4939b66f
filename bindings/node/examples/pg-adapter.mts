// filterc on node-postgres, as an adapter for `filterc conformance`. It uses a temporary table.

import { type Filter, Postgres } from "filterc";
import pg from "pg";

import { serve } from "./adapter.mjs";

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

await db.connect();
await db.query("CREATE TEMPORARY TABLE documents (id int, metadata jsonb)");
await serve("node-postgres", { load, select });
await db.end();
