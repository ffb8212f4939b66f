// Finds a Rust toolchain that builds WebAssembly, and fetches one if there is none.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const TARGET = "wasm32-unknown-unknown";

// conda-forge has no build of this target for Rust 1.95.
const CONDA_VERSION = "1.96";
const CONDA_PREFIX = fileURLToPath(new URL(`../../target/tools/rust-wasm-${CONDA_VERSION}`, import.meta.url));

/** @type {(env: NodeJS.ProcessEnv) => boolean} */
function hasTarget(env) {
  const rustc = spawnSync("rustc", ["--print", "target-libdir", "--target", TARGET], { env, encoding: "utf8" });
  return rustc.status === 0 && existsSync(rustc.stdout.trim());
}

/** @type {(program: string, ...args: string[]) => boolean} */
function succeeds(program, ...args) {
  return spawnSync(program, args, { stdio: ["ignore", 2, 2] }).status === 0;
}

/**
 * The environment in which `cargo` builds for the target.
 *
 * @returns {NodeJS.ProcessEnv}
 */
export function toolchain() {
  const own = process.env;
  const conda = { ...own, PATH: `${join(CONDA_PREFIX, "bin")}${delimiter}${own.PATH}` };
  if (hasTarget(own)) return own;
  if (hasTarget(conda)) return conda;
  if (succeeds("rustup", "target", "add", TARGET) && hasTarget(own)) return own;

  console.error(`rustup could not add ${TARGET}. Trying conda-forge.`);
  const packages = [`rust=${CONDA_VERSION}`, `rust-std-${TARGET}=${CONDA_VERSION}`];
  const create = ["create", "--quiet", "--yes", "--prefix", CONDA_PREFIX, "--override-channels", "--channel", "conda-forge"];
  for (const installer of ["micromamba", "mamba", "conda"]) {
    if (succeeds(installer, ...create, ...packages) && hasTarget(conda)) return conda;
  }
  throw new Error(`The package needs Rust's target ${TARGET}. Install rustup or micromamba, and run this again.`);
}
