//! SQLite: a condition on typed columns, on a JSON column, or on a side table of indexed values.

mod columns;
#[cfg(feature = "rusqlite")]
mod driver;
mod json_column;
mod json_value;
mod misread;
mod side_table;

use crate::Param;
use crate::indexes::index_name;
use crate::parameters::Bindings;
use crate::terms::{self, SHORT_LIST, among};
pub(crate) use columns::{column_index, on_column};
pub use json_column::Sqlite;
pub(crate) use json_column::{Source, json_index};
pub use side_table::{SideRow, SideTable};

/// SQLite allows 32,766 variables. So once there are this many, even a short list is bound as one.
const MANY_PARAMS: usize = 1_000;

/// The right-hand side of a test for one of `params`, each wrapped in `decode`.
fn one_of(bindings: &mut Bindings, params: Vec<Param>, decode: fn(&str) -> String) -> String {
    if params.len() <= SHORT_LIST && bindings.count() <= MANY_PARAMS {
        return among(params.into_iter().map(|param| decode(&bindings.bind(param))));
    }
    let json = |param: &Param| match param {
        Param::Real(real) => misread::safe_text(*real),
        other => serde_json::json!(other).to_string(),
    };
    let list = format!("[{}]", params.iter().map(json).collect::<Vec<_>>().join(","));
    format!("IN (SELECT {} FROM json_each({}))", decode("atom"), bindings.bind(Param::Text(list)))
}

fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// In double quotes, a name that the table lacks would be read as a string.
pub(crate) fn identifier(name: &str) -> String {
    format!("`{}`", name.replace('`', "``").replace('\0', "\u{fffd}"))
}

/// An alias for a subquery's table that does not hide the caller's.
fn alias_besides(table: Option<&str>) -> &'static str {
    if table.is_some_and(|table| table.eq_ignore_ascii_case("fv")) { "fv2" } else { "fv" }
}

/// `name` tells it from the table's other indexes. A schema goes before the index, not the table.
fn create_index(table: &[String], name: &[&str], key: &str) -> Option<String> {
    let (table, schema) = table.split_last()?;
    let schema: String = schema.iter().map(|part| terms::identifier(part) + ".").collect();
    let name = index_name(&[&[table.as_str()], name].concat());
    Some(format!(
        "CREATE INDEX IF NOT EXISTS {schema}{name} ON {} ({key})",
        terms::identifier(table)
    ))
}
