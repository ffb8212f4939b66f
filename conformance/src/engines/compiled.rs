//! A target of the registry on its engine. It is compiled and encoded as it is for users, so a
//! harness only stores rows and runs queries.

use filterc::columns::Columns;
use filterc::schema::Schema;
use filterc::{Canonical, Filter};
use filterc_targets::{Options, Query, Spec, Step, Target};
use serde::Serialize;
use serde_json::{Map, Value};

use super::{EngineError, Settings, Store, layout};
use crate::Failure;

/// The table that set-up statements name.
pub const TABLE: &str = "filterc_documents";

/// A document as it is stored. Its id is its position.
#[derive(Serialize)]
pub struct Row {
    /// Without the fields that have a typed column.
    pub document: Value,
    /// By column, the text of a value or a list of those.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub cells: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub derived: Option<Value>,
}

pub trait Harness: Send {
    /// What the target must know of how this harness stores and binds.
    fn options(&self) -> Options {
        Options::new()
    }

    /// Replaces all rows, and the table's typed columns.
    fn store(&mut self, rows: Vec<Row>, columns: Option<&Columns>) -> Result<(), Failure>;

    /// Runs the query, on the indexes that `setup` makes if it has any.
    fn query(&mut self, setup: &[Step], query: &Query) -> Result<Vec<usize>, Failure>;
}

pub struct Compiled {
    target: Target,
    harness: Box<dyn Harness>,
    uses_indexes: bool,
    has_typed_columns: bool,
}

impl Compiled {
    pub fn new(
        spec: &Spec,
        harness: Box<dyn Harness>,
        settings: &Settings,
    ) -> Result<Self, Failure> {
        let target = open(spec, &*harness, &Schema::default(), None)?;
        Ok(Self {
            target,
            harness,
            uses_indexes: settings.indexes,
            has_typed_columns: settings.typed_columns,
        })
    }
}

fn open(
    spec: &Spec,
    harness: &dyn Harness,
    schema: &Schema,
    columns: Option<&Columns>,
) -> Result<Target, Failure> {
    let mut options = harness.options().with("schema", schema.to_string());
    if let Some(columns) = columns {
        options = options.with("columns", columns.to_string());
    }
    Target::open(spec.name, options).map_err(Failure::crashed)
}

impl Store for Compiled {
    fn load(&mut self, documents: Vec<Canonical>, schema: &Schema) -> Result<(), Failure> {
        // The same documents get the same columns, so a failure can be repeated.
        let choice = || documents.iter().map(|document| document.to_string().len()).sum();
        let columns = self.has_typed_columns.then(|| layout::infer(&documents, choice()));
        let target = open(self.target.spec(), &*self.harness, schema, columns.as_ref())?;
        let mut rows = Vec::new();
        for document in documents {
            let (derived, mut document) = (target.encode(&document)?, document.into_value());
            let cells = columns.as_ref().map(|columns| layout::take_cells(&mut document, columns));
            rows.push(Row { document, cells: cells.unwrap_or_default(), derived });
        }
        self.target = target;
        self.harness.store(rows, columns.as_ref())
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

#[cfg(any(feature = "postgres", feature = "sqlite"))]
pub fn quoted_name(column: &filterc::columns::Column) -> String {
    format!("\"{}\"", column.name.replace('"', "\"\""))
}
