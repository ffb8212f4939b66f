//! An engine that only stores rows and runs queries, and decides no meaning.

use filterc::columns::Columns;
use filterc::schema::Schema;
use filterc_targets::{Options, Query, Step};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::Failure;

/// The table that set-up statements name.
pub const TABLE: &str = "filterc_documents";

/// A document as it is stored. Its id is its position.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// Without the fields that have a typed column.
    pub document: Value,
    /// By column, the text of a value or a list of those.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub cells: Map<String, Value>,
    /// What the target derives from the document.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub derived: Option<Value>,
    /// What `filterc encode` prints, if that is not the document.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<Value>,
    /// Whether it breaks the schema. The engine may then reject it. Such rows follow the sound ones.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub misfit: bool,
    /// Whether it is to be written without the derived data.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unencoded: bool,
}

/// Runs a target's queries on its engine.
pub trait Harness: Send {
    /// What the target must know of how this harness stores and binds. A load may change it.
    fn options(&self) -> Options {
        Options::new()
    }

    /// Learns the schema of the rows that come next.
    fn declare(&mut self, _schema: &Schema) {}

    /// Replaces all rows, and the table's typed columns.
    fn store(&mut self, rows: Vec<Row>, columns: Option<&Columns>) -> Result<(), Failure>;

    /// Runs the query, on the indexes that `setup` makes if it has any.
    fn query(&mut self, setup: &[Step], query: &Query) -> Result<Vec<usize>, Failure>;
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
