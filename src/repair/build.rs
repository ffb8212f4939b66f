//! Writes filters as JSON text, from parts that are JSON text.

use super::spelling::spelled_differently;

pub(crate) fn all(mut parts: Vec<String>) -> String {
    match parts.len() {
        0 => "{}".to_owned(),
        1 => parts.remove(0),
        _ => format!(r#"{{"$and":[{}]}}"#, joined(parts)),
    }
}

/// No alternatives could mean everything or nothing.
pub(crate) fn any(mut parts: Vec<String>) -> Option<String> {
    match parts.len() {
        0 | 1 => parts.pop(),
        _ => Some(format!(r#"{{"$or":[{}]}}"#, joined(parts))),
    }
}

pub(crate) fn not(filter: String) -> String {
    format!(r#"{{"$not":{filter}}}"#)
}

/// The filter that no document passes.
pub(crate) fn never() -> String {
    not(all(Vec::new()))
}

pub(crate) fn condition(field: &str, operator: &str, operand: &str) -> String {
    format!("{{{}:{{{}:{operand}}}}}", quoted(field), quoted(operator))
}

/// The condition for another language's operator, such as `>=`, `not in` or `FilterOperator.GTE`.
pub(super) fn comparison(field: &str, operator: &str, operand: &str) -> Option<String> {
    Some(condition(field, spelled_differently(operator.rsplit('.').next()?)?, operand))
}

pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub(crate) fn joined(parts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    parts.into_iter().map(|part| part.as_ref().to_owned()).collect::<Vec<_>>().join(",")
}
