use std::time::Duration;

use filterc::schema::Schema;

/// How to open an engine.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The server for `postgres`. Only temporary tables are made there.
    pub postgres_url: Option<String>,
    /// Hand the compilers this schema, and refuse documents that break it.
    pub schema: Option<Schema>,
    /// Without a schema, infer one from each load. A target that needs one always does.
    pub infer_schema: bool,
    /// Keep each field that allows it in a typed column, for a target that takes `columns`.
    pub typed_columns: bool,
    /// Create the indexes that the compiler suggests for each filter, and make the engine use them.
    pub indexes: bool,
    /// Run the target's superset, and check its hits with the evaluator. That needs a `driver`. The
    /// target then knows the schema only with `infer_schema`.
    pub superset: bool,
    /// A shell command that speaks the driver protocol, to run the target in place of any client
    /// that is built in.
    pub driver: Option<String>,
    /// How long the driver has for each request; by default a minute.
    pub timeout: Option<Duration>,
}
