// What running in WebAssembly could break: the size, the memory and the stack.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { Filter, Postgres, Scope, Target, Tool, targets } from "filterc";

// The tests look at each instance that the package starts.
const instances = [];
WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(module) {
    super(module);
    instances.push(this);
  }
};
const moduleBytes = () => instances.at(-1).exports.memory.buffer.byteLength;
const range = (length) => Array.from({ length }, (_, at) => at);
const schema = { version: 1, fields: { tenant: { type: "string" }, page: { type: "integer" }, at: { type: "timestamp", format: "YYYY-MM-DD" } } };

/** Makes so many values that all others are dropped from the module. */
function churn() {
  for (const at of range(10_000)) assert.ok(new Filter({ other: at }));
}

test("the module is at most 600 KB gzipped", () => {
  const dist = dirname(createRequire(import.meta.url).resolve("filterc"));
  const bytes = gzipSync(readFileSync(join(dist, "filterc.wasm"))).length;
  assert.ok(bytes <= 600_000, `${bytes} bytes`);
});

test("a million filters in one synchronous loop leave memory flat", () => {
  const program = `
    const { Filter, Postgres, Scope } = require("filterc");
    for (let round = 0; round < 10; round++) {
      for (let at = 0; at < 100_000; at++) {
        const filter = new Filter({ page: at });
        if (at % 50 === 0) new Postgres().compile(new Scope({ tenant: at }).restrict(filter));
      }
      gc();
      const { heapUsed, external } = process.memoryUsage();
      console.log(heapUsed + external);
    }`;
  const printed = execFileSync(process.execPath, ["--expose-gc", "--eval", program], { cwd: new URL(".", import.meta.url), encoding: "utf8" });
  const used = printed.trim().split("\n").map(Number);
  assert.equal(used.length, 10);
  // `external` holds the module's memory, whose stack alone has 8 MiB.
  assert.ok(used[0] > 8 << 20, printed);
  assert.ok(Math.max(...used) - used[0] < 2 << 20, printed);
});

test("large filters and refused ones leave memory flat too", () => {
  const sizes = range(40).map((round) => {
    assert.ok(new Filter({ id: { $in: range(20_000).map((at) => `${round}-${at}`) } }).matches({ id: `${round}-1` }));
    for (const at of range(50)) assert.throws(() => new Filter({ a: { $nin: [at] } }), { code: "unsupported_operator" });
    return moduleBytes();
  });
  assert.ok(sizes[39] - sizes[19] < 4 << 20, String(sizes));
});

function valuesOfEveryKind() {
  const scope = new Scope({ tenant: "acme" }, { schema }).narrow(new Filter("page > 1"));
  const tool = new Tool(schema);
  const target = new Postgres({ column: "meta" });
  const filters = [
    new Filter("{}"),
    new Filter("page > 9007199254740993 or `ü` = '😀'".replaceAll("'", '"')),
    Filter.fromJson(' \n{"page": 1.0}'),
    new Filter({ at: new Date(0) }, { schema }),
    new Filter("page = 1").and(new Filter("page exists")).not(),
    scope.restrict(new Filter("page < 5")),
    scope.filter,
    Scope.unrestricted().filter,
    tool.read({ page: 3 }),
  ];
  return () => ({
    filters: filters.map((filter) => [String(filter), target.compile(filter), filter.warnings()]),
    scope: [scope.stamp({ page: 2 }), scope.mayRead({ tenant: "acme", page: 2 }), scope.mayRead({ tenant: "globex", page: 2 })],
    tool: tool.jsonSchema(),
  });
}

test("a value that lay unused for long answers as before", () => {
  const answers = valuesOfEveryKind();
  const before = answers();
  churn();
  assert.deepEqual(answers(), before);
});

test("many filters in use side by side keep their own meaning", () => {
  const filters = range(10_000).map((page) => new Filter({ page }));
  for (const offset of [0, 1, 0]) {
    assert.ok(filters.every((filter, page) => filter.matches({ page: page + offset }) === (offset === 0)));
    churn();
  }
});

test("an argument cannot pass for a value in the module", () => {
  for (const table of [{ slot: 0 }, 7, [1], Symbol("a")]) {
    assert.throws(() => new Postgres().setup(new Filter("a = 1"), table), TypeError);
  }
});

const nest = (depth, wrap, innermost) => range(depth).reduce(wrap, innermost);
const LARGEST = {
  "deep JSON": nest(23, (inner, at) => ({ [at % 2 ? "$or" : "$and"]: [{ [`f${at}`]: at }, inner] }), { a: 1 }),
  "deep negation": nest(23, (inner) => ({ $not: inner }), { a: 1 }),
  "deep text": nest(23, (inner, at) => `f${at} = 1 ${at % 2 ? "or" : "and"} (${inner})`, "a = 1"),
  "many brackets": nest(63, (inner) => `(${inner})`, "a = 1"),
  "many conditions": range(2000).map((at) => `f${at} > ${at}`).join(" or "),
  "many ranges": { $or: range(1000).map((at) => ({ a: { $gt: 2 * at, $lt: 2 * at + 1 } })) },
  "many values": { a: { $in: range(100_000).map((at) => String(at).padStart(36, "0")) } },
};

for (const [name, source] of Object.entries(LARGEST)) {
  test(`the stack holds a filter at the limits: ${name}`, () => {
    const filter = new Filter(source);
    const started = instances.length;
    const document = { a: 1, deep: nest(126, (inner) => [inner], 1) };
    assert.equal(new Filter(String(filter)).matches(document), filter.matches(document));
    assert.equal(filter.explain({ documents: [document] }).counts.matches, Number(filter.matches(document)));
    assert.match(filter.compare(filter).relation, /^(equal|unknown)$/);
    for (const target of targets().filter(({ needs }) => needs.length === 0)) {
      try {
        assert.ok(new Target(target.name).compile(filter));
      } catch (error) {
        if (error.code !== "not_expressible") throw error;
      }
    }
    assert.equal(instances.length, started);
  });
}

test("nesting far past the limits is refused, in every form", () => {
  for (const opening of ["(", "not ", '{"$not":', "[", "a = 1 and (", "{'a': [", "a in ["]) {
    assert.throws(() => new Filter(opening.repeat(opening.length > 4 ? 5000 : 200_000)), { name: "FilterError" });
  }
});

test("after a call has run out of stack, every value still works", () => {
  const answers = valuesOfEveryKind();
  const before = answers();
  const started = instances.length;
  const descend = () => {
    try {
      descend();
    } catch (error) {
      // Rethrown, it makes the frame above try with a little more room.
      if (instances.length > started) return;
      assert.ok(new Filter(LARGEST["deep text"]), error);
    }
  };
  descend();
  assert.deepEqual(answers(), before);
  assert.ok(instances.length > started);
});
