// The JavaScript package beside sift and mingo: javascript.mjs FOLDER_OF_BINARIES DOCUMENTS FOLDER_OF_PEERS

import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { resolve } from "node:path";

import { Filter, Index, Postgres, Scope, Sqlite, inferSchema, translate } from "../../bindings/node/dist/index.mjs";

const [binaries, count, peers] = process.argv.slice(2);
const requirePeer = createRequire(resolve(peers, "package.json"));
const sift = requirePeer("sift");
const { Query } = requirePeer("mingo");

const FRESH = {
  okf_status: { $ne: "draft" },
  $or: [{ okf_stale_after: { $exists: false } }, { okf_stale_after: { $gt: "2026-10-23T00:00:00Z" } }],
};
const CASES = {
  equality: { team: "team-7" },
  "`$in` on tags": { tags: { $in: ["tag-7", "tag-21"] } },
  "number range": { amount: { $gt: 980_000 } },
  "date range": { date: { $gte: "2024-03-01T00:00:00Z", $lt: "2024-04-01T00:00:00Z" } },
  "OKF freshness": FRESH,
  "`$in` of 100": { source: { $in: Array.from({ length: 100 }, (_, at) => `docs/${2 * at}.pdf`) } },
};

/**
 * Each one's least CPU time in microseconds. They run in turns.
 *
 * @type {(contenders: (() => unknown)[]) => number[]}
 */
function best(contenders) {
  const times = contenders.map(() => Infinity);
  for (let round = 0; round < 7; round++) {
    contenders.forEach((work, at) => {
      const start = process.cpuUsage();
      work();
      const { user, system } = process.cpuUsage(start);
      times[at] = Math.min(times[at], user + system);
    });
  }
  return times;
}

/** @param {object[]} documents */
function selecting(documents) {
  const index = new Index(documents);
  console.log("| Filter | `select`, ns | sift takes | mingo takes | `matches` takes | `Index` takes |\n|---|--:|--:|--:|--:|--:|");
  for (const [name, source] of Object.entries(CASES)) {
    const filter = new Filter(source);
    const sifter = sift(source);
    const query = new Query(source);
    const contenders = [
      () => filter.select(documents),
      () => documents.filter(sifter),
      () => documents.filter((each) => query.test(each)),
      () => documents.filter((each) => filter.matches(each)),
      () => index.select(filter).map((id) => documents[id]),
    ];
    const [ours, ...others] = contenders.map((work) => work());
    const isSame = others.every((found) => found.length === ours.length && found.every((each, at) => each === ours[at]));
    if (!isSame) throw new Error(`${name}: the answers differ`);
    const [time, ...times] = best(contenders);
    const ratios = times.map((other) => (other / time).toFixed(2));
    console.log(`| ${name} | ${Math.round((1000 * time) / documents.length)} | ${ratios.join(" | ")} |`);
  }
}

/** @param {object[]} documents */
function singleCalls(documents) {
  const [one] = documents;
  const some = documents.slice(0, 1000);
  const longList = { source: { $in: Array.from({ length: 10_000 }, (_, at) => `docs/${2 * at}.pdf`) } };
  const fresh = new Filter(FRESH);
  const team = new Filter(CASES.equality);
  const postgres = new Postgres();
  const sqlite = new Sqlite();
  const scope = new Scope({ team: one.team });
  const calls = {
    "`new Filter(object)`": [() => new Filter(FRESH), FRESH],
    "the same, of 10,000 values": [() => new Filter(longList), longList],
    "`compile`": [() => postgres.compile(fresh), FRESH],
    "`translate`": [() => translate(FRESH, "mongodb"), FRESH],
    "`warnings`": [() => fresh.warnings(), FRESH],
    "`compare`": [() => fresh.compare(team), FRESH],
    "`Scope` and `restrict`": [() => new Scope({ team: "a" }).restrict(fresh), FRESH],
    "`encode`": [() => sqlite.encode(one), one],
    "`stamp`": [() => scope.stamp(one), one],
    "`Index` of 1,000 documents": [() => new Index(some), some],
    "`inferSchema` of those": [() => inferSchema(some), some],
    "`explain` on those": [() => fresh.explain({ documents: some }), some],
  };
  console.log("\n| Call | µs | Over `JSON.stringify` of its input |\n|---|--:|--:|");
  for (const [name, [work, given]] of Object.entries(calls)) {
    const length = Math.max(5, Math.round(500_000 / JSON.stringify(given).length));
    const [ours, plain] = best([() => Array.from({ length }, work), () => Array.from({ length }, () => JSON.stringify(given))]);
    console.log(`| ${name} | ${(ours / length).toFixed(1)} | ${(ours / plain).toFixed(1)} |`);
  }
}

const lines = execFileSync(`${binaries}/filterc-bench`, ["export", count], { encoding: "utf8", maxBuffer: 2 ** 29 });
const documents = lines.trim().split("\n").map((line) => JSON.parse(line));
selecting(documents);
singleCalls(documents);
