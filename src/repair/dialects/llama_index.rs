//! `{"filters": [{"key": "year", "operator": ">=", "value": 2020}], "condition": "and"}`

use super::shapes::{each, word};
use crate::repair::build::{all, any, comparison, condition, not};
use crate::syntax::Node;

pub(super) fn read(node: &Node<'_>) -> Option<String> {
    // By itself, a key and a value may be two fields.
    let has_operator = node.members().iter().any(|member| member.key == "operator");
    if has_operator { one(node) } else { group(node) }
}

fn group(node: &Node<'_>) -> Option<String> {
    let [filters, joiner] = node.slots([&["filters"], &["condition"]])?;
    let parts = each(filters, |item| one(item).or_else(|| group(item)))
        .filter(|parts| !parts.is_empty())?;
    match joiner.map_or(Some("and".to_owned()), word)?.as_str() {
        "and" => Some(all(parts)),
        "or" => any(parts),
        "not" => any(parts).map(not),
        _ => None,
    }
}

fn one(node: &Node<'_>) -> Option<String> {
    let [key, operator, value] = node.slots([&["key", "field"], &["operator"], &["value"]])?;
    match operator.map_or(Some("==".to_owned()), word)?.as_str() {
        "is_empty" => Some(condition(key?.text()?, "$exists", "false")),
        operator => comparison(key?.text()?, operator, &value?.to_json()),
    }
}
