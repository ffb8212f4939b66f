// Values keep their meaning on the way into Rust and back, or are refused with their place.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import { DocumentError, Filter, FilterError, Postgres, QdrantNative, Sqlite, inferSchema } from "filterc";

const nested = (depth) => Array.from({ length: depth }).reduce((inner) => [inner], 1);
const cycle = [];
cycle.push(cycle);

const UNFIT = [
  [undefined, "", "undefined"],
  [NaN, "", "NaN"],
  [Infinity, "", "Infinity"],
  [-Infinity, "", "-Infinity"],
  [new Map([["a", 1]]), "", "Map"],
  [new Set([1]), "", "Set"],
  [/a/, "", "RegExp"],
  [new Uint8Array(1), "", "Uint8Array"],
  [Promise.resolve(1), "", "Promise"],
  [Object.create({ inherited: 1 }), "", "no plain object"],
  [Object.create(Object.assign(Object.create(null), { inherited: 1 })), "", "plain object or"],
  [() => 1, "", "a function"],
  [Symbol("a"), "", "a symbol"],
  [{ [Symbol("or")]: [] }, "", "keys are strings"],
  ["\ud800", "", "a lone surrogate"],
  [{ "\udc00": 1 }, "", "lone surrogate"],
  [cycle, "/0", "cycle"],
];

for (const [value, below, words] of UNFIT) {
  test(`what JSON cannot hold is refused: ${words}`, () => {
    const pointer = `/a~1~0/$in/1${below}`;
    assert.throws(
      () => new Filter({ ok: 1, "a/~": { $in: [1, value] } }),
      (error) => {
        assert.deepEqual([error.name, error.code, error.pointer], ["FilterError", "syntax", pointer]);
        return error.message.includes(words) && error.message.includes(pointer);
      },
    );
    const expected = { name: "DocumentError", pointer: `/a/0${below}`, message: new RegExp(words) };
    assert.throws(() => new Filter("a exists").matches({ a: [value] }), expected);
    assert.throws(() => new Sqlite().encode({ a: [value] }), expected);
  });
}

test("undefined never drops a condition, but is a missing field in a document", () => {
  assert.throws(() => new Filter({ tenant: undefined }), { pointer: "/tenant" });
  assert.throws(() => new Filter({ a: { $gt: 1, $lt: undefined } }), { pointer: "/a/$lt" });
  assert.throws(() => new Filter({ a: { $in: Object.assign([], { 1: 1 }) } }), { pointer: "/a/$in/0" });
  assert.throws(() => new Filter({ tenant: null }), { code: "invalid_operand" });
  assert.equal(new Filter("a exists").matches({ a: undefined }), false);
  assert.equal(new Filter("a exists").matches({ a: null }), true);
  assert.equal(new Sqlite().encode({ a: undefined, b: 1 }), '{"b":1}');
});

test("what is no filter or document does not become the empty one", () => {
  for (const value of [undefined, null, 1, "", [], new Map(), Promise.resolve({})]) {
    assert.throws(() => new Filter(value), FilterError);
    assert.throws(() => new Filter({ a: { $ne: 1 } }).matches(value), DocumentError);
  }
});

test("types never convert", () => {
  const matches = (operand) => [true, 1, 1n, "1"].map((a) => new Filter({ a: operand }).matches({ a }));
  assert.deepEqual(matches(true), [true, false, false, false]);
  assert.deepEqual(matches(1n), [false, true, true, false]);
});

test("bigints stay exact", () => {
  for (const id of [2n ** 53n + 1n, 2n ** 63n - 1n, 1n - 2n ** 63n]) {
    const filter = new Filter({ id });
    assert.deepEqual([id, id - 1n, Number(id)].map((each) => filter.matches({ id: each })), [true, false, false]);
    assert.deepEqual(filter.toJSON(), { id });
    assert.ok(new Sqlite().compile(filter).params.includes(id));
    assert.equal(new Postgres().encode({ id }), `{"id":${id}}`);
  }
});

test("only integers that a number would round come back as bigints", () => {
  const digits = "9007199254740993";
  const document = { [digits]: [`\\"${digits}`, digits, BigInt(digits), 2 ** 53 - 1, 0.1 + 0.2, 1e300, 5e-324] };
  assert.deepEqual(new QdrantNative({ schema: { version: 1, fields: {} } }).encode(document), document);
});

test("a large number counts by its value, not by the digits it prints as", () => {
  assert.deepEqual(new Filter({ a: 2 ** 60 }).toJSON(), { a: 2n ** 60n });
  assert.equal(new Filter({ a: 2n ** 60n }).matches({ a: 2 ** 60 }), true);
  assert.equal(new Filter({ a: 1e20 }).matches({ a: 10n ** 20n }), true);
});

test("a filter refuses integers past 64 bits", () => {
  for (const power of [63n, 64n, 100_000n]) {
    assert.throws(() => new Filter({ a: { $gt: 2n ** power } }), { code: "invalid_operand", pointer: "/a/$gt" });
  }
  assert.throws(() => new Sqlite().encode({ a: 10n ** 400n }), { name: "DocumentError", pointer: "/a" });
});

test("the names of Object.prototype are ordinary fields", () => {
  const filter = new Filter(JSON.parse('{"__proto__": "x"}'));
  assert.equal(filter.matches({}), false);
  assert.equal(filter.matches(JSON.parse('{"__proto__": "x"}')), true);
  assert.deepEqual(Object.entries(new Filter("`__proto__` = 9007199254740993").toJSON()), [["__proto__", 9007199254740993n]]);
  assert.equal(new Filter("constructor exists").matches({}), false);
  assert.equal(new Filter({ toJSON: 1 }).toJsonString(), '{"toJSON":1}');
});

test("objects of another realm or without a prototype are plain", () => {
  const filter = new Filter(runInNewContext("({ a: { $in: ['😀'] } })"));
  assert.equal(filter.matches(Object.assign(Object.create(null), { a: "😀" })), true);
});

test("text with a lone surrogate is refused", () => {
  const expected = { code: "syntax", message: /lone surrogate at index 7/ };
  assert.throws(() => new Filter('{"a": "\ud800"}'), expected);
  assert.throws(() => Filter.fromJson('{"a": "\ud800"}'), expected);
});

test("matching reads only the tested fields", () => {
  assert.equal(new Filter({ a: 1 }).matches({ a: 1, created: new Date() }), true);
});

test("deep nesting is refused with its place", () => {
  const expected = { code: "limit_exceeded", pointer: `/a${"/0".repeat(63)}` };
  assert.throws(() => new Filter({ a: nested(100_000) }), expected);
  assert.equal(new Sqlite().encode({ a: nested(126) }), JSON.stringify({ a: nested(126) }));
  assert.throws(() => new Sqlite().encode({ a: nested(127) }), { pointer: `/a${"/0".repeat(126)}` });
});

test("shared parts are no cycle and cannot exhaust memory", () => {
  let part = { a: "x".repeat(1000) };
  assert.equal(new Filter({ $or: [part, part] }).matches(part), true);
  for (let level = 0; level < 30; level++) part = { $or: [part, part] };
  assert.throws(() => new Filter(part), { code: "limit_exceeded" });
});

test("a Date is an operand where its field's format is known", () => {
  const schema = { version: 1, fields: { at: { type: "timestamp", format: "YYYY-MM-DD HH:MM:SS" } } };
  const source = { at: { $gte: new Date("2024-03-01T12:00:00+02:00") } };
  assert.equal(String(new Filter(source, { schema })), 'at >= "2024-03-01 10:00:00"');
  assert.throws(() => new Filter(source), { pointer: "/at/$gte", message: /no known format\nhelp: .*pass a schema/ });
  assert.throws(() => new Filter({ at: new Date(NaN) }, { schema }), { code: "invalid_operand", pointer: "/at" });
  assert.throws(() => new Filter("at exists").matches({ at: new Date(0) }), { message: /toISOString/ });
});

test("values that no filter names fail nothing", () => {
  const documents = [{ year: 2024, at: new Date(0), score: NaN, text: "a\0", gone: undefined }];
  const any = { type: "any" };
  assert.deepEqual(inferSchema(documents).fields, { at: any, score: any, text: any, year: { type: "integer" } });
  assert.equal(new Filter("year = 2024").explain({ documents }).counts.matches, 1);
});
