//! Reads the shapes that several dialects have in common.

use crate::repair::build::{all, any, comparison, not};
use crate::syntax::{Json, Member, Node};

/// The entry of an object that has just one.
pub(super) fn only<'n, 'a>(node: &'n Node<'a>) -> Option<(&'n str, &'n Node<'a>)> {
    let mut entries = node.given();
    entries.next().filter(|_| entries.next().is_none()).map(|only| (&*only.key, &only.value))
}

/// Every item of a list, or the one that stands in its place.
pub(super) fn each(
    node: Option<&Node<'_>>,
    read: fn(&Node<'_>) -> Option<String>,
) -> Option<Vec<String>> {
    match node {
        None => Some(Vec::new()),
        Some(Node { kind: Json::List(items), .. }) => items.iter().map(read).collect(),
        Some(one) => read(one).map(|json| vec![json]),
    }
}

/// `and`, `AND` or `FilterCondition.AND`, in lower case.
pub(super) fn word(node: &Node<'_>) -> Option<String> {
    node.text()?.rsplit('.').next().map(str::to_lowercase)
}

/// An object of `gt`, `gte`, `lt` and `lte`.
pub(super) fn range(field: &str, bounds: &Node<'_>) -> Option<String> {
    let bound = |member: &Member<'_>| {
        let is_bound = ["gt", "gte", "lt", "lte"].contains(&&*member.key);
        comparison(field, &member.key, &member.value.to_json()).filter(|_| is_bound)
    };
    let bounds: Vec<_> = bounds.given().map(bound).collect::<Option<_>>()?;
    (!bounds.is_empty()).then(|| all(bounds))
}

/// All of `must`, one of `should` if there are any, and none of `must_not`.
pub(super) fn clauses([must, should, must_not]: [Vec<String>; 3]) -> Option<String> {
    let others = any(should).into_iter().chain(must_not.into_iter().map(not));
    let parts: Vec<_> = must.into_iter().chain(others).collect();
    (!parts.is_empty()).then(|| all(parts))
}
