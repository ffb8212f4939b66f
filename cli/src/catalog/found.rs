use filterc::columns::{Column, Rest};

use crate::exit::Result;

/// What a column turned out to hold.
#[derive(Clone)]
pub enum Found {
    Typed(Column),
    Json(Rest),
    /// Its name, and why no filter can test it exactly.
    Unfit(String, String),
}

impl Found {
    pub fn name(&self) -> &str {
        match self {
            Self::Typed(Column { name, .. })
            | Self::Json(Rest { name, .. })
            | Self::Unfit(name, _) => name,
        }
    }
}

/// One table of a database, which is only read.
pub trait Catalog {
    /// Its columns, in order.
    fn columns(&self) -> Vec<Found>;

    /// Whether the column of this name holds nothing but what `declared` says.
    fn holds(&self, declared: &Column) -> bool;

    /// The same for the JSON column.
    fn holds_json(&self, declared: &Rest) -> bool;

    /// Those of the fields that some row also has as a key in `rest`, with another value than their column.
    fn hidden_keys(&mut self, rest: &Rest, fields: &[(&String, &Column)]) -> Result<Vec<String>>;
}

pub fn is_named_like_metadata(name: &str) -> bool {
    name.to_lowercase().contains("meta")
}
