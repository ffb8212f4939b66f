//! Spreadsheets as stored tables, and SQL on them.

mod dates;
pub mod image;
pub mod names;
pub mod query;
pub mod tokens;
mod umlauts;

use filterc_documents::{ColumnType, Heading};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The field of the chunk that stands for a table in searches. It holds the table's position.
pub const POINTER: &str = "filterc_table";

#[derive(Serialize, Deserialize)]
pub struct Table {
    pub heading: Heading,
    /// See [`image`].
    #[serde(with = "serde_bytes")]
    pub image: Vec<u8>,
    /// `None` until a store has named it.
    pub name: Option<Name>,
}

/// See [`names`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Name {
    pub text: String,
    /// Among the tables of this name, an older one has a lower rank.
    pub rank: i32,
}

/// A stored table.
#[derive(Clone)]
pub struct Dataset {
    pub source: String,
    pub position: u32,
    pub heading: Heading,
    pub name: Name,
    /// Everyone may read it.
    pub is_open: bool,
}

/// Some of a collection's tables. They come in the order of source and position.
#[derive(Clone, Copy)]
pub enum Selection<'a> {
    /// Those that are stored under these names.
    Named(&'a [String]),
    /// Those of these sources.
    Of(&'a [String]),
    Page {
        offset: usize,
        limit: usize,
    },
}

impl Selection<'_> {
    /// Its offset and limit, for SQL.
    pub fn bounds(self) -> (i64, i64) {
        let bigint = |count| i64::try_from(count).unwrap_or(i64::MAX);
        match self {
            Self::Page { offset, limit } => (bigint(offset), bigint(limit)),
            Self::Named(_) | Self::Of(_) => (0, i64::MAX),
        }
    }

    pub fn among(self, all: Vec<Dataset>) -> Vec<Dataset> {
        let all = all.into_iter();
        match self {
            Self::Named(names) => all.filter(|own| names.contains(&own.name.text)).collect(),
            Self::Of(sources) => all.filter(|own| sources.contains(&own.source)).collect(),
            Self::Page { offset, limit } => all.skip(offset).take(limit).collect(),
        }
    }
}

/// A chunk's metadata as users see it.
pub fn without_pointer(mut metadata: Value) -> Value {
    metadata.as_object_mut().map(|fields| fields.remove(POINTER));
    metadata
}

pub fn sql_type(column: ColumnType) -> &'static str {
    match column {
        ColumnType::Integer => "INTEGER",
        ColumnType::Real => "REAL",
        ColumnType::Date | ColumnType::Text => "TEXT",
    }
}

pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
