import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { Filter, Postgres, Qdrant, QdrantNative, Sqlite, Target as AnyTarget, targets } from "filterc";

const schema = { version: 1, fields: { type: { type: "string" }, page: { type: "integer" } } };
const filter = new Filter('type in ["memo", "50%"] and page > 9 and page != 12');
const sqlOptions = { column: "meta", table: "c", firstParameter: 3, schema };

const folder = mkdtempSync(join(tmpdir(), "filterc-"));
const files = {
  schema,
  columns: { version: 1, fields: { type: { type: "text" }, page: { type: "int64" } } },
  mapping: { properties: { type: { type: "keyword" }, page: { type: "long" } } },
};
for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), JSON.stringify(content));
after(() => rmSync(folder, { recursive: true }));

/** What the `filterc` command prints for the same request. */
function command(verb, target, options, last, input) {
  const flags = Object.entries(options).flatMap(([name, value]) => [
    `--${name.replace(/[A-Z]/g, "-$&").toLowerCase()}`,
    name in files ? join(folder, name) : String(value),
  ]);
  return JSON.parse(execFileSync(process.env.FILTERC, [verb, "--target", target, last, ...flags], { input }));
}

for (const [name, Target, options] of [
  ["sqlite", Sqlite, {}],
  ["sqlite", Sqlite, sqlOptions],
  ["postgres", Postgres, {}],
  ["postgres", Postgres, sqlOptions],
  ["postgres", Postgres, { placeholders: "percent" }],
  ["qdrant", Qdrant, {}],
  ["qdrant", Qdrant, { schema }],
  ["qdrant-native", QdrantNative, { schema, payloadKey: "metadata" }],
]) {
  test(`${name} with [${Object.keys(options)}] compiles as the command does`, () => {
    assert.deepEqual(new Target(options).compile(filter), command("compile", name, options, filter.toJsonString()));
  });
}

for (const { name, needs } of targets()) {
  test(`${name} opens by name`, () => {
    const options = Object.fromEntries(["schema", ...needs].map((option) => [option, files[option]]));
    const [target, document] = [new AnyTarget(name, options), { type: "memo", page: 3 }];
    assert.deepEqual(target.compile(filter), command("compile", name, options, filter.toJsonString()));
    const stored = command("encode", name, options, "-", JSON.stringify(document));
    assert.deepEqual({ ...stored, ...target.encode(document) }, stored);
    assert.deepEqual(target.record(document), stored);
    assert.equal(target.indexes(filter).length > 0, /^(sqlite|postgres|qdrant|mongodb|opensearch$)/.test(name));
  });
}

test("the derived payload is the command's", () => {
  const document = { title: "a long enough title", tags: ["a", 1, true] };
  for (const options of [{}, { maxBoundBytes: 5 }]) {
    const expected = command("encode", "qdrant", options, "-", JSON.stringify(document));
    assert.deepEqual({ ...document, ...new Qdrant(options).encode(document) }, expected);
  }
});

test("encoding checks the schema", () => {
  for (const Target of [Sqlite, Postgres, Qdrant, QdrantNative]) {
    assert.throws(() => new Target({ schema }).encode({ page: "three" }), { name: "DocumentError", pointer: "/page" });
  }
});

test("each target lists its indexes", () => {
  for (const Target of [Sqlite, Postgres]) {
    assert.match(new Target().indexes("chunks", filter)[0], /^CREATE INDEX .* ON (["`])chunks\1/);
  }
  const indexes = [...new Qdrant().indexes(filter), ...new QdrantNative({ schema }).indexes(filter)];
  assert.deepEqual(indexes.map((index) => index.field_name), ["filterc_v1.tokens", "filterc_v1.order.page", "page", "type"]);
  assert.equal(new Qdrant().unencoded().must_not[0].key, "filterc_v1.tokens");
});

test("a layout refuses what it cannot run exactly", () => {
  for (const target of [new Qdrant({ maxBoundBytes: 3 }), new QdrantNative({ schema })]) {
    assert.throws(() => target.compile(new Filter({ type: { $gt: "memo" } })), { code: "not_expressible", pointer: "/type/$gt" });
  }
});

test("a wrong or misspelt option is named", () => {
  for (const [Target, options, message] of [
    [Sqlite, { firstParameter: 1.5 }, /`firstParameter`/],
    [Sqlite, { colum: "meta" }, /no option `colum`/],
    [Postgres, { modern: true }, /no option `modern`/],
    [Postgres, "meta", /must be an object/],
    [Qdrant, { maxBoundBytes: NaN }, /\/maxBoundBytes/],
    [QdrantNative, {}, /needs a `schema`/],
  ]) {
    assert.throws(() => new Target(options), { name: "TypeError", message });
  }
  assert.deepEqual(new Sqlite({ table: undefined }).compile(filter), new Sqlite().compile(filter));
});

test("only filters compile", () => {
  assert.throws(() => new Sqlite().compile({ a: 1 }), { name: "TypeError", message: /new Filter/ });
});

test("a named class is its target, and a set-up has its caveat", () => {
  const filter = new Filter('a = "x"');
  const named = new Postgres({ table: "t" });
  const plain = new AnyTarget("postgres", { table: "t" });
  assert.ok(named instanceof AnyTarget);
  assert.deepEqual(named.fragments(filter), plain.fragments(filter));
  assert.deepEqual(named.indexes("t", filter), plain.setup(filter, "t").steps);
  assert.match(new AnyTarget("mongodb").setup(filter).caveat, /simple/);
});

test("a superset leaves out only the tests that the engine cannot run", () => {
  const target = new AnyTarget("chroma-native", { schema: { version: 1, fields: { type: { type: "string" } } } });
  const since = new Filter('type = "memo" and date >= "2024"');
  assert.throws(() => target.compile(since), { code: "not_expressible" });
  assert.deepEqual(target.superset(since), { type: { $eq: "memo" } });
});
