import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { Tool, inferSchema } from "filterc";

const schema = inferSchema([{ type: "memo", year: 2023 }, { type: "memo" }, { type: "invoice" }], { values: true });

for (const flavor of ["plain", "openai-strict", "anthropic", "gemini"]) {
  test(`the ${flavor} tool gives what the command gives`, () => {
    const options = { input: JSON.stringify(schema), encoding: "utf8" };
    const printed = (...more) => execFileSync(process.env.FILTERC, ["tool", "--schema", "-", "--flavor", flavor, ...more], options);
    const tool = new Tool(schema, flavor);
    assert.deepEqual(tool.jsonSchema(), JSON.parse(printed()));
    assert.equal(`${tool.prompt("de")}\n`, printed("--prompt", "--lang", "de"));
    assert.match(tool.prompt(), /"invoice", "memo"/);
  });
}

test("what does not fit is an error", () => {
  const tool = new Tool(schema);
  assert.equal(tool.read({ year: 2023 }).toString(), "year = 2023");
  assert.throws(() => tool.read('{"yaer": 2023}'), { name: "FilterError", code: "invalid_field" });
});
