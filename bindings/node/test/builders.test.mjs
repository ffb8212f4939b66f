// `where` in Drizzle and Kysely, on a real PostgreSQL.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { after, test } from "node:test";

import { and, eq, lt, not } from "drizzle-orm";
import { drizzle } from "drizzle-orm/node-postgres";
import * as core from "drizzle-orm/pg-core";
import { Filter, Postgres, Scope } from "filterc";
import { where } from "filterc/drizzle";
import { where as whereKysely } from "filterc/kysely";
import { Kysely, PostgresDialect, sql } from "kysely";
import pg from "pg";

const odd = `a'"?$1\\`;
const pool = new pg.Pool({ connectionString: process.env.FILTERC_POSTGRES_URL, max: 1, idleTimeoutMillis: 0 });
after(() => pool.end());
await pool.query(`
  CREATE TYPE pg_temp.mood AS ENUM ('sad', 'glad');
  CREATE TEMPORARY TABLE docs (id serial, metadata jsonb, extra json, page_count smallint, big bigint, title varchar(9), tags varchar(9)[],
    ranks integer[], price numeric, ratio real, score float8, open boolean, day date, at timestamptz, key uuid, mood pg_temp.mood, span interval)`);

const docs = core.pgTable("docs", {
  id: core.serial(),
  metadata: core.jsonb(),
  extra: core.json(),
  pageCount: core.smallint(),
  big: core.bigint({ mode: "bigint" }),
  title: core.varchar(),
  tags: core.varchar().array(),
  ranks: core.integer().array(),
  price: core.numeric(),
  ratio: core.real(),
  score: core.doublePrecision(),
  open: core.boolean(),
  day: core.date(),
  at: core.timestamp({ withTimezone: true }),
  key: core.uuid(),
  mood: core.pgEnum("mood", ["sad", "glad"])(),
  span: core.interval(),
});
const orm = drizzle(pool, { casing: "snake_case", schema: { docs } });
const builder = new Kysely({ dialect: new PostgresDialect({ pool }) });

const key = "0b0e0f00-0000-4000-8000-000000000001";
const typed = { pageCount: 10, big: 2n ** 53n + 1n, title: odd, tags: ["hr"], ranks: [1, 9], price: 19.99, ratio: 0.1, score: 0.5, open: true, day: "2024-12-31", key, mood: "glad" };
await orm.insert(docs).values([
  { ...typed, at: new Date("2024-12-31T16:05:00Z"), metadata: { tenant: "acme", page: 9, [odd]: odd }, extra: { note: 1 } },
  { metadata: { tenant: "other", page: [10] } },
  { metadata: null },
]);

const ids = async (query) => (await query).map(({ id }) => id).toSorted();
const inDrizzle = (condition, table = docs) => ids(orm.select({ id: table.id }).from(table).where(condition));

for (const [filter, expected] of [
  [{ page: { $gt: 9 } }, [2]],
  ['tenant != "acme"', [2, 3]],
  [new Filter("page = 9 or page = 10"), [1, 2]],
  [new Scope({ tenant: "acme" }), [1]],
  [{ [odd]: odd }, [1]],
  [{}, [1, 2, 3]],
]) {
  test(`a JSON column, also negated and beside other conditions: ${JSON.stringify(expected)}`, async () => {
    const others = [1, 2, 3].filter((id) => !expected.includes(id));
    assert.deepEqual(await inDrizzle(and(lt(docs.id, 9), where(filter, docs.metadata), lt(docs.id, 8))), expected);
    assert.deepEqual(await inDrizzle(not(where(filter, docs))), others);

    const query = builder.selectFrom("docs as d").innerJoin("docs as e", "d.id", "e.id").select("d.id").where("d.id", "<", 9);
    const passes = whereKysely(filter, { table: "d" });
    assert.deepEqual(await ids(query.where(passes).execute()), expected);
    assert.deepEqual(await ids(query.where((expression) => expression.not(passes)).execute()), others);
  });
}

test("a target's fragments fit Kysely's own template", async () => {
  const { strings, values } = new Postgres({ column: "metadata" }).fragments(new Filter({ page: { $gt: 9 } }));
  assert.deepEqual(await ids(builder.selectFrom("docs").select("id").where(sql(strings, ...values)).execute()), [2]);
});

test("Drizzle's columns are fields", async () => {
  for (const [field, value] of Object.entries({ ...typed, at: "2024-12-31T16:05:00Z" })) {
    const operand = [value].flat()[0];
    assert.deepEqual(await inDrizzle(where({ [field]: operand }, docs)), [1], field);
    assert.deepEqual(await inDrizzle(where({ [field]: { $ne: operand } }, docs)), [2, 3], field);
  }
  assert.deepEqual(await inDrizzle(where({ at: "2024-12-31" }, docs, { timestampFormat: "YYYY-MM-DD" })), [1]);
  assert.deepEqual(await inDrizzle(where({ note: 1 }, docs, { rest: docs.extra })), [1]);
});

test("a condition follows Drizzle's aliases", async () => {
  const next = core.alias(docs, "next");
  const joined = orm.select({ id: docs.id }).from(docs).innerJoin(next, lt(docs.id, next.id));
  assert.deepEqual(await ids(joined.where(where({ tenant: "other" }, next))), [1]);
  assert.deepEqual(await ids(orm.query.docs.findMany({ columns: { id: true }, where: where({ pageCount: 10, tenant: "acme" }, docs) })), [1]);
  assert.deepEqual(await ids(orm.update(docs).set({ score: 0.5 }).where(and(eq(docs.open, true), where({ page: 9 }, docs))).returning()), [1]);
});

test("what has no place, or is no filter, is refused", () => {
  assert.throws(() => where({ span: "1 day" }, docs), { code: "not_expressible", message: /PgInterval/ });
  assert.throws(() => where({ year: 1 }, core.pgTable("plain", { id: core.integer() })), { code: "not_expressible" });
  assert.throws(() => where({}, docs.title), TypeError);
  assert.throws(() => where(undefined, docs), { name: "FilterError" });
  assert.throws(() => whereKysely(undefined), { name: "FilterError" });
  assert.throws(() => whereKysely({}, { colum: "meta" }), TypeError);
});

test("`require` gives a condition of the same copy of Drizzle", () => {
  const require = createRequire(import.meta.url);
  assert.ok(require("filterc/drizzle").where(new Filter({}), docs) instanceof require("drizzle-orm").SQL);
});
