/** Loads the addon that src/lib.rs defines. It takes and gives JSON text. */

import { existsSync } from "node:fs";
import { join } from "node:path";

export interface NativeFilter {
  and(other: NativeFilter): NativeFilter;
  matches(document: string): boolean;
  explain(options: string, documents: string[] | undefined, now: number): string;
  warnings(options: string, now: number): string;
  check(options: string, now: number): void;
  withInstants(pointers: string[], options: string): NativeFilter;
  example(options: string): string;
  implies(other: NativeFilter, options: string): boolean;
  compare(other: NativeFilter, options: string): string;
  fields(): string[];
  json(): string;
  text(): string;
}

export interface NativeScope {
  withSchema(schema: string): NativeScope;
  narrow(other: NativeScope): NativeScope;
  filter(): NativeFilter;
  values(): string;
  fields(): string[];
  restrict(requested: NativeFilter): NativeFilter;
  mayRead(metadata: string): boolean;
  mayChange(stored: string): boolean;
  checkOverwrite(id: string, stored: string): void;
  stamp(metadata: string): string;
}

export interface NativeTarget {
  compile(filter: NativeFilter): string;
  fragments(filter: NativeFilter): string;
  setup(filter: NativeFilter, table: string): string;
  encode(document: string): string;
  record(document: string): string;
  unencoded(): string;
  superset(filter: NativeFilter): string;
  misfits(filter: NativeFilter): string;
}

export interface NativeTool {
  jsonSchema(): string;
  prompt(options: string): string;
  read(sent: string, now: number): NativeFilter;
}

interface Addon {
  DOCUMENT_DEPTH: number;
  FILTER_BYTES: number;
  FILTER_DEPTH: number;
  Filter: { parse(text: string): NativeFilter; fromJson(text: string): NativeFilter };
  Scope: {
    fromValues(json: string): NativeScope;
    fromFilter(filter: NativeFilter): NativeScope;
    unrestricted(): NativeScope;
  };
  Target: new (name: string, options: string) => NativeTarget;
  Tool: new (options: string) => NativeTool;
  inferSchema(documents: string[], withValues: boolean): string;
  targets(): string;
  translate(source: string, dialect: string, metadataKey: string | undefined): string;
}

const platform = `${process.platform}-${process.arch}`;
const file = join(__dirname, `filterc.${platform}.node`);
if (!existsSync(file)) {
  throw new Error(`this copy of filterc was not built for ${platform}; run \`npm pack\` on one`);
}

export const native: Addon = require(file);
