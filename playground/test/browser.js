// The built page in Chromium, served from a subfolder.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";
import { preview } from "vite";

const executablePath = process.env.CHROMIUM ?? process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);

export const DESKTOP = { viewport: { width: 1360, height: 800 } };
export const PHONE = { viewport: { width: 375, height: 740 }, isMobile: true, hasTouch: true, deviceScaleFactor: 2 };

export async function start() {
  assert.ok(executablePath, "Install Chromium (apt-get install chromium), or set CHROMIUM to its path.");
  const root = fileURLToPath(new URL("..", import.meta.url));
  const server = await preview({ root, base: "/some/folder/", logLevel: "warn", preview: { port: 0 } });
  const browser = await chromium.launch({ executablePath });
  const address = server.resolvedUrls.local[0];
  return {
    address,
    /** `link` holds the values after `#`. The page's `complaints` are its uncaught errors and those of the console. */
    async open(link = {}, device = DESKTOP) {
      const context = await browser.newContext({ ...device, permissions: ["clipboard-read", "clipboard-write"] });
      const page = Object.assign(await context.newPage(), { complaints: [], addresses: [] });
      context.on("request", (request) => page.addresses.push(request.url()));
      page.on("pageerror", (error) => page.complaints.push(String(error)));
      page.on("console", (message) => message.type() === "error" && page.complaints.push(message.text()));
      await page.goto(`${address}#${new URLSearchParams(link)}`);
      await settled(page);
      return page;
    },
    /** A second server on this machine, which counts its requests. */
    async otherOrigin() {
      let requests = 0;
      const other = createServer((_, response) => response.end(String(++requests))).listen(0, "127.0.0.1");
      await once(other, "listening");
      return { address: `http://127.0.0.1:${other.address().port}/`, requests: () => requests, stop: () => void other.close() };
    },
    stop: () => Promise.all([browser.close(), server.close()]),
  };
}

/** Waits until the page shows the answer to its present state. */
export async function settled(page) {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await page.waitForSelector("main[data-busy=false]");
}

export async function write(page, editor, text) {
  await page.getByRole("textbox", { name: editor, exact: true }).focus();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
  await settled(page);
}

export async function click(page, name, role = "button") {
  await page.getByRole(role, { name }).first().click();
  await settled(page);
}

/** Drops a file on the filter's editor, which must leave it to the page. */
export async function drop(page, name, content) {
  const dataTransfer = await page.evaluateHandle(
    ([fileName, base64]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.fromBase64(base64)], fileName));
      return transfer;
    },
    [name, Buffer.from(content).toString("base64")],
  );
  await page.getByRole("textbox", { name: "Filter", exact: true }).dispatchEvent("drop", { dataTransfer });
  await page.locator("option:checked, [role=alert]").filter({ hasText: name }).waitFor({ state: "attached" });
  await settled(page);
}

/** JSON Lines that look like the chunks of a search index, with 500 characters of text each. */
export function chunks(count) {
  const chunk = (at) => ({
    title: `Chunk ${at}`,
    type: ["Playbook", "Policy", "Invoice", "Metric"][at % 4],
    tags: [["hr"], ["hr", "finance"], ["it"], [], ["sales"]][at % 5],
    page: at % 100,
    date: new Date(Date.UTC(2024, 0, 1, at)).toISOString(),
    text: `Sentence ${at}. `.repeat(50).slice(0, 500),
  });
  return Array.from({ length: count }, (_, at) => JSON.stringify(chunk(at))).join("\n");
}
