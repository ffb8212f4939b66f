// `where` in Drizzle and Kysely, on SQLite.

import assert from "node:assert/strict";
import { test } from "node:test";

import { createClient } from "@libsql/client";
import { not } from "drizzle-orm";
import { drizzle } from "drizzle-orm/libsql";
import { integer, real, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { where } from "filterc/drizzle";
import { where as whereKysely } from "filterc/kysely";
import { Kysely, SqliteDialect } from "kysely";

const client = createClient({ url: ":memory:" });
await client.execute("CREATE TABLE docs (id integer, title text, score real, open integer, at integer, metadata text)");
const docs = sqliteTable("docs", { id: integer(), title: text(), score: real(), open: integer({ mode: "boolean" }), at: integer({ mode: "timestamp" }), metadata: text({ mode: "json" }) });
const orm = drizzle(client);
await orm.insert(docs).values([{ id: 1, title: "a?", score: 0.5, open: true, metadata: { page: 9, größe: "x" } }, { id: 2, metadata: { page: [10] } }, { id: 3 }]);

const inDrizzle = async (condition) => (await orm.select({ id: docs.id }).from(docs).where(condition)).map(({ id }) => id);

test("a JSON column", async () => {
  for (const [filter, expected] of [["page > 9", [2]], ["page != 9", [2, 3]], [{ größe: "x", page: { $in: [9, 10] } }, [1]]]) {
    assert.deepEqual(await inDrizzle(where(filter, docs.metadata)), expected);
    const query = new Kysely({ dialect: new SqliteDialect({}) }).selectFrom("docs").select("id").where("id", "<", 9);
    const { sql, parameters } = query.where(whereKysely(filter, { dialect: "sqlite" })).compile();
    assert.deepEqual((await client.execute({ sql, args: parameters })).rows.map(({ id }) => id), expected);
  }
});

test("Drizzle's columns are fields, unless they convert their values", async () => {
  const filter = { title: "a?", score: { $lt: 1 }, open: true, page: 9 };
  assert.deepEqual([await inDrizzle(where(filter, docs)), await inDrizzle(not(where(filter, docs)))], [[1], [2, 3]]);
  assert.throws(() => where({ at: 0 }, docs), { code: "not_expressible" });
});
