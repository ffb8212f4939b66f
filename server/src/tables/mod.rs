//! Spreadsheets as typed tables, and SQL on them.

mod columns;
mod layout;
pub mod query;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use layout::build;

#[derive(Serialize, Deserialize)]
pub struct Table {
    pub heading: Heading,
    pub rows: Vec<Vec<Value>>,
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

pub struct Row {
    /// Its number in the file.
    pub line: usize,
    pub cells: Vec<Cell>,
}

#[derive(Clone, PartialEq)]
pub enum Cell {
    Empty,
    Text(String),
    /// A spreadsheet's own number, which needs no reading.
    Number(f64),
}

impl Cell {
    pub fn from_text(text: &str) -> Self {
        use unicode_normalization::UnicodeNormalization;
        // `="007"` is how exports keep Excel from dropping zeros.
        let text = text.trim();
        match text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(text) {
            "" => Self::Empty,
            text => Self::Text(text.nfc().filter(|c| *c != '\0').collect()),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
        }
    }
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
