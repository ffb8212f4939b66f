// The package in workerd, the runtime of Cloudflare Workers, without its imitation of Node's modules.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { test } from "node:test";

import { build } from "esbuild";

import { answers } from "./program.js";

const WORKER = `
  import { answers } from "./program.js";

  export default {
    test() {
      console.log(typeof process, typeof Buffer, answers());
    },
  };`;

const CONFIGURATION = `
  using Workerd = import "/workerd/workerd.capnp";
  const config :Workerd.Config = (services = [(name = "main", worker = (
    compatibilityDate = "2025-01-01",
    modules = [(name = "worker.js", esModule = embed "worker.js"), (name = "filterc.wasm", wasm = embed "filterc.wasm")],
  ))]);`;

test("workerd, bundled as Wrangler bundles", async () => {
  await build({
    stdin: { contents: WORKER, resolveDir: "." },
    bundle: true,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    loader: { ".wasm": "copy" },
    assetNames: "[name]",
    outfile: "worker/worker.js",
  });
  writeFileSync("worker/config.capnp", CONFIGURATION);
  const printed = execFileSync("node_modules/.bin/workerd", ["test", "worker/config.capnp"], { encoding: "utf8", stdio: "pipe" });
  assert.equal(printed.trim(), `undefined undefined ${answers()}`);
});
