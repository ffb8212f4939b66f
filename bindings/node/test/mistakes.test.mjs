// Mistakes are heard: as warnings, and given a schema as errors.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Filter, Tool } from "filterc";

const now = new Date("2026-03-18T12:30:00Z");
const schema = { version: 1, fields: { at: { type: "timestamp", format: "YYYY-MM-DDTHH:MM:SSZ" } } };

test("a relative date is repaired from the caller's clock", () => {
  const filter = new Filter({ at: { $gte: "now-30d" } });
  const [warning] = filter.warnings({ now });
  assert.deepEqual([warning.code, String(warning.fixes[0].filter)], ["relative_date", 'at >= "2026-02-16"']);
  assert.throws(() => filter.warnings({ now: new Date(NaN) }), TypeError);
});

test("with a schema it is an error, as in a tool", () => {
  const source = { at: { $gte: "now-30d" } };
  const expected = { code: "invalid_operand", message: /\nhelp: .*\nrepair, .*"2026-02-16T12:30:00Z"/ };
  assert.throws(() => new Filter(source).check({ schema, now }), expected);
  assert.throws(() => new Tool(schema).read(source, { now }), expected);
  assert.equal(new Filter({ at: { $gte: "2026-03" } }).check({ schema }), undefined);
});
