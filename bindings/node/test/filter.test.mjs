import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { inspect } from "node:util";

import * as imported from "filterc";
import { Filter, FilterError } from "filterc";

test("import and require give the same classes", () => {
  const required = createRequire(import.meta.url)("filterc");
  const names = ["DocumentError", "DuckDB", "Filter", "FilterError", "FilterWarning", "Index", "OverBudgetError", "Postgres", "Qdrant", "QdrantNative", "Scope", "ScopeError", "ScopeWarning", "Sqlite", "Target", "Tool", "UntranslatableError", "inferSchema", "targets", "translate"];
  assert.deepEqual(Object.keys(required).toSorted(), names);
  for (const name of names) assert.equal(imported[name], required[name]);
});

test("an object, JSON and the text form give one filter", () => {
  const object = { type: "invoice", amount: { $gt: 1000 } };
  const text = 'type = "invoice" and amount > 1000';
  for (const source of [object, JSON.stringify(object), text, new Filter(text)]) {
    const filter = new Filter(source);
    assert.deepEqual(filter.fields, ["amount", "type"]);
    assert.deepEqual(filter.toJSON(), object);
    assert.equal(filter.toJsonString(), JSON.stringify(object));
    assert.equal(JSON.stringify({ filter }), JSON.stringify({ filter: object }));
    assert.equal(`${filter}`, text);
    assert.equal(inspect(filter), `Filter(${text})`);
  }
});

test("fromJson takes no text form and sees repeated keys", () => {
  assert.throws(() => Filter.fromJson("a = 1"), { code: "syntax" });
  assert.throws(() => Filter.fromJson('{"a": 1, "a": 2}'), { code: "duplicate_key" });
  assert.throws(() => Filter.fromJson({ a: 1 }), TypeError);
});

test("a joined filter never matches more than the application's own", () => {
  const joined = new Filter({ $or: [{ tenant: "other" }, {}] }).and(new Filter({ tenant: "acme" }));
  assert.equal(joined.matches({ tenant: "acme" }), true);
  assert.equal(joined.matches({ tenant: "other" }), false);
  for (const other of [undefined, { tenant: "acme" }]) assert.throws(() => joined.and(other), TypeError);
});

test("filters can stand inside an object", () => {
  const combined = new Filter({ $or: [new Filter("a = 1"), { $not: new Filter("b = 2") }] });
  assert.deepEqual(combined.toJSON(), { $or: [{ a: 1 }, { $not: { b: 2 } }] });
});

test("errors carry every diagnostic with its repairs", () => {
  assert.throws(
    () => new Filter({ status: { $nin: ["draft"] }, "metadata.year": 2024 }),
    (error) => {
      assert.ok(error instanceof FilterError && error instanceof Error);
      assert.match(error.stack, /^FilterError: .*\$nin/);
      assert.deepEqual([error.code, error.pointer], ["unsupported_operator", "/status/$nin"]);
      assert.deepEqual(error.diagnostics.map(({ code }) => code), ["unsupported_operator", "nested_path"]);
      assert.deepEqual(error.fixes[0].filter.toJSON(), { $not: { status: { $in: ["draft"] } }, year: 2024 });
      return true;
    },
  );
});

test("a span is the place in the string, also behind other alphabets", () => {
  const warned = 'city = "Köln 😀" and amount > "1000"';
  assert.equal(warned.slice(...new Filter(warned).warnings()[0].span), '> "1000"');
  const faulty = '{"😀": 1,\n "größe": {"$nin": [1]}, "a.b": 2}';
  assert.throws(
    () => new Filter(faulty),
    ({ diagnostics }) => {
      assert.deepEqual(diagnostics.map(({ span }) => faulty.slice(...span)), ['"$nin"', '"a.b"']);
      return true;
    },
  );
});

test("explain gives the meaning and warnings", () => {
  const filter = new Filter({ amount: { $gt: "1000" } });
  const { meaning, warnings, counts } = filter.explain();
  assert.match(meaning, /^Selects documents where:\n {2}- amount sorts after "1000"/);
  assert.deepEqual(warnings.map(({ code }) => code), ["quoted_number"]);
  assert.equal(`${warnings[0].fixes[0].filter}`, "amount > 1000");
  assert.equal(counts, null);
  assert.match(filter.explain({ language: "de" }).meaning, /^Findet Dokumente/);
  assert.throws(() => filter.explain({ docs: [] }), { name: "TypeError", message: /`docs`/ });
});

test("explain uses a schema", () => {
  const schema = { version: 1, fields: { type: { type: "string" } } };
  assert.equal(new Filter({ typ: "memo" }).explain({ schema }).warnings[0].code, "unknown_field");
});

test("explain counts what each clause keeps", () => {
  const documents = new Set([2023, 2024].map((year) => ({ type: "memo", year })));
  const { counts } = new Filter('type = "memo" and year > 2030').explain({ documents });
  assert.deepEqual([counts.documents, counts.matches], [2, 0]);
  assert.deepEqual(counts.clause.parts, [
    { text: 'type = "memo"', keeps: 2, without: 0, empties: false, parts: [] },
    { text: "year > 2030", keeps: 0, without: 2, empties: true, parts: [] },
  ]);
});

test("explain suggests the name of a field whose values it does not read", () => {
  const documents = [{ year: undefined, yeas: undefined, "\0": 1 }, { year: NaN }, { year: 2024 }];
  const [warning] = new Filter("yaer = 2024").explain({ documents }).warnings;
  assert.deepEqual(warning.fixes.map(({ filter }) => `${filter}`), ["year = 2024"]);
});

test("a trace says how each clause judged one document", () => {
  const filter = new Filter('status != "draft" and id < 9007199254740993');
  const { holds, parts } = filter.trace({ id: 9007199254740993n, unread: NaN });
  assert.equal(holds, false);
  assert.deepEqual(parts, [
    { clause: 'status != "draft"', holds: true, field: "status", stored: null, parts: [] },
    { clause: "id < 9007199254740993", holds: false, field: "id", stored: "9007199254740993", parts: [] },
  ]);
  assert.throws(() => filter.trace({ id: NaN }), { name: "DocumentError", pointer: "/id" });
});

test("explain says which document is faulty", () => {
  for (const value of [NaN, "\0"]) {
    assert.throws(() => new Filter({ "a/b": 1 }).explain({ documents: [{}, { "a/b": value }] }), {
      name: "DocumentError",
      message: /document 1/,
      pointer: "/1/a~1b",
    });
  }
});

test("filters combine with or and not", () => {
  const either = new Filter("a = 1").or(new Filter("b exists").not());
  assert.deepEqual([{ a: 1, b: 1 }, {}, { b: 1 }].map((each) => either.matches(each)), [true, true, false]);
  assert.throws(() => either.or({}), TypeError);
});
