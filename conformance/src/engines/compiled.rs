//! A target of the registry on its engine. It is compiled and encoded as it is for users, so a
//! harness only stores rows and runs queries.

use filterc::schema::Schema;
use filterc::{Canonical, Filter};
use filterc_targets::{Options, Query, Spec, Step, Target};
use serde::Serialize;
use serde_json::Value;

use super::{EngineError, Store};
use crate::Failure;

/// The table that set-up statements name.
pub const TABLE: &str = "filterc_documents";

/// A document as it is stored. Its id is its position.
#[derive(Serialize)]
pub struct Row {
    pub document: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub derived: Option<Value>,
}

pub trait Harness: Send {
    /// What the target must know of how this harness stores and binds.
    fn options(&self) -> Options {
        Options::new()
    }

    /// Replaces all rows.
    fn store(&mut self, rows: Vec<Row>) -> Result<(), Failure>;

    /// Runs the query, on the indexes that `setup` makes if it has any.
    fn query(&mut self, setup: &[Step], query: &Query) -> Result<Vec<usize>, Failure>;
}

pub struct Compiled {
    target: Target,
    harness: Box<dyn Harness>,
    uses_indexes: bool,
}

impl Compiled {
    pub fn new(
        spec: &Spec,
        harness: Box<dyn Harness>,
        uses_indexes: bool,
    ) -> Result<Self, Failure> {
        Ok(Self { target: open(spec, &*harness, &Schema::default())?, harness, uses_indexes })
    }
}

fn open(spec: &Spec, harness: &dyn Harness, schema: &Schema) -> Result<Target, Failure> {
    let options = harness.options().with("schema", schema.to_string());
    Target::open(spec.name, options).map_err(Failure::crashed)
}

impl Store for Compiled {
    fn load(&mut self, documents: Vec<Canonical>, schema: &Schema) -> Result<(), Failure> {
        let target = open(self.target.spec(), &*self.harness, schema)?;
        let mut rows = Vec::new();
        for document in documents {
            rows.push(Row { derived: target.encode(&document)?, document: document.into_value() });
        }
        self.target = target;
        self.harness.store(rows)
    }

    fn select(&mut self, filter: &Filter) -> Result<Vec<usize>, EngineError> {
        let query = self.target.compile(filter)?;
        let setup =
            if self.uses_indexes { self.target.setup(TABLE, filter).steps } else { Vec::new() };
        Ok(self.harness.query(&setup, &query)?)
    }
}

/// The condition in a query for a SQL engine.
#[cfg(any(feature = "postgres", feature = "sqlite"))]
pub fn sql(query: &Query) -> Result<&filterc_sql::Condition<filterc_sql::Param>, Failure> {
    match query {
        Query::Sql(condition) => Ok(condition),
        _ => Err(Failure::Crashed("this engine runs only SQL".to_owned())),
    }
}
