//! What the dialects share: the result type, the and/or skeleton, and identifiers.

use filterc::ScalarType;
use filterc::plan::{Plan, Test};
use filterc::schema::Schema;
use serde::Serialize;

use crate::Param;

/// A chain of this many terms at most is left flat. Engines parse `a OR b OR …` into a tree as
/// deep as it is long, and SQLite refuses a depth of 1,000.
const FLAT_CHAIN: usize = 8;

/// A condition for a `WHERE` clause, with the values to bind. It serialises as
/// `{"sql": …, "params": […]}`.
///
/// The SQL is one term, safe to put next to `AND` or `OR`. It is true for matching rows and false
/// or null for the others, so negate the filter rather than the SQL.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Condition<P> {
    pub(crate) sql: String,
    pub(crate) params: Vec<P>,
}

impl<P> Condition<P> {
    /// The SQL text.
    pub fn sql(&self) -> &str {
        &self.sql
    }

    /// The values to bind, in the order of their placeholders.
    pub fn params(&self) -> &[P] {
        &self.params
    }

    /// The SQL text and the values.
    pub fn into_parts(self) -> (String, Vec<P>) {
        (self.sql, self.params)
    }
}

/// The statements for the indexes that can narrow the search. `index` gives the one that serves a
/// test. None serves a negated test, and alternatives need one each.
pub(crate) fn useful_indexes(plan: &Plan, index: impl Fn(&Test) -> Option<String>) -> Vec<String> {
    let mut statements = plan.fold(
        |test, holds| index(test).filter(|_| holds).into_iter().collect(),
        |all| all.concat(),
        |any| if any.iter().any(Vec::is_empty) { Vec::new() } else { any.concat() },
    );
    statements.sort_unstable();
    statements.dedup();
    statements
}

pub(crate) fn all(terms: Vec<String>) -> String {
    chain(terms, " AND ", "1 = 1")
}

pub(crate) fn any(terms: Vec<String>) -> String {
    chain(terms, " OR ", "1 = 0")
}

fn chain(mut terms: Vec<String>, operator: &str, empty: &str) -> String {
    while terms.len() > 1 {
        terms =
            terms.chunks(FLAT_CHAIN).map(|group| format!("({})", group.join(operator))).collect();
    }
    terms.pop().unwrap_or_else(|| empty.to_owned())
}

pub(crate) fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// A column, qualified if there is a table.
pub(crate) fn column(table: Option<&str>, name: &str) -> String {
    table.into_iter().chain([name]).map(identifier).collect::<Vec<_>>().join(".")
}

/// An index name that differs for different parts and fits PostgreSQL's 63 bytes.
pub(crate) fn index_name(parts: &[&str]) -> String {
    let readable: String = (parts.join("_").chars())
        .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' })
        .take(50)
        .collect();
    // FNV-1a, because the name must stay the same between releases.
    let hash = (parts.join("\0").bytes())
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    identifier(&format!("{readable}_{hash:08x}"))
}

/// What a schema lets a compiler assume about a field.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    only_type: Option<ScalarType>,
    pub may_be_list: bool,
    pub may_be_null: bool,
}

impl Shape {
    pub(crate) fn of(schema: &Schema, field: &str) -> Self {
        let declared = schema.field(field);
        Self {
            only_type: declared.and_then(|field| field.value_type().scalar_type()),
            may_be_list: declared.is_none_or(|field| field.may_be_list()),
            may_be_null: declared.is_none_or(|field| field.may_be_null()),
        }
    }

    /// Whether the field is known to hold a list or a value, never an object.
    pub(crate) fn is_declared_list(self) -> bool {
        self.only_type.is_some() && self.may_be_list
    }

    /// Whether the field is known to hold one value of this type, or none.
    pub(crate) fn is_single(self, scalar_type: ScalarType) -> bool {
        self.only_type == Some(scalar_type) && !self.may_be_list
    }
}

impl From<Condition<String>> for Condition<Param> {
    fn from(Condition { sql, params }: Condition<String>) -> Self {
        Self { sql, params: params.into_iter().map(Param::Text).collect() }
    }
}
