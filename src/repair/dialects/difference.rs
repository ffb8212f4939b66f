//! The documents on which a filter and its translation may disagree.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::wording::name;

/// Fields that a label names for one cause.
const NAMED_FIELDS: usize = 4;

/// The source and its translation may disagree on documents in which a field is like this.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// What the field holds in those documents.
    pub stored: Stored,
    /// The field.
    pub field: String,
}

/// What a field may hold that two languages treat differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stored {
    /// Nothing: the field is missing.
    Missing,
    /// Null.
    Null,
    /// An empty list or an empty string.
    Empty,
    /// A list.
    List,
    /// Anything but a list.
    NotList,
    /// A value of another type than the operand, also inside a list.
    OtherType,
    /// A string that is not a date in the operand's format.
    OtherDateFormat,
    /// An integer, where the operand has a fraction.
    Integer,
    /// A whole number written as a float, such as `1.0`.
    WholeFloat,
    /// A number beyond 2^53, where floats skip integers.
    LargeNumber,
}

impl Difference {
    /// A repair takes `metadata.` off a field later, so it is no part of the name.
    pub(crate) fn new(field: &str, stored: Stored) -> Self {
        Self { stored, field: field.strip_prefix("metadata.").unwrap_or(field).to_owned() }
    }
}

impl Stored {
    fn words(self) -> &'static str {
        match self {
            Self::Missing => "is missing",
            Self::Null => "is null",
            Self::Empty => "is empty",
            Self::List => "is a list",
            Self::NotList => "is no list",
            Self::OtherType => "has another type than the operand",
            Self::OtherDateFormat => "is not written like the date in the filter",
            Self::Integer => "is an integer",
            Self::WholeFloat => "is a float such as 1.0",
            Self::LargeNumber => "is a number beyond 2^53",
        }
    }
}

/// The label, followed by the documents on which what it describes differs from the source.
pub(crate) fn labelled(label: &str, differences: &BTreeSet<Difference>) -> String {
    let causes: BTreeSet<Stored> = differences.iter().map(|each| each.stored).collect();
    let clause = |cause: Stored| {
        let with_cause = differences.iter().filter(|each| each.stored == cause);
        let fields: Vec<String> = with_cause.map(|each| name(&each.field)).collect();
        if fields.len() > NAMED_FIELDS {
            format!("a tested field {}", cause.words())
        } else {
            format!("{} {}", fields.join(" or "), cause.words())
        }
    };
    let clauses: Vec<String> = causes.into_iter().map(clause).collect();
    if clauses.is_empty() {
        label.to_owned()
    } else {
        format!("{label} (may differ where {})", clauses.join(", or "))
    }
}
