/** What the page asks the worker, and what it answers. All of it is plain data. */

import type { Counts, Dialect, Relation, Trace } from "filterc";

/** A filter as it was typed. */
export interface Source {
  text: string;
  dialect: Dialect | "filterc";
}

export type Tab = "matches" | "targets" | "compare" | "documents";
export type Language = "en" | "de";
export type ListName = "matching" | "others" | "onlyFirst" | "onlySecond";

export interface Question {
  first: Source;
  second: Source;
  language: Language;
  /** Only what this tab shows is worked out. */
  tab: Tab;
  target: string;
  /** Whether a comparison covers only documents with the types of the given ones. */
  assumesSchema: boolean;
  documents: string;
  /** The key under which each document has its metadata, if any. */
  payloadKey: string | null;
  /** How many documents each list shows. */
  shown: Record<ListName, number>;
}

/** A question without its documents, if those are the same as before. */
export type Request = Omit<Question, "documents"> & { documents?: string };
export type Reply = { kind: "ready" } | { kind: "answer"; answer: Answer } | { kind: "failure"; message: string };

export interface Answer {
  first: Reading;
  /** Null unless the tab is `compare`. */
  second: Reading | null;
  documents: DocumentsSummary;
  /** A key under which the documents have fields of the filter that they otherwise lack. */
  likelyPayloadKey: string | null;
  /** All documents are `others` while there is no valid filter. */
  lists: Partial<Record<ListName, DocumentList>>;
  targets: Targets | null;
  comparison: Comparison | null;
}

export interface Problem {
  severity: "error" | "warning";
  code: string;
  message: string;
  help: string | null;
  span: readonly [number, number] | null;
  repairs: Repair[];
}

export interface Repair {
  label: string;
  /** The whole repaired filter, in the form that the user wrote. */
  text: string;
}

export type Form = "json" | "text";

/** What a source was read as. */
export interface Reading {
  source: Source;
  form: Form;
  problems: Problem[];
  /** Null unless it is a valid filter. */
  valid: {
    forms: Record<Form, string>;
    meaning: string;
    language: Language;
    counts: Counts | null;
    /** For another dialect, how it was read and where the two may differ. */
    translation: string | null;
  } | null;
}

export interface DocumentsSummary {
  count: number;
  fields: string[];
  /** The keys that hold objects, and so perhaps the metadata. */
  payloadKeys: string[];
  fault: Fault | null;
}

/** Why the documents cannot be used. */
export interface Fault {
  message: string;
  line: number;
  offset: number;
}

export interface DocumentList {
  count: number;
  rows: Row[];
}

export interface Row {
  index: number;
  line: number;
  title: string | null;
  json: string;
  /** One for each valid filter. */
  traces: Trace[];
}

export interface Targets {
  all: { name: string; runs: boolean }[];
  chosen: Compiled;
}

export interface Compiled {
  name: string;
  about: string;
  /** The options that were derived from the documents, as JSON. */
  assumed: string | null;
  outcome: Query | { kind: "refused"; problems: Problem[] };
}

export interface Query {
  kind: "sql" | "json";
  text: string;
  /** With line breaks, and cut short if it is huge. */
  shown: string;
  params: string[];
}

export interface Comparison {
  relation: Relation;
  /** Documents as JSON. Null proves that there is none, unless the relation is `unknown`. */
  onlyFirst: string | null;
  both: string | null;
  onlySecond: string | null;
  listFields: readonly string[];
}
