//! The self-query language, `and(eq("type", "memo"), gt("year", 2020))`, as read into
//! `{"and()": [{"eq()": […]}, …]}`; and its `Operation` and `Comparison` objects.

use super::shapes::{only, word};
use crate::repair::build::{all, any, comparison, not};
use crate::syntax::Node;

const COMPARATORS: [&str; 10] =
    ["eq", "ne", "gt", "gte", "lt", "lte", "in", "nin", "contain", "contains"];

pub(super) fn read(node: &Node<'_>) -> Option<String> {
    if let Some([Some(comparator), Some(attribute), Some(value)]) =
        node.slots([&["comparator"], &["attribute"], &["value"]])
    {
        return compare(&word(comparator)?, attribute, value);
    }
    let (function, arguments) = match node.slots([&["operator"], &["arguments"]]) {
        Some([Some(operator), Some(arguments)]) => (word(operator)?, arguments.items()),
        _ => {
            only(node).map(|(function, arguments)| (function.to_lowercase(), arguments.items()))?
        }
    };
    let parts = || arguments.iter().map(read).collect::<Option<Vec<_>>>();
    match (function.trim_end_matches("()"), arguments) {
        ("and", [_, ..]) => parts().map(all),
        ("or", _) => any(parts()?),
        ("not", _) => any(parts()?).map(not),
        (comparator, [attribute, value]) => compare(comparator, attribute, value),
        _ => None,
    }
}

fn compare(comparator: &str, attribute: &Node<'_>, value: &Node<'_>) -> Option<String> {
    comparison(attribute.text()?, comparator, &date(value).unwrap_or(value).to_json())
        .filter(|_| COMPARATORS.contains(&comparator))
}

/// The string in `{"date": "2024-01-01", "type": "date"}`, or in the same with `datetime`.
pub(crate) fn date<'n, 'a>(value: &'n Node<'a>) -> Option<&'n Node<'a>> {
    let [date, kind] = value.slots([&["date", "datetime"], &["type"]])?;
    let is_date = matches!(kind?.text()?, "date" | "datetime");
    date.filter(|date| is_date && date.text().is_some())
}
