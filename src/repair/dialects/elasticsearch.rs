//! `{"bool": {"filter": [{"term": {"type": "memo"}}, {"range": {"year": {"gte": 2020}}}]}}`

use super::shapes::{clauses, each, only, range};
use crate::repair::build::condition;
use crate::repair::spelling::spelled_differently;
use crate::syntax::Node;

pub(super) fn read(node: &Node<'_>) -> Option<String> {
    let (query, body) = only(node)?;
    match query {
        "query" => read(body),
        "constant_score" => read(body.slots([&["filter"], &["boost"]])?[0]?),
        "bool" => bool_query(body),
        "exists" => Some(condition(name(body.slots([&["field"]])?[0]?.text()?), "$ne", "null")),
        _ => on_field(query, body),
    }
}

pub(super) fn label(query: &Node<'_>) -> String {
    let label = "read as Elasticsearch's query, on whole values";
    if only_ranks_by_should(query) {
        format!("{label} (differs where no `should` holds: those documents are left out)")
    } else {
        label.to_owned()
    }
}

fn only_ranks_by_should(node: &Node<'_>) -> bool {
    let has = |key: &str| node.given().any(|member| member.key == key);
    (has("should") && (has("must") || has("filter")) && !has("minimum_should_match"))
        || node.members().iter().any(|member| only_ranks_by_should(&member.value))
        || node.items().iter().any(only_ranks_by_should)
}

/// Beside `must`, Elasticsearch only ranks by `should`. Whoever writes a filter means it to count.
fn bool_query(body: &Node<'_>) -> Option<String> {
    let keys: [&[&str]; 6] =
        [&["must"], &["filter"], &["should"], &["must_not"], &["minimum_should_match"], &["boost"]];
    let [must, filter, should, must_not, at_least, _] = body.slots(keys)?;
    let required = [each(must, read)?, each(filter, read)?].concat();
    clauses([required, each(should, read)?, each(must_not, read)?])
        .filter(|_| at_least.is_none_or(|count| count.to_json().trim_matches('"') == "1"))
}

fn on_field(query: &str, body: &Node<'_>) -> Option<String> {
    // With an operator in it, `term` or `range` is a field.
    let (field, operand) = only(body)
        .filter(|(key, _)| !key.starts_with('$') && spelled_differently(key).is_none())?;
    let long_form = operand.slots([&["value", "query"], &["boost"]]).and_then(|[value, _]| value);
    let operator = match query {
        "range" => return range(name(field), operand),
        "term" | "match" | "match_phrase" => "$eq",
        "terms" => "$in",
        "prefix" => "$startswith",
        _ => return None,
    };
    Some(condition(name(field), operator, &long_form.unwrap_or(operand).to_json()))
}

fn name(field: &str) -> &str {
    field.strip_suffix(".keyword").unwrap_or(field)
}
