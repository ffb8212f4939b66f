import assert from "node:assert/strict";
import { test } from "node:test";

import { Filter, OverBudgetError } from "filterc";

const schema = { version: 1, fields: { tenant: { type: "string" } } };
const columns = { version: 1, fields: { id: { type: "int64" } } };

test("an example, or null", () => {
  assert.deepEqual(new Filter("year > 2024").example(), { year: 2025 });
  assert.equal(new Filter("a = 1 and a != 1").example(), null);
  assert.deepEqual(new Filter({ id: { $gt: 2n ** 63n - 2n } }).example({ columns }), { id: 2n ** 63n - 1n });
});

test("a schema settles what hangs on a list", () => {
  const acme = new Filter({ tenant: "acme" });
  const notOther = new Filter({ tenant: { $ne: "other" } });
  assert.equal(acme.implies(notOther), false);
  assert.deepEqual(acme.compare(notOther), {
    relation: "overlapping",
    onlyFirst: { tenant: ["acme", "other"] },
    onlySecond: {},
    both: { tenant: "acme" },
    listFields: ["tenant"],
  });
  assert.equal(acme.implies(notOther, { schema }), true);
  assert.equal(acme.compare(notOther, { schema }).relation, "narrower");
});

test("wrong arguments are named", () => {
  assert.throws(() => new Filter({}).compare({ a: 1 }), /expected a Filter/);
  assert.throws(() => new Filter({}).example({ shema: schema }), /shema/);
});

test("past the budget there is no answer", () => {
  const holes = [...Array(11).keys()];
  const clauses = [];
  for (let pigeon = 0; pigeon <= holes.length; pigeon++) {
    clauses.push(`p${pigeon} in [${holes}]`);
    for (let other = 0; other < pigeon; other++) {
      clauses.push(...holes.map((hole) => `(p${pigeon} != ${hole} or p${other} != ${hole})`));
    }
  }
  assert.throws(() => new Filter(clauses.join(" and ")).example(), OverBudgetError);
});
