//! Our compilers on their real engines, each as a throwaway store. An engine answers alone: no
//! result passes through the evaluator afterwards.

mod built_in;
mod compiled;
mod driver;
mod layout;
mod memory;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "qdrant")]
mod qdrant;
#[cfg(feature = "sqlite")]
mod sqlite;
#[cfg(feature = "tantivy")]
mod tantivy;

use std::time::Duration;

use filterc::schema::{Inference, Schema};
use filterc::{Canonical, Filter};
use filterc_targets::Spec;
use serde_json::Value;

use crate::{Backend, Failure};
use compiled::Compiled;
use driver::Driver;
#[cfg(feature = "qdrant")]
#[doc(hidden)]
pub use qdrant::Shard;

/// How long a driver has for each request, unless the settings say.
const DRIVER_TIMEOUT: Duration = Duration::from_secs(60);

/// The engines that run the whole language and need no driver. [`names`] has all engines.
pub const COMPLETE: &[&str] = &[
    "memory",
    "memory-prepared",
    "memory-json",
    "memory-indexed",
    "sqlite",
    "sqlite-indexed",
    "postgres",
    "tantivy",
    "qdrant",
];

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
    /// A shell command that speaks the driver protocol, to run the target in place of any client
    /// that is built in.
    pub driver: Option<String>,
    /// How long the driver has for each request; by default a minute.
    pub timeout: Option<Duration>,
}

/// The forms of the evaluator, and every target of the registry.
pub fn names() -> impl Iterator<Item = &'static str> {
    built_in::IN_MEMORY.into_iter().chain(filterc_targets::ALL.iter().map(|spec| spec.name))
}

/// Whether the engine must answer every valid filter.
pub fn is_complete(name: &str) -> bool {
    Spec::find(name).is_none_or(|spec| spec.complete)
}

/// Whether the engine can run with [`Settings::typed_columns`]. One that needs them always does.
pub fn has_typed_columns(name: &str) -> bool {
    Spec::find(name).is_some_and(|spec| spec.takes("columns"))
}

/// What the engine needs before it can be opened with these settings, if anything.
pub fn lacks(name: &str, settings: &Settings) -> Option<String> {
    let spec = Spec::find(name).filter(|_| settings.driver.is_none())?;
    built_in::client(spec.engine, settings).err()
}

/// One of our engines.
pub struct Engine {
    name: String,
    /// `None` if it is inferred from each load.
    schema: Option<Schema>,
    store: Box<dyn Store>,
}

/// Why an engine did not run a valid filter.
#[derive(Debug)]
pub enum EngineError {
    /// Its layout cannot express the filter.
    Filter(filterc::Error),
    /// The engine itself failed.
    Engine(Failure),
}

impl From<filterc::Error> for EngineError {
    fn from(error: filterc::Error) -> Self {
        Self::Filter(error)
    }
}

impl From<Failure> for EngineError {
    fn from(failure: Failure) -> Self {
        Self::Engine(failure)
    }
}

trait Store: Send {
    fn load(&mut self, documents: Vec<Canonical>, schema: &Schema) -> Result<(), Failure>;
    fn select(&mut self, filter: &Filter) -> Result<Vec<usize>, EngineError>;
}

impl Engine {
    /// Opens an engine with no documents. Fails, saying how to get it, if the engine is not there.
    pub fn open(name: &str, settings: &Settings) -> Result<Self, Failure> {
        let spec = Spec::find(name);
        if settings.typed_columns && !has_typed_columns(name) {
            return Err(Failure::Crashed(format!("{name} has no typed columns")));
        }
        let store = match (spec, &settings.driver) {
            (Some(spec), Some(command)) => {
                let driver =
                    Driver::start(spec, command, settings.timeout.unwrap_or(DRIVER_TIMEOUT))?;
                Box::new(Compiled::new(spec, Box::new(driver), settings)?)
            }
            (Some(spec), None) => match built_in::client(spec.engine, settings) {
                Ok(open) => open(spec, settings)?,
                Err(lack) => return Err(Failure::Crashed(format!("{name} needs {lack}"))),
            },
            (None, _) => built_in::in_memory(name, settings).ok_or_else(|| {
                Failure::Crashed(match COMPLETE.contains(&name) {
                    true => format!("{name} needs a build with `--features {name}`"),
                    false => format!("there is no engine {name:?}"),
                })
            })?,
        };
        let infers =
            settings.infer_schema || spec.is_some_and(|spec| spec.needs.contains(&"schema"));
        let schema = settings.schema.clone().or((!infers).then(Schema::default));
        Ok(Self { name: name.to_owned(), schema, store })
    }

    /// Whether its answers rest on a schema that it infers from all documents of a load.
    pub fn infers_schema(&self) -> bool {
        self.schema.is_none()
    }

    /// Replaces all documents with these.
    pub fn store(&mut self, documents: Vec<Canonical>) -> Result<(), Failure> {
        if let Some(schema) = &self.schema {
            documents.iter().try_for_each(|document| schema.check(document))?;
            return self.store.load(documents, schema);
        }
        let mut inference = Inference::default();
        documents.iter().for_each(|document| inference.add(document));
        self.store.load(documents, &inference.schema())
    }

    /// The indexes of the stored documents that pass the filter, ascending.
    pub fn select(&mut self, filter: &Filter) -> Result<Vec<usize>, EngineError> {
        let mut indexes = self.store.select(filter)?;
        indexes.sort_unstable();
        Ok(indexes)
    }
}

impl Backend for Engine {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn load(&mut self, documents: &[Value]) -> Result<(), Failure> {
        self.store(documents.iter().cloned().map(Canonical::new).collect::<Result<_, _>>()?)
    }

    fn matches(&mut self, filter: &str) -> Result<Vec<usize>, Failure> {
        self.select(&Filter::from_json(filter)?).map_err(|error| match error {
            EngineError::Filter(error) => error.into(),
            EngineError::Engine(failure) => failure,
        })
    }
}
