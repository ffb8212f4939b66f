//! SQLite: a condition on a JSON column, or on a side table of indexed values.

#[cfg(feature = "rusqlite")]
mod driver;
mod json_column;
mod side_table;

use filterc::Scalar;
use serde::Serialize;

pub use json_column::Sqlite;
pub use side_table::{SideRow, SideTable};

/// SQLite allows 32,766 variables. So a list is bound as one JSON array if it is longer than this,
/// or once there are [`MANY_PARAMS`].
const SHORT_LIST: usize = 8;
const MANY_PARAMS: usize = 1_000;

/// A value to bind in SQLite. With the `rusqlite` feature it implements `ToSql`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Param {
    /// Bind as `INTEGER`.
    Integer(i64),
    /// Bind as `REAL`.
    Real(f64),
    /// Bind as `TEXT`.
    Text(String),
}

impl From<&Scalar> for Param {
    fn from(value: &Scalar) -> Self {
        match value {
            Scalar::Bool(value) => Self::Integer((*value).into()),
            Scalar::Number(number) => {
                number.as_i64().map_or(Self::Real(number.to_f64()), Self::Integer)
            }
            Scalar::String(text) => Self::Text(text.clone()),
        }
    }
}

/// The parameters of one condition.
struct Bindings {
    first: usize,
    params: Vec<Param>,
}

impl Bindings {
    fn starting_at(first: usize) -> Self {
        Self { first, params: Vec::new() }
    }

    fn bind(&mut self, param: Param) -> String {
        let placeholder = format!("?{}", self.first.saturating_add(self.params.len()));
        self.params.push(param);
        placeholder
    }

    /// The right-hand side of a test for one of `params`, each wrapped in `decode`.
    fn one_of(&mut self, params: Vec<Param>, decode: fn(&str) -> String) -> String {
        if params.len() > SHORT_LIST || self.params.len() > MANY_PARAMS {
            let list = self.bind(Param::Text(serde_json::json!(params).to_string()));
            return format!("IN (SELECT {} FROM json_each({list}))", decode("atom"));
        }
        let items: Vec<_> = params.into_iter().map(|param| decode(&self.bind(param))).collect();
        match items.as_slice() {
            [only] => format!("= {only}"),
            _ => format!("IN ({})", items.join(", ")),
        }
    }
}

fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// An alias for a subquery's table that does not hide the caller's.
fn alias_besides(table: Option<&str>) -> &'static str {
    if table.is_some_and(|table| table.eq_ignore_ascii_case("fv")) { "fv2" } else { "fv" }
}
