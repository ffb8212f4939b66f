//! Our compilers on their real engines, each as a throwaway store. An engine answers alone: no
//! result passes through the evaluator afterwards.

mod memory;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "qdrant")]
mod qdrant;
#[cfg(feature = "sqlite")]
mod sqlite;
#[cfg(feature = "tantivy")]
mod tantivy;

use filterc::schema::{Inference, Schema};
use filterc::{Canonical, Filter};
use filterc_memory::Prepared;
use serde_json::Value;

use crate::{Backend, Failure};
#[cfg(feature = "qdrant")]
#[doc(hidden)]
pub use qdrant::Shard;

/// The engines that run the whole language. `qdrant-native` can be opened too, but refuses much of
/// the suite by design.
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
    /// Without a schema, infer one from each load. `qdrant-native` always does.
    pub infer_schema: bool,
    /// Create the indexes that the compiler suggests for each filter, and make the engine use them.
    pub indexes: bool,
}

/// One of our engines.
pub struct Engine {
    name: String,
    settings: Settings,
    schema: Schema,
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
    fn load(&mut self, documents: Vec<Canonical>) -> Result<(), Failure>;
    fn select(&mut self, filter: &Filter, schema: &Schema) -> Result<Vec<usize>, EngineError>;
}

impl Engine {
    /// Opens an engine with no documents. Fails, saying how to get it, if the engine is not there.
    pub fn open(name: &str, settings: &Settings) -> Result<Self, Failure> {
        let store: Box<dyn Store> = match name {
            "memory" => Box::new(memory::Evaluator::new(|document| document)),
            "memory-prepared" => {
                Box::new(memory::Evaluator::new(|document| Prepared::new(&document)))
            }
            "memory-json" => Box::new(memory::Json(Vec::new())),
            "memory-indexed" => Box::new(memory::Indexed::new(settings)),
            #[cfg(feature = "sqlite")]
            "sqlite" => Box::new(sqlite::JsonColumn::open(settings)?),
            #[cfg(feature = "sqlite")]
            "sqlite-indexed" => Box::new(sqlite::Indexed::open(settings)?),
            #[cfg(feature = "postgres")]
            "postgres" => Box::new(postgres::Jsonb::open(settings)?),
            #[cfg(feature = "tantivy")]
            "tantivy" => Box::new(tantivy::InRam::open()?),
            #[cfg(feature = "qdrant")]
            "qdrant" | "qdrant-native" => {
                Box::new(qdrant::Collection::open(settings, name == "qdrant-native")?)
            }
            _ if COMPLETE.contains(&name) || name == "qdrant-native" => {
                let feature = name.split('-').next().unwrap_or(name);
                let message =
                    format!("this build has no {name} engine; build with `--features {feature}`");
                return Err(Failure::Crashed(message));
            }
            _ => return Err(Failure::Crashed(format!("there is no engine {name:?}"))),
        };
        let settings = Settings {
            infer_schema: settings.infer_schema || name == "qdrant-native",
            ..settings.clone()
        };
        Ok(Self {
            name: name.to_owned(),
            schema: settings.schema.clone().unwrap_or_default(),
            settings,
            store,
        })
    }

    /// Replaces all documents with these.
    pub fn store(&mut self, documents: Vec<Canonical>) -> Result<(), Failure> {
        if let Some(schema) = &self.settings.schema {
            documents.iter().try_for_each(|document| schema.check(document))?;
        } else if self.settings.infer_schema {
            let mut inference = Inference::default();
            documents.iter().for_each(|document| inference.add(document));
            self.schema = inference.schema();
        }
        self.store.load(documents)
    }

    /// The indexes of the stored documents that pass the filter, ascending.
    pub fn select(&mut self, filter: &Filter) -> Result<Vec<usize>, EngineError> {
        let mut indexes = self.store.select(filter, &self.schema)?;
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
