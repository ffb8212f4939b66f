// What holds for every wrapped store.

import assert from "node:assert/strict";
import { once } from "node:events";
import { after, describe, test } from "node:test";

import { Filter, FilterError, FilterWarning, Scope, ScopeError } from "filterc";

import { STORES, fill, idOf, open } from "./stores.js";

const schema = { version: 1, fields: { tenant: { type: "string" }, stars: { type: "number" }, day: { type: "timestamp", format: "YYYY-MM-DD" } } };
const acme = { always: { tenant: "acme" } };

for (const key of Object.keys(STORES)) {
  const harness = await open(key);
  const { stock, wrap } = harness;
  const texts = async (store, filter, limit) => (await harness.search(store, filter, limit)).map(({ text }) => Number(text)).toSorted((a, b) => a - b);

  describe(key, () => {
    after(() => harness.close());

    test("a missing or forged tenant never opens the store", () => {
      for (const always of [undefined, null, {}, "acme", { tenant: undefined }, { tenant: { $ne: "" } }, { tenant: ["a"] }, new Filter({})]) {
        assert.throws(() => wrap(stock, { always }), ScopeError);
      }
      for (const options of [undefined, null, { tenant: "acme" }, new Scope({ tenant: "acme" }), new Filter("a = 1")]) {
        assert.throws(() => wrap(stock, options), TypeError);
      }
    });

    test("a wrapper is of its store's class, and an unknown store or a subclass's own method is refused", () => {
      assert.ok(wrap(stock, acme) instanceof stock.constructor);
      for (const other of [{}, undefined, new Map()]) assert.throws(() => wrap(other), /cannot wrap/);
      const method = harness.framework === "mastra" ? "upsert" : "addVectors";
      assert.throws(() => wrap(Object.create(stock, { [method]: { value() {} } })), new RegExp(`its own ${method}`));
    });

    test("the nearest hits are found among many nearer ones of other tenants", async () => {
      await fill(harness, Array.from({ length: 400 }, (_, at) => ({ tenant: at < 390 ? "other" : "acme" })));
      assert.deepEqual(await texts(wrap(stock, acme), undefined, 10), [390, 391, 392, 393, 394, 395, 396, 397, 398, 399]);
    });

    test("a scope may have operators, and stacks with its schema", async () => {
      await fill(harness, [{ tenant: "acme", stars: 1 }, { tenant: "acme", stars: 5 }, { tenant: "other", stars: 5 }]);
      const store = wrap(wrap(stock, { always: new Scope({ tenant: "acme" }, { schema }) }), { always: new Filter("stars > 2") });
      assert.deepEqual(await texts(store), [1]);
      await assert.rejects(texts(store, { starz: 5 }), { code: "invalid_field" });
      for (const metadata of [{ stars: 1 }, { stars: 3, day: "yesterday" }]) {
        await assert.rejects(harness.add(store, [{ id: idOf(9), text: "9", metadata }]), ScopeError);
      }
    });

    test("mistakes are warnings with repairs, and errors with a schema", async () => {
      await fill(harness, [{ tenant: "acme", stars: 5, day: "2024-06-01" }]);
      const [[warning]] = await Promise.all([once(process, "warning"), texts(wrap(stock, acme), { stars: { $gt: "4.5" } })]);
      assert.ok(warning instanceof FilterWarning);
      assert.equal(String(warning.diagnostic.fixes[0].filter), "stars > 4.5");

      const strict = wrap(stock, { ...acme, onWarning: assert.fail });
      await assert.rejects(harness.deleteBy(wrap(strict), { day: { $gte: "last week" } }), FilterWarning);
      const typed = wrap(stock, { ...acme, schema });
      await assert.rejects(texts(typed, { stars: { $gt: "4.5" } }), { code: "invalid_operand" });
      assert.deepEqual(await texts(typed, { day: { $gte: new Date("2024-01-01") } }), [0]);
      await assert.rejects(texts(typed, { stars: { $gtt: 1 } }), FilterError);
    });

    test("a missing filter or value deletes nothing", async () => {
      await fill(harness, [{ tenant: "acme", source: "a" }]);
      for (const filter of [undefined, null, {}, "true", { $and: [{}] }, { source: undefined }, { source: { $ne: undefined } }, () => true]) {
        await assert.rejects(harness.deleteBy(wrap(stock, acme), filter), /empty filter|undefined|function/);
      }
      assert.deepEqual(await texts(stock), [0]);
    });

    test("keys and values stay text", async () => {
      const odd = "a' OR 1=1 -- ? $1 $& \\";
      await fill(harness, [{ tenant: odd, [odd]: odd }, { tenant: "other", [odd]: odd }]);
      assert.deepEqual(await texts(wrap(stock, { always: { tenant: odd } }), { [odd]: odd }), [0]);
    });

    test("an id that a driver would change is refused", async () => {
      for (const id of [`${idOf(0)}\0`, "\ud800", 7]) {
        await assert.rejects(harness.add(wrap(stock, acme), [{ id, text: "1", metadata: {} }]), /id 0 must be a string/);
      }
    });

    test("tenants whose numbers round alike stay apart", async () => {
      const tenants = [2n ** 53n, 2n ** 53n + 1n];
      await fill(harness, tenants.map((tenant) => ({ kind: "a", tenant: key === "memory" ? tenant : JSON.rawJSON(String(tenant)) })));
      const [even, odd] = tenants.map((tenant) => wrap(stock, { always: { tenant }, onWarning: assert.fail }));
      assert.deepEqual([await texts(even), await texts(odd)], [[0], [1]]);
      await harness.deleteBy(even, { kind: "a" });
      assert.deepEqual(await texts(odd), [1]);
    });

    test("changing a hit or a written object changes nothing in the store", async () => {
      await fill(harness, []);
      const metadata = { tenant: ["acme"] };
      await harness.add(wrap(stock, acme), [{ id: idOf(0), text: "0", metadata }]);
      metadata.tenant.push("other");
      (await harness.search(wrap(stock, acme)))[0].metadata.tenant.push("other");
      assert.deepEqual(await texts(wrap(stock, { always: { tenant: "other" } })), []);
    });

    test("of tenants that write one new id at once, one is refused", async (t) => {
      t.mock.method(console, "error", () => {});
      await fill(harness, []);
      const tenants = ["a", "b", "c", "d"];
      for (let at = 0; at < 20; at++) {
        const write = (tenant) => harness.add(wrap(stock, { always: { tenant } }), [{ id: idOf(at), text: String(at), metadata: {} }]);
        const outcomes = await Promise.allSettled(tenants.map(write));
        const winners = tenants.filter((_, each) => outcomes[each].status === "fulfilled");
        for (const { reason } of outcomes.filter(({ status }) => status === "rejected")) assert.ok(reason instanceof ScopeError, reason);
        assert.deepEqual((await harness.dump()).filter(({ id }) => id === idOf(at)).map(({ metadata }) => metadata.tenant), winners);
      }
    });
  });
}
