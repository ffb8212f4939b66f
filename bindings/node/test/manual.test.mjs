// Each example in docs/libraries/node.md prints what the comments after its `console.log` calls show.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const page = readFileSync(new URL("../../../docs/libraries/node.md", import.meta.url), "utf8");
const examples = Array.from(page.matchAll(/^```js\n(.*?)\n```/gms), (match) => match[1]);

test("the quick start has ten lines", () => {
  assert.equal(examples[0].split("\n").length, 10);
});

for (const [number, code] of examples.entries()) {
  test(`example ${number + 1} prints what it shows`, () => {
    const shown = Array.from(code.matchAll(/^ *console\.log\(.*\); \/\/ (.*)$/gm), (match) => match[1]);
    const options = { input: code, cwd: new URL("..", import.meta.url), encoding: "utf8" };
    const printed = execFileSync(process.execPath, ["--input-type=module"], options);
    assert.deepEqual(printed.trimEnd().split("\n"), shown);
  });
}
