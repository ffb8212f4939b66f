/** A MongoDB-like filter language for document metadata, with one meaning on every engine. */

export type { Comparison, ReasonOptions, Relation } from "./comparison.js";
export {
  type Diagnostic,
  DocumentError,
  FilterError,
  FilterWarning,
  type Fix,
  OverBudgetError,
  ScopeError,
  ScopeWarning,
  UntranslatableError,
} from "./errors.js";
export type { CheckOptions, Clause, Counts, ExplainOptions, Explanation, FieldOptions, Trace } from "./explanation.js";
export { Filter } from "./filter.js";
export { Index } from "./memory-index.js";
export { type PlainValues, Scope, type ScopeOptions } from "./scope.js";
export {
  type Condition,
  DuckDB,
  type DuckDBOptions,
  type PayloadIndex,
  Postgres,
  type PostgresOptions,
  Qdrant,
  type QdrantFilter,
  QdrantNative,
  type QdrantNativeOptions,
  type QdrantOptions,
  type Setup,
  Sqlite,
  type SqliteOptions,
  Target,
  type TargetInfo,
  targets,
} from "./targets.js";
export { type Flavor, Tool, inferSchema } from "./tool.js";
export { type Dialect, type Difference, type TranslateOptions, type Translation, translate } from "./translate.js";
