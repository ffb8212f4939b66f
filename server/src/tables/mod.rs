//! Spreadsheets as stored tables, and SQL on them.

pub mod image;
pub mod query;

use std::collections::HashSet;

use filterc_documents::{ColumnType, Heading, distinct_names};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// The field of the chunk that stands for a table in searches. It holds the table's position.
pub const POINTER: &str = "filterc_table";

#[derive(Serialize, Deserialize)]
pub struct Table {
    pub heading: Heading,
    /// See [`image`].
    #[serde(with = "serde_bytes")]
    pub image: Vec<u8>,
}

/// A stored table.
pub struct Dataset {
    pub source: String,
    pub position: u32,
    pub heading: Heading,
}

pub fn sql_type(column: ColumnType) -> &'static str {
    match column {
        ColumnType::Integer => "INTEGER",
        ColumnType::Real => "REAL",
        ColumnType::Date | ColumnType::Text => "TEXT",
    }
}

/// A name for each dataset that SQL takes without quotes. Only what the user may read is named,
/// so a suffix betrays no other table.
pub fn names(datasets: &[Dataset]) -> Vec<String> {
    let later_tables = datasets.iter().filter(|dataset| dataset.position > 0);
    let with_several: HashSet<_> = later_tables.map(|dataset| &dataset.source).collect();
    let name = |dataset: &Dataset| {
        let file = dataset.source.rsplit_once('.').map_or(&*dataset.source, |(stem, _)| stem);
        let has_siblings = with_several.contains(&dataset.source);
        let sheet = dataset.heading.sheet.as_deref().filter(|_| has_siblings).unwrap_or_default();
        let whole: String = format!("{file} {sheet}").to_lowercase().nfc().collect();
        let words: Vec<_> =
            whole.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let first = words.first().copied().unwrap_or_default();
        let is_plain = first.starts_with(char::is_alphabetic) && first != "sqlite";
        format!("{}{}", if is_plain { "" } else { "t_" }, words.join("_"))
    };
    distinct_names(datasets.iter().map(name))
}

pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
