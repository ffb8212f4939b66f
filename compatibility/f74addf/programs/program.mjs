// A user's program on the Node package of release f74addf.

import assert from "node:assert/strict";

import { DocumentError, Filter, FilterError, Postgres, Qdrant, QdrantNative, Sqlite } from "filterc";

const documents = [{ page: 9 }, { page: 10 }, { page: 11, status: "draft" }];
const schema = { version: 1, fields: { page: { type: "integer" }, status: { type: "string" } } };

const wanted = Filter.fromJson('{"status": {"$ne": "draft"}}').and(new Filter("page > 9"));
assert.deepEqual(documents.map((document) => wanted.matches(document)), [false, true, false]);
assert.equal(new Filter(wanted.toJSON()).toJsonString(), new Filter(wanted.toString()).toJsonString());
assert.deepEqual(wanted.fields, ["page", "status"]);

const { meaning, warnings, counts } = wanted.explain({ documents, language: "de" });
assert.ok(meaning && warnings.length === 0 && counts.matches === 1);

assert.throws(
  () => new Filter({ a: { $nin: [1] } }),
  (error) =>
    error instanceof FilterError &&
    error.code === "unsupported_operator" &&
    error.pointer === "/a/$nin" &&
    error.fixes[0].filter.toJsonString() === '{"$not":{"a":{"$in":[1]}}}',
);

const sqlite = new Sqlite({ column: "meta", table: "c", firstParameter: 2 });
const { sql, params } = sqlite.compile(wanted);
assert.deepEqual(sqlite.compile(wanted), { sql, params });
assert.ok(sql.includes('"meta"') && sql.includes("?2") && params.includes(9));
assert.match(sqlite.indexes("chunks", wanted)[0], /^CREATE INDEX/);
assert.equal(sqlite.encode({ b: 1, a: 2n ** 60n }), '{"a":1152921504606846976,"b":1}');

const postgres = new Postgres({ placeholders: "percent", schema });
const condition = postgres.compile(wanted);
assert.equal(condition.sql.split("%s").length - 1, condition.params.length);
assert.ok(new Postgres().compile(wanted).sql.includes("$1"));
assert.throws(() => postgres.encode({ page: "ten" }), DocumentError);
assert.throws(() => new Postgres({ colum: "meta" }), TypeError);

const qdrant = new Qdrant({ maxBoundBytes: 40, schema });
assert.deepEqual(Object.keys(qdrant.encode(documents[0])), ["filterc_v1"]);
assert.ok(JSON.stringify(qdrant.compile(wanted)).includes("filterc_v1.tokens") && qdrant.unencoded().must_not);
assert.equal(qdrant.indexes(wanted)[0].field_name, "filterc_v1.tokens");
const native = new QdrantNative({ schema, payloadKey: "metadata" });
assert.equal(native.compile(wanted).must[0].key, "metadata.page");
assert.deepEqual(native.encode(documents[0]), documents[0]);

console.log("the Node program of f74addf runs");
