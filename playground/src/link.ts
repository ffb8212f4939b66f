/** What a link restores. It stands after `#`, which browsers send to no server. Documents are never in it. */

import type { Question, Source, Tab } from "./engine/protocol";
import { DIALECT_SAMPLES, EXAMPLES, type Example } from "./examples";
import { withUnixLines } from "./text/wording";

export interface Linked extends Pick<Question, "first" | "second" | "language" | "tab" | "target" | "assumesSchema"> {
  example: Example;
}

const VERSION = "1";
const TABS: Tab[] = ["matches", "targets", "compare", "documents"];

export function opened(example: Example): Linked {
  return {
    example,
    first: { text: example.filter, dialect: example.dialect ?? "filterc" },
    second: { text: example.second, dialect: "filterc" },
    language: "en",
    tab: example.tab ?? "matches",
    target: example.target ?? "postgres",
    assumesSchema: false,
  };
}

export function writeLink({ example, first, second, language, tab, target, assumesSchema }: Linked): string {
  const values = { v: VERSION, filter: first.text, dialect: first.dialect, second: second.text, secondDialect: second.dialect };
  const view = { example: example.id, language, tab, target, schema: assumesSchema ? "yes" : "no" };
  return `#${new URLSearchParams({ ...values, ...view })}`;
}

/** Null for a link of another version. What a link leaves out comes from its example. */
export function readLink(hash: string): Linked | null {
  const values = new URLSearchParams(hash.slice(1));
  if ((values.get("v") ?? VERSION) !== VERSION) return null;
  const base = opened(EXAMPLES.find(({ id }) => id === values.get("example")) ?? EXAMPLES[0]);
  return {
    example: base.example,
    first: readSource(values.get("filter"), values.get("dialect")) ?? base.first,
    second: readSource(values.get("second"), values.get("secondDialect")) ?? base.second,
    language: values.get("language") === "de" ? "de" : "en",
    tab: TABS.find((tab) => tab === values.get("tab")) ?? base.tab,
    target: values.get("target") ?? base.target,
    assumesSchema: values.get("schema") === "yes",
  };
}

function readSource(text: string | null, dialect: string | null): Source | null {
  if (text === null) return null;
  const isKnown = dialect !== null && Object.hasOwn(DIALECT_SAMPLES, dialect);
  return { text: withUnixLines(text), dialect: isKnown ? (dialect as Source["dialect"]) : "filterc" };
}
