/** The documents, read once for all the filters that are typed afterwards. */

import { type DocumentError, type Filter, inferSchema } from "filterc";

import { jsonText } from "../text/json";
import { layOutJson } from "../text/layout";
import { cut } from "../text/wording";
import type { DocumentList, DocumentsSummary, Fault } from "./protocol";
import { DocumentsError, type Entry, isObject, type JsonObject, readDocuments } from "./read-documents";

export interface Schema {
  version: number;
  fields: Record<string, { type: string; list?: boolean }>;
}

const TITLE_KEYS = ["title", "name", "source", "id"];
const MAX_FIELDS = 200;
const MAX_PAYLOAD_KEYS = 8;
const SHOWN_CHARS = 5000;

export class Collection {
  readonly summary: DocumentsSummary;
  /** What filters see of each document. */
  readonly metadata: JsonObject[];
  private readonly entries: Entry[] = [];
  private inferred: Schema | undefined;

  constructor(
    readonly text: string,
    readonly payloadKey: string | null,
  ) {
    let fault: Fault | null = null;
    try {
      this.entries = readDocuments(text);
    } catch (error) {
      if (!(error instanceof DocumentsError)) throw error;
      fault = error.fault;
    }
    const documents = this.entries.map(({ document }) => document);
    const payloadKeys = keysOf(documents, isObject).slice(0, MAX_PAYLOAD_KEYS);
    const isNested = payloadKey !== null && payloadKeys.includes(payloadKey);
    this.metadata = isNested ? documents.map((document) => payload(document[payloadKey])) : documents;
    const fields = keysOf(this.metadata, () => true).slice(0, MAX_FIELDS);
    this.summary = { count: documents.length, fields, payloadKeys, fault };
  }

  get schema(): Schema {
    return (this.inferred ??= inferSchema(this.metadata) as Schema);
  }

  likelyPayloadKey(fields: readonly string[]): string | null {
    const { payloadKeys } = this.summary;
    if (payloadKeys.length === 0) return null;
    const lacking = fields.filter((field) => !this.metadata.some((document) => field in document));
    const holds = (value: unknown): boolean => isObject(value) && lacking.some((field) => field in value);
    return payloadKeys.find((key) => this.entries.some(({ document }) => holds(document[key]))) ?? null;
  }

  /** The first `shown` of these documents, each traced by the filters. */
  list(indexes: number[], shown: number, filters: Filter[]): DocumentList {
    const rows = indexes.slice(0, shown).map((index) => {
      const { document, line } = this.entries[index]!;
      const metadata = this.metadata[index]!;
      const json = layOutJson(cut(jsonText(document), SHOWN_CHARS), 64);
      return { index, line, title: title(metadata), json, traces: filters.map((filter) => filter.trace(metadata)) };
    });
    return { count: indexes.length, rows };
  }

  /** The place of a document that the package refused. Its pointer begins with the document's index. */
  faultOf(error: DocumentError): Fault {
    const index = Number(error.pointer.split("/")[1]);
    const { line, offset } = this.entries[index]!;
    return { message: error.message.replace(`document ${index}`, "this document"), line, offset };
  }
}

function keysOf(documents: JsonObject[], holds: (value: unknown) => boolean): string[] {
  const keys = new Set<string>();
  for (const document of documents) {
    for (const key in document) if (holds(document[key])) keys.add(key);
  }
  return [...keys];
}

/** A record without metadata has no fields. */
function payload(value: unknown): JsonObject {
  return isObject(value) ? value : Object.create(null);
}

function title(document: JsonObject): string | null {
  const found = TITLE_KEYS.map((key) => document[key]).find((value) => ["string", "number", "bigint"].includes(typeof value));
  return found === undefined ? null : cut(String(found), 120);
}
