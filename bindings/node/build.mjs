// Builds the package into dist. FILTERC_PROFILE names a cargo profile; the default is release.

import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** @type {(program: string, ...args: string[]) => string} */
const run = (program, ...args) =>
  execFileSync(program, args, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

process.chdir(fileURLToPath(new URL(".", import.meta.url)));
const profile = process.env.FILTERC_PROFILE ?? "release";
const messages = run("cargo", "build", "--locked", "--profile", profile, "--message-format=json-render-diagnostics");
const artifacts = messages.trim().split("\n").map((line) => JSON.parse(line));
const library = artifacts.findLast((artifact) => artifact.target?.kind.includes("cdylib"));

rmSync("dist", { recursive: true, force: true });
// The compiler reports on standard output, which `npm pack` keeps for the tarball's name.
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: ["ignore", 2, 2] });
copyFileSync(library.filenames[0], `dist/filterc.${process.platform}-${process.arch}.node`);
copyFileSync("../../LICENSE", "LICENSE");
