//! `{"operator": "AND", "conditions": [{"field": "meta.year", "operator": ">=", "value": 2020}]}`

use super::shapes::{each, word};
use crate::repair::build::{all, any, comparison, not};
use crate::syntax::Node;

pub(super) fn read(node: &Node<'_>) -> Option<String> {
    if let Some([Some(field), Some(operator), value]) =
        node.slots([&["field"], &["operator", "op"], &["value", "values"]])
    {
        let has_value = node.members().len() > 2;
        let operand = value.map_or("null".to_owned(), Node::to_json);
        return comparison(field.text()?, operator.text()?, &operand).filter(|_| has_value);
    }
    let [operator, conditions] = node.slots([&["operator", "logic"], &["conditions"]])?;
    let parts = each(conditions, read).filter(|parts| !parts.is_empty())?;
    match operator.map_or(Some("and".to_owned()), word)?.as_str() {
        "and" => Some(all(parts)),
        "or" => any(parts),
        "not" => Some(not(all(parts))),
        _ => None,
    }
}
