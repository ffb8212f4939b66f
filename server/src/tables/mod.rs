//! Tables: one model for those of all formats, spreadsheets as typed tables, and SQL on these.

pub mod figures;
pub mod grid;
pub mod image;
pub mod query;
mod sheet;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

pub use grid::{Cell, Row};
pub use sheet::{Clues, Sheet};

/// The field of the chunk that stands for a table in searches. It holds the table's position.
pub const POINTER: &str = "filterc_table";

#[derive(Serialize, Deserialize)]
pub struct Table {
    pub heading: Heading,
    /// See [`image`].
    #[serde(with = "serde_bytes")]
    pub image: Vec<u8>,
}

/// All about a table but its rows.
#[derive(Clone, Serialize, Deserialize)]
pub struct Heading {
    pub sheet: Option<String>,
    pub columns: Vec<Column>,
    pub rows: usize,
    /// What was left out, or left as text for being ambiguous.
    pub notes: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub kind: Kind,
    /// What stood beside every number, such as `€` or `%`.
    pub unit: Option<String>,
    pub example: Value,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Integer,
    Real,
    /// ISO text.
    Date,
    Text,
}

/// A stored table.
pub struct Dataset {
    pub source: String,
    pub position: u32,
    pub heading: Heading,
}

impl Kind {
    pub fn sql(self) -> &'static str {
        match self {
            Self::Integer => "INTEGER",
            Self::Real => "REAL",
            Self::Date | Self::Text => "TEXT",
        }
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
        let whole = format!(
            "{file} {}",
            dataset.heading.sheet.as_deref().filter(|_| has_siblings).unwrap_or_default()
        )
        .to_lowercase();
        let whole: String = whole.nfc().collect();
        let words: Vec<_> =
            whole.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let is_plain = words
            .first()
            .is_some_and(|first| first.starts_with(char::is_alphabetic) && *first != "sqlite");
        format!("{}{}", if is_plain { "" } else { "t_" }, words.join("_"))
    };
    distinct(datasets.iter().map(name))
}

/// Numbers repeated names. SQL ignores case, so this does too.
fn distinct(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut taken = HashSet::new();
    let free = |name: String| {
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        std::iter::once(name.clone())
            .chain(numbered)
            .find(|name| taken.insert(name.to_lowercase()))
            .unwrap_or_default()
    };
    names.map(free).collect()
}

pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
