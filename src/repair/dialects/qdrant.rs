//! `{"must": [{"key": "year", "range": {"gte": 2020}}], "must_not": […], "should": […]}`

use super::shapes::{clauses, each, only, range};
use crate::repair::build::{comparison, condition};
use crate::syntax::Node;

pub(super) fn read(node: &Node<'_>) -> Option<String> {
    if let Some([must, should, must_not]) = node.slots([&["must"], &["should"], &["must_not"]]) {
        // Without its `bool`, Elasticsearch's query looks the same.
        let clause = |node: &Node<'_>| read(node).or_else(|| super::elasticsearch::read(node));
        return clauses([each(must, clause)?, each(should, clause)?, each(must_not, clause)?]);
    } else if let Some(("is_empty" | "is_null", test)) = only(node) {
        let [key] = test.slots([&["key"]])?;
        return Some(condition(key?.text()?, "$exists", "false"));
    }
    match node.slots([&["key"], &["match"], &["range", "datetime_range"]])? {
        [Some(key), None, Some(bounds)] => range(key.text()?, bounds),
        [Some(key), Some(test), None] => {
            let (operator, operand) = match only(test)? {
                ("value", operand) => ("$eq", operand),
                ("any", operand) => ("$in", operand),
                ("except", operand) => ("$nin", operand),
                _ => return None,
            };
            comparison(key.text()?, operator, &operand.to_json())
        }
        _ => None,
    }
}
