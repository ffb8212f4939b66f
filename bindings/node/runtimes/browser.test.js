// The package in Chromium, through Vite without any configuration.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";

import { chromium } from "playwright-core";
import { build, createServer, preview } from "vite";

import { answers } from "./program.js";

const executablePath = process.env.CHROMIUM ?? process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
const quiet = { logLevel: "warn" };

async function shownBy(server, t) {
  t.after(() => server.close());
  assert.ok(executablePath, "Install Chromium (apt-get install chromium), or set CHROMIUM to its path.");
  const browser = await chromium.launch({ executablePath });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.on("pageerror", (error) => t.diagnostic(String(error)));
  await page.goto(server.resolvedUrls.local[0]);
  return page.textContent("output");
}

test("Vite's development server", async (t) => {
  const server = await createServer(quiet);
  await server.listen();
  assert.equal(await shownBy(server, t), answers());
});

test("Vite's build, served from a subfolder", async (t) => {
  await build({ ...quiet, base: "./" });
  assert.equal(await shownBy(await preview({ ...quiet, base: "/some/folder/" }), t), answers());
});
