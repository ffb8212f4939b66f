// Many documents at once: `select` and `Index`.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Filter, Index } from "filterc";

const VALUES = [null, true, false, 0, -0, 1, 2.5, 2 ** 60, 2n ** 60n + 1n, "", "1", "a", "ä", "\ufffd", "a".repeat(70), { a: 1 }, [1]];
const FILTERS = [
  "true",
  "a = 1",
  "a != true",
  'a in ["a", "ä", "\ufffd", 2.5, 0] or not b exists',
  "a > 0 and a < 2",
  "a > 1152921504606846976",
  'b >= "1" and c != 0',
  [..."abcdefghijkl"].map((name) => `${name} = 1`).join(" or "),
];

let seed = 1;
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const scalar = () => VALUES[below(VALUES.length)];
const value = () => [undefined, [scalar(), scalar()], scalar(), scalar()][below(4)];
const documents = Array.from({ length: 1500 }, () => ({ a: value(), b: value(), c: value(), k: value() }));

for (const text of FILTERS) {
  test(`every way selects the same documents: ${text}`, () => {
    const filter = new Filter(text);
    // The index reads documents as JSON, and so takes another path.
    const ids = new Index(documents).select(filter);
    assert.ok(ids.length > 0);
    const positions = (selected) => selected.map((each) => documents.indexOf(each));
    assert.deepEqual(positions(filter.select(documents.values())), ids);
    assert.deepEqual(positions(documents.filter((each) => filter.matches(each))), ids);
  });
}

test("a faulty document is named by its position", () => {
  const filter = new Filter("a = 1 or b = 2");
  const before = Array(600).fill({ a: 1 });
  for (const use of [(all) => filter.select(all), (all) => new Index(all)]) {
    for (const fault of ["x\0", "\ud800", NaN, undefined, new Date()]) {
      assert.throws(() => use([...before, { a: 1, b: [2, fault] }]), { name: "DocumentError", pointer: "/600/b/1" });
    }
    assert.throws(() => use([...before, null]), { name: "DocumentError", pointer: "/600" });
  }
  assert.equal(filter.select([{ a: 1, c: NaN }]).length, 1);
});

test("only a document's own fields count", () => {
  const hidden = Object.defineProperty({}, "a", { value: 1 });
  assert.deepEqual(new Filter("constructor exists or a exists").select([{}, hidden]), []);
});

test("a generator may test documents itself", () => {
  const even = new Filter({ n: { $in: [0, 2] } });
  function* numbered() {
    for (const n of [0, 1, 2, 3]) yield { n, isEven: even.matches({ n }) };
  }
  assert.deepEqual(new Filter("isEven = false").select(numbered()).map(({ n }) => n), [1, 3]);
});

test("an index changes", () => {
  const index = new Index([{ a: 1 }, { a: 1 }]);
  assert.deepEqual([-1, 0.5, NaN, 2 ** 32, 0, 0].map((id) => index.remove(id)), [false, false, false, false, true, false]);
  assert.equal(index.insert({ a: [1, 2] }), 2);
  assert.deepEqual([index.size, index.select(new Filter("a = 1"))], [2, [1, 2]]);
  assert.throws(() => index.select({ a: 1 }), TypeError);
});

test("dropped indexes are freed inside one synchronous loop", () => {
  const before = process.memoryUsage().rss;
  for (let at = 0; at < 3000; at++) assert.equal(new Index([{ at }]).size, 1);
  assert.ok(process.memoryUsage().rss - before < 200 << 20);
});
