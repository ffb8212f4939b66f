//! All about a table but its rows. Its JSON is stored, so the names of fields must stay.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

/// All about a table but its rows.
#[derive(Clone, Serialize, Deserialize)]
pub struct Heading {
    /// The name of its sheet, in a workbook.
    pub sheet: Option<String>,
    /// From left to right.
    pub columns: Vec<Column>,
    /// How many there are.
    pub rows: usize,
    /// The doubts about its rows: those that were left out, and those that may not belong.
    pub notes: Vec<String>,
}

impl Heading {
    /// Its own, and those of each column.
    pub fn all_notes(&self) -> impl Iterator<Item = &String> {
        self.notes.iter().chain(self.columns.iter().flat_map(|column| &column.notes))
    }
}

/// A table's column.
#[derive(Clone, Serialize, Deserialize)]
pub struct Column {
    /// No other column of the table has it, in any case.
    pub name: String,
    /// What all of its values are.
    pub kind: ColumnType,
    /// What stood beside every number, such as `€` or `%`.
    pub unit: Option<String>,
    /// The start of its first value.
    pub example: serde_json::Value,
    /// The doubts about its values. Each names the column.
    #[serde(default)]
    pub notes: Vec<String>,
}

/// What a column's values are.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColumnType {
    /// Whole numbers.
    Integer,
    /// Numbers, some with a fraction.
    Real,
    /// Dates, as ISO text.
    Date,
    /// Anything else.
    Text,
}

/// Numbers the names that are repeated, ignoring case: `a`, `A_2`.
pub fn distinct_names(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut taken = HashSet::new();
    let free = |name: String| {
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        let mut candidates = std::iter::once(name.clone()).chain(numbered);
        candidates.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
    };
    names.map(free).collect()
}
