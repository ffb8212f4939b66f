//! What a target gives for a filter.

use std::fmt;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use crate::sql::{Condition, Param};

/// What an engine runs. It serialises, and displays, as `filterc compile` prints it.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Query {
    /// A condition for a `WHERE` clause.
    Sql(Condition<Param>),
    /// A filter in the engine's JSON, as text, which keeps the order of its keys.
    Json(Box<RawValue>),
}

/// What makes a store answer a filter from indexes.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Setup {
    /// Each can be run again without harm.
    pub steps: Vec<Step>,
    /// What to know before running them, or the query.
    pub caveat: Option<String>,
}

/// One step of a [`Setup`].
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Step {
    /// A SQL statement.
    Statement(String),
    /// The body of a request.
    Request(Box<RawValue>),
}

impl Query {
    /// The query as this JSON.
    pub fn json(query: &impl Serialize) -> Self {
        Self::Json(raw(query))
    }
}

impl Setup {
    /// These SQL statements.
    pub fn statements(statements: impl IntoIterator<Item = String>) -> Self {
        Self { steps: statements.into_iter().map(Step::Statement).collect(), caveat: None }
    }

    /// The same, with a caveat.
    #[must_use]
    pub fn with_caveat(self, caveat: impl Into<String>) -> Self {
        Self { caveat: Some(caveat.into()), ..self }
    }

    /// These requests.
    pub fn requests(requests: &[impl Serialize]) -> Self {
        let steps = requests.iter().map(|request| Step::Request(raw(request))).collect();
        Self { steps, caveat: None }
    }
}

#[expect(clippy::expect_used, reason = "queries have string keys; `null` would mean no filter")]
fn raw(value: &impl Serialize) -> Box<RawValue> {
    to_raw_value(value).expect("a query serialises")
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(raw(self).get())
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Statement(sql) => f.write_str(sql),
            Self::Request(body) => f.write_str(body.get()),
        }
    }
}
