import assert from "node:assert/strict";
import { test } from "node:test";

import { DuckDB, Filter, Postgres, Target } from "filterc";
import pg from "pg";

const odd = "a :b%?$1";
const columns = {
  version: 1,
  rest: { column: "metadata", type: "json" },
  fields: { year: { column: odd, type: "int64" }, tags: { type: "text", array: true } },
};

test("node-postgres runs a condition whole and in fragments", async (t) => {
  const client = new pg.Client(process.env.FILTERC_POSTGRES_URL);
  await client.connect();
  t.after(() => client.end());
  await client.query(`CREATE TEMPORARY TABLE docs (id int, "${odd}" bigint, tags text[], metadata json)`);
  const insert = "INSERT INTO docs VALUES ($1, $2, $3, $4)";
  await client.query(insert, [0, "9007199254740993", [odd], { [odd]: odd }]);
  await client.query(insert, [1, "9007199254740992", [], { [odd]: [odd] }]);

  const target = new Postgres({ columns });
  const ids = async (sql, values) => (await client.query(`SELECT id FROM docs WHERE ${sql} ORDER BY id`, values)).rows.map((row) => row.id);
  for (const [filter, expected] of [
    [new Filter({ [odd]: odd }), [0, 1]],
    [new Filter({ [odd]: odd, year: 9007199254740993n }), [0]],
    [new Filter({ tags: { $ne: odd } }), [1]],
  ]) {
    const { sql, params } = target.compile(filter);
    assert.deepEqual(await ids(sql, params), expected);
    const { strings, values } = target.fragments(filter);
    assert.deepEqual(await ids(strings.reduce((text, next, at) => `${text}$${at}${next}`), values), expected);
  }
});

test("names make the parameters an object, and a field needs a place", () => {
  const named = new Target("duckdb", { columns, placeholders: "named" });
  assert.deepEqual(named.compile(new Filter({ tags: "hr" })).params, { p1: "hr" });
  const typedOnly = new DuckDB({ columns: { version: 1, fields: columns.fields } });
  assert.throws(() => typedOnly.compile(new Filter({ owner: 1 })), { code: "not_expressible" });
});
