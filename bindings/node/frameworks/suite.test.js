// The conformance suite and generated filters, on each wrapped store.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";

import { STORES } from "./stores.js";

for (const key of Object.keys(STORES)) {
  test(`${key} passes the suite`, () => {
    const random = process.env.FILTERC_CHECKS ?? "300";
    const args = ["conformance", "--adapter", `node adapter.js ${key}`, "--random", random, "--seed", "1"];
    const { status, stdout, stderr } = spawnSync(process.env.FILTERC, args, { encoding: "utf8" });
    assert.equal(status, 0, stdout + stderr);
  });
}
