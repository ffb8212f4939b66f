// The parts that read and write text, without a browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { runnerImport } from "vite";

const load = async (path) => (await runnerImport(fileURLToPath(new URL(`../src/${path}.ts`, import.meta.url)))).module;
const { readDocuments } = await load("engine/read-documents");
const { layOutJson, layOutSql, onOneLine } = await load("text/layout");
const { jsonText } = await load("text/json");

const read = (text) => readDocuments(text).map(({ line, document }) => `${line}: ${jsonText(document)}`);

test("documents are read from lines, arrays and objects in a row, each with its line", () => {
  const expected = ['1: {"a":[1,{}]}', '3: {"a":"}\\n"}'];
  for (const text of [
    '{"a": [1, {}]}\n\n{"a": "}\\n"}\n',
    '{"a": [1, {}]}\r\r\ufeff{"a": "}\\n"}',
    '[{"a": [1, {}]},\r\n\r\n{"a": "}\\n"},]',
    '[{"a": [1, {}]}]\n\n[{"a": "}\\n"}]',
    '{"a": [1,\n{}]},\n{"a": "}\\n"},',
    '{"a": [1, {}]}\n// a note\n{"a": 0, "a": "}\\n"}\n// the end',
  ]) {
    assert.deepEqual(read(text), expected, text);
  }
  for (const text of ["", " \n", "[]"]) assert.deepEqual(read(text), []);
});

test("integers stay exact, and no key is special", () => {
  const [{ document }] = readDocuments('{"n": [9007199254740993, -9223372036854775808, 9007199254740993.0, 1e2, 7], "__proto__": {"a": 1}}');
  assert.deepEqual(Object.keys(document), ["n", "__proto__"]);
  assert.deepEqual(document.n, [9007199254740993n, -9223372036854775808n, 9007199254740992, 100, 7]);
  assert.equal(jsonText([2 ** 60, 2n ** 60n]), "[1.152921504606847e+18,1152921504606846976]");
});

test("a fault names its line and its cause", () => {
  for (const [second, line, cause] of [
    ['{"a": NaN}', 2, /no NaN/],
    ['{"a": -Infinity}', 2, /no NaN or Infinity/],
    ['{"a": None}', 2, /Python/],
    ["{'a': 1}", 2, /straight double quotes/],
    ['{"a":\u00a01}', 2, /no-break space/],
    ['{"a": "C:\\docs"}', 2, /backslash/],
    ['{"a": "cut', 2, /closing quote/],
    ['{"a": 1\n{"a": 2}', 3, /closing bracket is missing \(the document begins on line 2\)/],
    ['{"a": 1}}', 2, /`}`/],
    ["```json", 2, /code fence/],
    ["title,type", 2, /`title` is not JSON/],
    ["[{},\n3]", 3, /must be a JSON object/],
    [`{"a": ${"[".repeat(100_000)}`, 2, /more than 127 deep/],
  ]) {
    assert.throws(
      () => readDocuments(`{}\n${second}`),
      ({ fault }) => {
        assert.match(fault.message, cause);
        assert.equal(fault.line, line, second);
        return true;
      },
    );
  }
});

test("laying out changes only the space between tokens", () => {
  const json = String.raw`{"a, {b":{"$in":["x\": [1,2]",1.0,9007199254740993]},"c\\":[]}`;
  const spaced = String.raw`{"a, {b": {"$in": ["x\": [1,2]", 1.0, 9007199254740993]}, "c\\": []}`;
  assert.equal(layOutJson(json, 80), spaced);
  assert.equal(layOutJson(json, 10).split("\n").length, 10);
  assert.equal(onOneLine(layOutJson(json, 10)), spaced);
  const sql = String.raw`("a AND (" BETWEEN '[' AND '\' AND b = 'it''s  OR )')`;
  assert.equal(layOutSql(sql, 20), `(\n  "a AND (" BETWEEN '[' AND '\\'\n  AND b = 'it''s  OR )'\n)`);
});
