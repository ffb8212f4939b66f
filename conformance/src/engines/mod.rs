//! Our compilers on their real engines, each as a throwaway store. An engine answers alone: no
//! result passes through the evaluator afterwards, but that of a [superset](Settings::superset).

mod built_in;
mod compiled;
mod driver;
mod harness;
mod layout;
mod memory;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "qdrant")]
mod qdrant;
mod rechecked;
mod settings;
#[cfg(feature = "sqlite")]
mod sqlite;
mod store;
#[cfg(feature = "tantivy")]
mod tantivy;

use std::time::Duration;

use filterc::schema::{Inference, Schema};
use filterc::{Canonical, Filter};
use filterc_targets::{Spec, find};
use serde_json::Value;

use crate::dirty::{BlindSpots, DirtyCollection};
use crate::{Backend, Failure};
use compiled::Compiled;
use driver::Driver;
pub use harness::{Harness, Row, TABLE};
#[cfg(feature = "qdrant")]
pub use qdrant::Shard;
use rechecked::Rechecked;
pub use settings::Settings;
pub use store::EngineError;
use store::Store;

/// How long a driver has for each request, unless the settings say.
const DRIVER_TIMEOUT: Duration = Duration::from_secs(60);

/// The forms of the evaluator, and every target of the registry.
pub fn names() -> impl Iterator<Item = &'static str> {
    built_in::IN_MEMORY.into_iter().chain(filterc_targets::ALL.iter().map(|spec| spec.name))
}

/// Whether the engine must answer every valid filter.
pub fn is_complete(name: &str) -> bool {
    find(name).is_none_or(|spec| spec.complete)
}

/// Where the engine cannot tell a record that is not as declared from one that is.
pub fn blind_spots(name: &str) -> BlindSpots {
    let list = match name {
        "opensearch-native" => include_str!("../../blind_spots/opensearch-native.txt"),
        "qdrant-native" => include_str!("../../blind_spots/qdrant-native.txt"),
        "sqlite-indexed" => include_str!("../../blind_spots/sqlite-indexed.txt"),
        _ => "",
    };
    // A list that does not parse excuses nothing.
    BlindSpots::parse(list).unwrap_or_default()
}

/// Whether the engine can run with [`Settings::typed_columns`]. One that needs them always does.
pub fn has_typed_columns(name: &str) -> bool {
    find(name).is_some_and(|spec| spec.takes("columns"))
}

/// What the engine needs before it can be opened with these settings, if anything.
pub fn lacks(name: &str, settings: &Settings) -> Option<String> {
    let spec = find(name).filter(|_| settings.driver.is_none())?;
    built_in::client(spec.engine, settings).err()
}

/// One of our engines.
pub struct Engine {
    name: String,
    /// `None` if it is inferred from each load.
    schema: Option<Schema>,
    store: Box<dyn Store>,
}

impl Engine {
    /// Opens an engine with no documents. Fails, saying how to get it, if the engine is not there.
    pub fn open(name: &str, settings: &Settings) -> Result<Self, Failure> {
        let spec = find(name);
        if settings.typed_columns && !has_typed_columns(name) {
            return Err(Failure::Crashed(format!("{name} has no typed columns")));
        }
        if settings.superset && settings.driver.is_none() {
            return Err(Failure::Crashed("a superset runs only through a driver".to_owned()));
        }
        let Some(spec) = spec else {
            let store = built_in::in_memory(name, settings)
                .ok_or_else(|| Failure::Crashed(built_in::absent(name)))?;
            return Ok(Self::new(name, store, settings, false));
        };
        if let Some(command) = &settings.driver {
            let driver = Driver::start(spec, command, settings.timeout.unwrap_or(DRIVER_TIMEOUT))?;
            return Self::with_harness(spec, driver, settings);
        }
        let open = built_in::client(spec.engine, settings)
            .map_err(|lack| Failure::Crashed(format!("{name} needs {lack}")))?;
        Ok(Self::new(name, open(spec, settings)?, settings, spec.needs.contains(&"schema")))
    }

    /// Any target, also one of your own, on the engine that the harness runs.
    pub fn with_harness(
        spec: &'static Spec,
        harness: impl Harness + 'static,
        settings: &Settings,
    ) -> Result<Self, Failure> {
        if settings.superset {
            let store = Rechecked::open(spec, harness, settings)?;
            return Ok(Self::new(spec.name, store, settings, true));
        }
        let store = Compiled::open(spec, harness, settings)?;
        Ok(Self::new(spec.name, store, settings, spec.needs.contains(&"schema")))
    }

    fn new(name: &str, store: Box<dyn Store>, settings: &Settings, needs_schema: bool) -> Self {
        let infers = settings.infer_schema || needs_schema;
        let schema = settings.schema.clone().or((!infers).then(Schema::default));
        Self { name: name.to_owned(), schema, store }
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
        self.store(canonical(documents)?)
    }

    fn matches(&mut self, filter: &str) -> Result<Vec<usize>, Failure> {
        Ok(self.select(&Filter::from_json(filter)?)?)
    }

    fn load_dirty(&mut self, collection: &DirtyCollection) -> Result<(), Failure> {
        self.store.load_dirty(canonical(&collection.documents)?, collection)
    }

    fn matches_under_not(&mut self, filter: &str) -> Result<Option<Vec<usize>>, Failure> {
        let mut found = self.store.select_under_not(&Filter::from_json(filter)?)?;
        found.iter_mut().for_each(|found| found.sort_unstable());
        Ok(found)
    }
}

fn canonical(documents: &[Value]) -> Result<Vec<Canonical>, Failure> {
    Ok(documents.iter().cloned().map(Canonical::new).collect::<Result<_, _>>()?)
}
