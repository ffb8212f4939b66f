// Each example on the pages about JavaScript's frameworks prints what the comments after its `console.log` calls show.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

for (const page of ["javascript.md", "javascript-libraries.md"]) {
  test(page, () => {
    const examples = Array.from(readFileSync(page, "utf8").matchAll(/^```js\n(.*?)\n```/gms), (match) => match[1]);
    assert.ok(examples.length > 0);
    for (const input of examples) {
      const shown = Array.from(input.matchAll(/^console\.log\(.*\); \/\/ (.*)\n?/gm), (match) => `${match[1]}\n`);
      assert.equal(execFileSync(process.execPath, ["--input-type=module"], { input, encoding: "utf8" }), shown.join(""));
    }
  });
}
