//! How PostgreSQL spells parameters, names, constants and the parts of JSON.

use std::borrow::Borrow;
use std::collections::HashSet;

use filterc_backend::sql::{Bindings, Param, Placeholders};

use crate::indexes::index_name;
use crate::terms::quoted;

/// Every parameter is text, so no driver can round a number or read a date.
pub fn bind(bindings: &mut Bindings, text: String) -> String {
    let mark = bindings.bind(Param::Text(text));
    match bindings.placeholders() {
        // SQLAlchemy finds no parameter before a colon.
        Placeholders::Named => format!("CAST({mark} AS text)"),
        _ => format!("{mark}::text"),
    }
}

/// A `text[]` of at least two items, or of one that is not empty, from one parameter. The planner
/// folds this into a constant, which it does not do for a cast from an array literal.
pub fn bind_list(bindings: &mut Bindings, items: &[impl Borrow<str>]) -> String {
    let mut separator = '\n';
    if items.iter().any(|item| item.borrow().contains(separator)) {
        // A filter is too short to hold every character.
        let used: HashSet<_> = items.iter().flat_map(|item| item.borrow().chars()).collect();
        separator = ('\u{1}'..=char::MAX).find(|c| !used.contains(c)).unwrap_or(separator);
    }
    let joined = bind(bindings, items.join(separator.to_string().as_str()));
    format!("string_to_array({joined}, chr({}))", u32::from(separator))
}

/// A string constant that means the same under any `standard_conforming_strings`, and in which no
/// driver can see a placeholder.
pub fn literal(text: &str) -> String {
    let is_plain = |c: char| !c.is_control() && !matches!(c, '\'' | '\\' | '%' | '$' | '?' | ':');
    if text.chars().all(is_plain) {
        return format!("'{text}'");
    }
    let escape = |c| if is_plain(c) { c.to_string() } else { format!("\\u{:04x}", u32::from(c)) };
    format!("E'{}'", text.chars().map(escape).collect::<String>())
}

/// A quoted name in which no driver can see a placeholder.
pub fn identifier(name: &str) -> String {
    const SIGNS: [char; 3] = ['%', '?', ':'];
    let quoted = quoted(name, '"');
    if !name.contains(SIGNS) {
        return quoted;
    }
    let escape = |c: char| {
        if c == '\\' || SIGNS.contains(&c) {
            format!("\\{:04x}", u32::from(c))
        } else {
            c.to_string()
        }
    };
    format!("U&{}", quoted.chars().map(escape).collect::<String>())
}

/// `name` tells it from the table's other indexes.
pub fn create_index(table: &[String], name: &[&str], definition: &str) -> String {
    let name = index_name(&[&[table.last().map_or("", String::as_str)], name].concat());
    let table: Vec<_> = table.iter().map(|part| identifier(part)).collect();
    format!("CREATE INDEX IF NOT EXISTS {name} ON {} {definition}", table.join("."))
}
