/** The calls of src/calls.rs with their arguments. Options, documents and most answers are JSON text. */

/** What the module keeps between calls. */
export type Kind = "filter" | "schema" | "scope" | "target" | "tool";

declare const kind: unique symbol;

/** Stands for a value in the module. It is never freed by hand, and never goes stale. */
export interface Handle<K extends Kind> {
  readonly [kind]: K;
}

type Filter = Handle<"filter">;
type Scope = Handle<"scope">;
type Target = Handle<"target">;
type Tool = Handle<"tool">;

/** The calls that make a value. */
export interface Makers {
  "filter.parse"(text: string): Filter;
  "filter.fromJson"(text: string): Filter;
  "filter.and"(filter: Filter, other: Filter): Filter;
  "filter.withInstants"(filter: Filter, pointers: string[], options: string): Filter;
  "scope.fromValues"(values: string): Scope;
  "scope.fromFilter"(filter: Filter): Scope;
  "scope.unrestricted"(): Scope;
  "scope.schema"(schema: string): Handle<"schema">;
  "scope.withSchema"(scope: Scope, schema: Handle<"schema">): Scope;
  "scope.narrow"(scope: Scope, other: Scope): Scope;
  "scope.filter"(scope: Scope): Filter;
  "scope.restrict"(scope: Scope, requested: Filter): Filter;
  "target.open"(name: string, options: string): Target;
  "tool.open"(options: string): Tool;
  "tool.read"(tool: Tool, sent: string, now: number): Filter;
}

export interface Calls {
  "filter.test"(filter: Filter, count: number, packed: Uint8Array): string;
  "filter.matches"(filter: Filter, document: string): boolean;
  "filter.explain"(filter: Filter, options: string, documents: string[] | undefined, now: number): string;
  "filter.trace"(filter: Filter, document: string): string;
  "filter.warnings"(filter: Filter, options: string, now: number): string;
  "filter.check"(filter: Filter, options: string, now: number): void;
  "filter.example"(filter: Filter, options: string): string;
  "filter.implies"(filter: Filter, other: Filter, options: string): boolean;
  "filter.compare"(filter: Filter, other: Filter, options: string): string;
  "filter.fields"(filter: Filter): string;
  "filter.json"(filter: Filter): string;
  "filter.text"(filter: Filter): string;
  "scope.values"(scope: Scope): string;
  "scope.fields"(scope: Scope): string;
  "scope.mayChange"(scope: Scope, stored: string): boolean;
  "scope.checkOverwrite"(scope: Scope, id: string, stored: string): void;
  "scope.stamp"(scope: Scope, metadata: string): string;
  "target.compile"(target: Target, filter: Filter): string;
  "target.superset"(target: Target, filter: Filter): string;
  "target.fragments"(target: Target, filter: Filter): string;
  "target.misfits"(target: Target, filter: Filter): string;
  "target.setup"(target: Target, filter: Filter, table: string): string;
  "target.encode"(target: Target, document: string): string;
  "target.record"(target: Target, document: string): string;
  "target.unencoded"(target: Target): string;
  "tool.jsonSchema"(tool: Tool): string;
  "tool.prompt"(tool: Tool, options: string): string;
  inferSchema(documents: string[], withValues: boolean): string;
  translate(source: string, dialect: string, metadataKey: string | undefined): string;
  targets(): string;
  limits(): string;
}
