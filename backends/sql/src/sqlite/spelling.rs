//! How SQLite spells lists, names and indexes.

use filterc_backend::sql::{Bindings, Param, PlaceholderSigns};

use super::misread;
use crate::indexes::index_name;
use crate::terms::{SHORT_LIST, among, quoted};

pub const SIGNS: PlaceholderSigns = PlaceholderSigns { numbered: '?', named: ':' };
/// SQLite allows 32,766 variables. So once there are this many, even a short list is bound as one.
const MANY_PARAMS: usize = 1_000;

/// Whether so many values are bound one by one.
pub fn is_short(values: usize, bindings: &Bindings) -> bool {
    values <= SHORT_LIST && bindings.count() <= MANY_PARAMS
}

/// The right-hand side of a test for one of `params`, each wrapped in `decode`.
pub fn one_of(bindings: &mut Bindings, params: Vec<Param>, decode: fn(&str) -> String) -> String {
    if is_short(params.len(), bindings) {
        return among(params.into_iter().map(|param| decode(&bindings.bind(param))));
    }
    let json = |param: &Param| match param {
        Param::Real(real) => misread::safe_text(*real),
        other => serde_json::json!(other).to_string(),
    };
    let list = format!("[{}]", params.iter().map(json).collect::<Vec<_>>().join(","));
    format!("IN (SELECT {} FROM json_each({}))", decode("atom"), bindings.bind(Param::Text(list)))
}

/// In double quotes, a name that the table lacks would be read as a string.
pub fn identifier(name: &str) -> String {
    quoted(name, '`')
}

/// An alias for a subquery's table that does not hide the caller's.
pub fn alias_besides(table: Option<&str>) -> &'static str {
    if table.is_some_and(|table| table.eq_ignore_ascii_case("fv")) { "fv2" } else { "fv" }
}

/// `name` tells it from the table's other indexes. A schema goes before the index, not the table.
pub fn create_index(table: &[String], name: &[&str], key: &str) -> Option<String> {
    let (table, schema) = table.split_last()?;
    let schema: String = schema.iter().map(|part| identifier(part) + ".").collect();
    let name = index_name(&[&[table.as_str()], name].concat());
    Some(format!("CREATE INDEX IF NOT EXISTS {schema}{name} ON {} ({key})", identifier(table)))
}
