use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Where a case's expected answer comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// companyRAG's description of the language says so.
    Required,
    /// The description leaves it open, and filterc decided.
    Extended,
}

/// The right answer to a case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Expected {
    /// The indexes of the matching documents, ascending.
    Matches(Vec<usize>),
    /// An error with this code.
    Error(String),
    /// An error with any code.
    AnyError,
}

/// One filter on one collection, with its answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case {
    /// A name that stays the same between releases.
    pub id: String,
    /// What the case shows, on one line.
    pub purpose: String,
    /// The [`Rule::id`](crate::Rule::id) it tests.
    pub rule: String,
    /// Whether the answer is required or our decision.
    pub level: Level,
    /// The collection, shared with the other cases of its group.
    pub documents: Arc<[Value]>,
    /// The filter as JSON text.
    pub filter: String,
    /// The right answer.
    pub expected: Expected,
}

impl Case {
    /// Whether `pattern` is this case's id or rule, or the start of its id followed by `*`.
    pub fn is_selected_by(&self, pattern: &str) -> bool {
        self.id == pattern
            || self.rule == pattern
            || pattern.strip_suffix('*').is_some_and(|start| self.id.starts_with(start))
    }
}
