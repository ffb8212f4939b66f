// What a visitor does, in Chromium.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";

import axe from "axe-core";
import { targets } from "filterc";

import { DESKTOP, PHONE, chunks, click, drop, settled, start, write } from "./browser.js";

const site = await start();
after(site.stop);

async function open(t, link, device) {
  const page = await site.open(link, device);
  t.after(async () => {
    await page.context().close();
    assert.deepEqual(page.complaints, []);
  });
  return page;
}

const texts = async (page, selector) => (await page.locator(selector).allInnerTexts()).map((text) => text.replaceAll(/\s+/g, " ").trim());
const status = async (page) => (await texts(page, ".filter-box footer p"))[0];
const typed = async (page) => (await page.locator(".column .cm-line").allTextContents()).join("\n");
const underlined = async (page, severity) => (await page.locator(`.cm-lintRange-${severity}`).allTextContents()).join("");
const titles = (page, list = "Matching") => texts(page, `section[aria-label="${list}"] .title`);

test("one click leads from a filter that finds nothing to its repair", async (t) => {
  for (const device of [DESKTOP, PHONE]) {
    const page = await open(t, {}, device);
    assert.equal(await status(page), "0 of 8 documents match · 1 warning");
    assert.equal(await underlined(page, "warning"), '"type": "playbook"');
    assert.deepEqual(await texts(page, ".clauses tbody tr"), ["all of 0", 'type = "playbook" empties the result 0 3', 'tags = "hr" 3 0']);
    const { y, height } = await page.locator(".repair").boundingBox();
    assert.ok(y + height < device.viewport.height, "the repair is in sight without scrolling");
    await click(page, /Repair/);
    assert.equal(await typed(page), '{"type": "Playbook", "tags": "hr"}');
    assert.equal(await status(page), "2 of 8 documents match");
    assert.deepEqual(await titles(page), ["Asking for leave", "Working from home"]);
  }
});

test("the keyboard alone repairs, undoes and changes tabs", async (t) => {
  const page = await open(t);
  async function press(key) {
    await page.keyboard.press(key);
    await settled(page);
  }
  async function tabTo(selector) {
    for (let presses = 0; presses < 30; presses++) {
      await page.keyboard.press("Tab");
      if (await page.evaluate((wanted) => document.activeElement.matches(wanted), selector)) return;
    }
    assert.fail(`Tab does not reach ${selector}`);
  }
  await tabTo(".repair");
  await press("Enter");
  assert.match(await status(page), /^2 of 8/);
  await press("ControlOrMeta+z");
  assert.match(await status(page), /^0 of 8/);
  await press("ControlOrMeta+.");
  assert.match(await status(page), /^2 of 8/);
  await tabTo("[role=tab]");
  await press("ArrowRight");
  assert.deepEqual(await texts(page, "[role=tab]:focus[aria-selected=true]"), ["Targets"]);
});

test("each keystroke is answered, and fields are completed", async (t) => {
  const page = await open(t, { filter: "" });
  await page.getByRole("textbox").focus();
  await page.keyboard.type("amo");
  assert.equal(await page.getByRole("listbox").innerText(), "amount");
  await page.keyboard.type("unt > 9");
  const counts = [];
  for (const key of "999") {
    await page.keyboard.type(key);
    await settled(page);
    counts.push((await status(page)).split(" ")[0]);
  }
  assert.deepEqual(counts, ["2", "1", "0"]);
});

test("errors are underlined in place, and a repair keeps the form", async (t) => {
  const page = await open(t, { filter: 'title != "😀 ä"\r\nand metadata.type = "Policy"' });
  assert.equal(await underlined(page, "error"), "metadata.type");
  assert.deepEqual(await titles(page), []);
  await click(page, /Repair/);
  assert.equal(await typed(page), 'title != "😀 ä" and type = "Policy"');
  await write(page, "Filter", "{'type': 'Policy',}");
  await click(page, /Repair/);
  assert.equal(await typed(page), '{"type": "Policy"}');
});

test("a filter is rewritten in either form, and explained in either language", async (t) => {
  const page = await open(t, { filter: "id = 9007199254740993" });
  await click(page, "JSON");
  assert.equal(await typed(page), '{"id": 9007199254740993}');
  await click(page, "Text");
  assert.equal(await typed(page), "id = 9007199254740993");
  assert.match(await page.innerText(".meaning[lang=en]"), /^Selects documents/);
  await click(page, "Deutsch");
  assert.match(await page.innerText(".meaning[lang=de]"), /^Findet Dokumente/);
});

test("every dialect is translated, or says why not", async (t) => {
  const page = await open(t);
  const expected = {
    LangChain: 'not (type in ["Invoice", "Metric"])',
    "LangChain.js": 'not (type in ["Invoice"])',
    LlamaIndex: 'type = "Playbook"',
    Haystack: 'type = "Playbook" and status != "draft"',
    Qdrant: 'tags = "hr"',
    MongoDB: 'tags contains ["hr", "finance"]',
  };
  for (const [label, translation] of Object.entries(expected)) {
    await write(page, "Filter", "{");
    await page.getByLabel("Dialect").selectOption({ label });
    await click(page, `Insert a ${label} filter`);
    assert.equal(await page.innerText(".translation > code"), translation);
  }
  await write(page, "Filter", '{"tags": {"$size": 2}}');
  assert.match(await underlined(page, "error"), /\$size/);
  assert.equal(await page.getAttribute(".problem", "data-code"), "untranslatable");
});

test("every example shows what its lesson says", async (t) => {
  // How many match, and how many after the first repair.
  const expected = {
    "It finds nothing": [0, 2],
    "$ne on a missing field": [7],
    "9 and 10": [0, 3],
    "The last day of a range": [4, 6],
    "A range on a list": [3],
    "Null or missing": [null, 1],
    "$contains is no search": [0, 1],
    "Large integers": [1],
    "What a model wrote": [null, 2],
    "Another dialect": [2],
    "A target refuses": [1],
    "Is my new rule wider?": [3],
  };
  const page = await open(t);
  const count = async () => JSON.parse(/^(\d+) of/.exec(await status(page))?.[1] ?? "null");
  const found = {};
  for (const title of await texts(page, ".gallery button")) {
    await click(page, title);
    found[title] = [await count()];
    if ((await page.locator(".repair").count()) > 0) {
      await click(page, /Repair/);
      found[title].push(await count());
    }
  }
  assert.deepEqual(found, expected);
});

test("a document says why it matches", async (t) => {
  const page = await open(t, { filter: 'status != "draft" and not tags = "hr"' });
  await page.getByText("Price list").click();
  await page.waitForSelector(".trace");
  assert.deepEqual(await texts(page, ".trace div"), ["all of", 'status != "draft" the field is missing', "not", 'tags = "hr" it holds ["sales"]']);
  const verdicts = await page.locator(".trace svg").evaluateAll((icons) => icons.map((icon) => icon.ariaLabel));
  assert.deepEqual(verdicts, ["holds", "holds", "holds", "does not hold"]);
});

test("each target shows its query, or why it refuses", async (t) => {
  const page = await open(t, { example: "refusal" });
  assert.deepEqual(await texts(page, ".targets button"), targets().map(({ name }) => name));
  assert.match(await page.innerText("#panel .problem"), /Chroma cannot order strings/);
  const queries = {};
  for (const button of await page.locator(".targets button:has(.icon-yes)").all()) {
    await button.click();
    await settled(page);
    queries[await button.innerText()] = (await texts(page, ".query"))[0];
  }
  assert.equal(Object.keys(queries).length, targets().length - 1);
  assert.match(queries.sqlite, /json_extract.*Parameters "Playbook" "2025"$/);
  assert.match(queries.lancedb, /`date` >= '2025'/);
  assert.match(queries["opensearch-native"], /"term": {"type": "Playbook"}/);
});

test("a second filter is compared, with the documents that tell the two apart", async (t) => {
  const page = await open(t, { example: "rule" });
  assert.equal(await page.innerText(".relation h3"), "The first is wider");
  assert.deepEqual(await texts(page, ".proof dd"), ['{"team": "hr"}', '{"level": 2, "team": "hr"}', "No such document can exist."]);
  assert.deepEqual(await titles(page, "Documents that only the first matches"), ["Salary bands", "Budget draft"]);
  await write(page, "Filter", 'team = "finance"');
  assert.equal(await page.innerText(".relation h3"), "Overlapping");
  assert.deepEqual(await titles(page, "Documents that only the second matches"), ["Holiday calendar"]);
  await click(page, /Assume/, "checkbox");
  assert.equal(await page.innerText(".relation h3"), "Disjoint");
});

test("pasted documents are used, a fault names its line, and no example loses them", async (t) => {
  const page = await open(t, { filter: "id = 9007199254740993", tab: "documents" });
  await write(page, "Documents", '{"id": 9007199254740992}\n\n{"id": NaN}');
  assert.match(await page.getByRole("alert").innerText(), /^Line 3 of the documents: JSON has no NaN/);
  await write(page, "Documents", '{"id": 1}\n{"id": "\\u0000"}');
  assert.match(await page.getByRole("alert").innerText(), /^Line 2 of the documents: .*U\+0000/);
  await write(page, "Documents", '{"id": 9007199254740992, "text": "\\u0000"}\n{"id": 9007199254740993}');
  await click(page, "Matches", "tab");
  assert.deepEqual(await titles(page), ["9007199254740993"]);
  await click(page, "9 and 10");
  assert.match(await status(page), /^0 of 5/);
  await page.goBack();
  await page.getByRole("combobox", { name: "Documents" }).selectOption("Yours");
  await settled(page);
  assert.deepEqual(await titles(page), ["9007199254740993"]);
});

test("files are read as people save them, or the page says why not", async (t) => {
  const page = await open(t, { filter: 'city = "Köln"' });
  const documents = [{ title: "Zürich", city: "Zürich" }, { title: "Köln", city: "Köln" }];
  const lines = documents.map((each) => JSON.stringify(each)).join("\r\n");
  const files = {
    "bom.jsonl": `\ufeff${lines}\r\n\r\n`,
    "array.json": JSON.stringify(documents, null, 2),
    "utf-16le.jsonl": Buffer.from(`\ufeff${lines}`, "utf16le"),
    "utf-16be.jsonl": Buffer.from(`\ufeff${lines}`, "utf16le").swap16(),
  };
  for (const [name, content] of Object.entries(files)) {
    await drop(page, name, content);
    assert.deepEqual([await titles(page), await titles(page, "Not matching")], [["Köln"], ["Zürich"]], name);
  }
  for (const [name, content] of Object.entries({ "latin-1.jsonl": Buffer.from(lines, "latin1"), "packed.gz": gzipSync(lines) })) {
    await drop(page, name, content);
    assert.match(await page.getByRole("alert").innerText(), /was not opened: it is not UTF-8/);
  }
  assert.equal(await typed(page), 'city = "Köln"');
});

test("a framework's export is opened with the button, and its key is pointed out", async (t) => {
  const page = await open(t, { filter: "year > 2020", tab: "documents" });
  const buffer = Buffer.from('{"page_content": "…", "metadata": {"year": 2024}}\n{"page_content": "…"}');
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), click(page, "Open a file")]);
  await chooser.setFiles({ name: "export.jsonl", mimeType: "text/plain", buffer });
  await click(page, "Filter on that key");
  assert.match(await status(page), /^1 of 2 documents/);
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("10,000 documents are all counted, and listed a few at a time", async (t) => {
  const page = await open(t, { filter: 'type = "Playbook" and tags = "hr"' });
  await drop(page, "chunks.jsonl", chunks(10_000));
  assert.deepEqual(await texts(page, ".clauses tbody tr"), ["all of 1,000", 'type = "Playbook" 2,500 4,000', 'tags = "hr" 4,000 2,500']);
  assert.equal((await titles(page)).length, 10);
  await click(page, "Show more (990 left)");
  assert.equal((await titles(page)).length, 60);
});

test("a link restores the filters and the view, and holds no document", async (t) => {
  const filter = 'note = "a&b=c #1 100% + 😀"\n  or id = 9007199254740993';
  const page = await open(t, { tab: "compare" });
  await write(page, "Filter", filter);
  await write(page, "Second filter", "id exists");
  await click(page, "Deutsch");
  await drop(page, "secret.jsonl", '{"title": "secret"}');
  await click(page, "Copy link");
  const link = await page.evaluate(() => navigator.clipboard.readText());
  assert.doesNotMatch(link, /secret/);
  assert.equal(link.split("#")[0], site.address);
  await page.waitForURL(link);

  const restored = await open(t, new URLSearchParams(new URL(link).hash.slice(1)));
  assert.equal(await typed(restored), filter);
  assert.equal(await restored.getByRole("textbox", { name: "Second filter" }).innerText(), "id exists");
  assert.match(await restored.innerText(".meaning"), /^Findet/);
});

test("a damaged link opens what it can, and one of another version says so", async (t) => {
  const damaged = await open(t, { filter: "amount > 100", dialect: "constructor", tab: "none", target: "none", example: "none" });
  assert.match(await status(damaged), /^1 of 8/);
  const newer = await open(t, { v: "2", filter: "amount > 100" });
  assert.match(await newer.getByRole("alert").innerText(), /another version/);
});

test("users' text stays text, and nothing is requested or stored once the page has loaded", async (t) => {
  const markup = "<img src=x><b id=made>bold</b>";
  const page = await open(t, { filter: `\`${markup}\` = "${markup}"`, second: markup, target: markup });
  const loaded = [...page.addresses];
  assert.deepEqual(loaded.filter((address) => !address.startsWith(site.address) && !address.startsWith("blob:")), []);
  await drop(page, "<b id=made>.json", JSON.stringify({ title: markup, [markup]: markup }));
  assert.deepEqual(await titles(page), [markup]);
  await page.locator(".document summary").click();
  for (const tab of ["Matches", "Targets", "Compare", "Documents"]) {
    await click(page, tab, "tab");
    assert.ok((await page.locator("#panel").getByText(markup).count()) > 0, tab);
    assert.equal(await page.locator("#made, img[src=x]").count(), 0, tab);
  }
  await page.waitForURL(/tab=documents/);
  assert.deepEqual(page.addresses, loaded);
  assert.deepEqual(await page.context().storageState({ indexedDB: true }), { cookies: [], origins: [] });
});

test("the policy keeps the page and its worker from any other origin", async (t) => {
  const other = await site.otherOrigin();
  t.after(other.stop);
  const page = await open(t);
  const reach = (address) => fetch(address, { mode: "no-cors" }).then(() => "reached", () => "refused");
  assert.equal(await page.evaluate(reach, other.address), "refused");
  assert.equal(await page.workers()[0].evaluate(reach, other.address), "refused");
  assert.equal(other.requests(), 0);
  assert.match(page.complaints.splice(0).join(), /Content Security Policy/);
  // Without the policy, the same request arrives.
  await page.goto(other.address);
  assert.equal(await page.evaluate(reach, other.address), "reached");
});

test("every tab fits the screen and passes axe's checks, in light and dark", async (t) => {
  for (const device of [{ ...DESKTOP, colorScheme: "dark" }, DESKTOP, { ...PHONE, viewport: { width: 320, height: 640 } }]) {
    const page = await open(t, { second: '{"a": null}' }, device);
    await page.evaluate(axe.source);
    for (const tab of ["Matches", "Targets", "Compare", "Documents"]) {
      await click(page, tab, "tab");
      const { violations } = await page.evaluate(() => globalThis.axe.run({ preload: false }));
      assert.deepEqual(violations.map(({ id, nodes }) => `${tab}: ${id} at ${nodes[0].target}`), []);
      const rightmost = await page.evaluate(() => Math.max(...[...document.querySelectorAll(".top *, main *")].map((each) => each.getBoundingClientRect().right)));
      assert.ok(rightmost <= device.viewport.width, `${tab} reaches ${rightmost}`);
    }
  }
});

test("a page whose module is missing says so", async (t) => {
  const page = await open(t);
  await page.context().route("**/*.wasm", (route) => route.fulfill({ status: 404 }));
  await page.reload();
  assert.match(await page.getByRole("alert").innerText(), /cannot load .*wasm: the server answered 404/);
  page.complaints.length = 0;
});

test("the theme follows the system, and its button turns it", async (t) => {
  const page = await open(t, {}, { ...DESKTOP, colorScheme: "dark" });
  const isDark = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) < 128);
  assert.equal(await isDark(), true);
  await click(page, "Dark theme");
  assert.equal(await isDark(), false);
});
