// Builds the package into dist. With FILTERC_PROFILE=dev it builds sooner, but is large and slow.

import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, renameSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { TARGET, toolchain } from "./toolchain.mjs";

/** @returns {string} the module's path */
function buildModule() {
  const profile = process.env.FILTERC_PROFILE === "dev" ? "dev" : "wasm";
  const build = ["build", "--locked", "--target", TARGET, "--profile", profile, "--message-format=json-render-diagnostics"];
  const messages = execFileSync("cargo", build, { env: toolchain(), encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
  const artifacts = messages.trim().split("\n").map((line) => JSON.parse(line));
  return artifacts.findLast((artifact) => artifact.target?.kind.includes("cdylib")).filenames[0];
}

/** @type {(script: string, ...args: string[]) => void} */
function run(script, ...args) {
  // The tools report on standard output, which `npm pack` keeps for the tarball's name.
  execFileSync(process.execPath, [`node_modules/${script}`, ...args], { stdio: ["ignore", 2, 2] });
}

process.chdir(fileURLToPath(new URL(".", import.meta.url)));
const module = buildModule();
rmSync("dist", { recursive: true, force: true });
run("typescript/bin/tsc", "--project", "tsconfig.json");
run("typescript/bin/tsc", "--project", "tsconfig.web.json");
// These import a library, which must be the same copy as the program's. So Node gets each in both module systems.
for (const file of readdirSync("dist/web/libraries")) {
  const stem = `dist/libraries/${file.replace(/\.js$/, "")}`;
  renameSync(`dist/web/libraries/${file}`, `${stem}.mjs`);
  copyFileSync(`${stem}.d.ts`, `${stem}.d.mts`);
}
// The copies of a generic function then lie side by side, where gzip finds what they share.
run("binaryen/bin/wasm-opt", module, "--reorder-functions-by-name", "--strip-debug", "--output", "dist/filterc.wasm");
copyFileSync("../../LICENSE", "LICENSE");
