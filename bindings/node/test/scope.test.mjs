import assert from "node:assert/strict";
import { test } from "node:test";

import { Filter, Scope, ScopeError } from "filterc";

const acme = new Scope({ tenant: "acme" });
const schema = { version: 1, fields: { year: { type: "integer" } } };

test("what would leave a store open is an error", () => {
  const missing = [undefined, null, {}, { tenant: undefined }, { team: 1, tenant: undefined }];
  const operators = ['tenant = "acme"', { tenant: { $ne: "" } }, { tenant: ["acme"] }];
  for (const always of [...missing, ...operators, { tenant: NaN }, new Map(), new Filter("a = 1 or a != 1")]) {
    assert.throws(() => new Scope(always), ScopeError);
  }
  assert.throws(() => new Scope({ tenant: "acme" }, { shema: schema }), /no option `shema`/);
});

test("stamping copies, and leaves other values as they are", () => {
  const given = { at: new Date(0), tenant: undefined };
  assert.deepEqual(acme.stamp(given), { at: new Date(0), tenant: "acme" });
  assert.equal(given.tenant, undefined);
  assert.throws(() => acme.stamp({ tenant: "other" }), /`tenant` holds "other"/);
  assert.throws(() => Scope.unrestricted({ schema }).narrow(acme).stamp({ year: "2024" }), /`year`/);
});

test("reading and changing differ on a shared record", () => {
  const shared = { tenant: ["acme", "other"] };
  assert.deepEqual([acme.mayRead(shared), acme.mayChange(shared)], [true, false]);
  assert.throws(() => acme.checkOverwrite("7", shared), /the id `7`/);
});

test("narrowing and restricting", () => {
  assert.deepEqual(acme.narrow({ user: 2n ** 60n + 1n }).values, { tenant: "acme", user: 2n ** 60n + 1n });
  assert.equal(String(acme.restrict(new Filter("a = 1 or b = 2"))), 'tenant = "acme" and (a = 1 or b = 2)');
});
