// Prints how long a keystroke takes to show, and to be answered, with 10,000 documents and with 8.

import { chunks, click, drop, settled, start } from "./browser.js";

const KEYSTROKES = 40;

/** Runs in the page. Notes the time from each key to the next frame, and to the frame after its answer. */
function watch() {
  const main = document.querySelector("main");
  const afterFrame = (list, began) => requestAnimationFrame(() => setTimeout(() => list.push(performance.now() - began)));
  const times = (globalThis.times = { shown: [], answered: [] });
  let pressed;
  addEventListener("keydown", (event) => afterFrame(times.shown, (pressed = event.timeStamp)), { capture: true });
  new MutationObserver(() => main.dataset.busy === "false" && afterFrame(times.answered, pressed)).observe(main, { attributeFilter: ["data-busy"] });
}

function summary(times) {
  const sorted = times.toSorted((a, b) => a - b).map(Math.round);
  return `median ${sorted[sorted.length >> 1]} ms, at most ${sorted.at(-1)} ms`;
}

const site = await start();
for (const [count, tab] of [[8, "Matches"], [10_000, "Matches"], [10_000, "Targets"], [10_000, "Compare"], [10_000, "Documents"]]) {
  const page = await site.open({ filter: 'type = "Playbook" and tags = "hr" and page > 1', second: 'tags = "hr"' });
  await drop(page, "chunks.jsonl", chunks(count));
  await click(page, tab, "tab");
  await page.getByRole("textbox", { name: "Filter", exact: true }).press("ControlOrMeta+End");
  await page.evaluate(watch);
  for (let at = 0; at < KEYSTROKES; at++) {
    await page.keyboard.press(at % 2 === 0 ? "5" : "Backspace");
    await settled(page);
  }
  const { shown, answered } = await page.evaluate(() => globalThis.times);
  console.log(`${count} documents, ${tab}: shown ${summary(shown)}; answered ${summary(answered)}`);
  await page.context().close();
}
await site.stop();
