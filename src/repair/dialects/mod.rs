//! JSON in the filter language of another system.
//!
//! A dialect reads a filter whole or not at all: a key that it does not know may be a condition.

mod django;
mod elasticsearch;
mod haystack;
mod langchain;
mod llama_index;
mod qdrant;

use super::build::{all, any, comparison, not};
use super::{joined, quoted};
use crate::Filter;
use crate::syntax::{Kind, Member, Node};

type Read = fn(&Node<'_>) -> Option<String>;

const DIALECTS: [(Read, &str); 5] = [
    (haystack::read, "Haystack's conditions"),
    (llama_index::read, "LlamaIndex's filters"),
    (langchain::read, "LangChain's query"),
    (qdrant::read, "Qdrant's filter"),
    (elasticsearch::read, "Elasticsearch's query, on whole values"),
];

/// The filter in our JSON, which may still have faults, and the dialect that it had.
pub(super) fn translate(node: &Node<'_>) -> Option<(String, &'static str)> {
    if let Some(whole) = DIALECTS.iter().find_map(|(read, name)| Some((read(node)?, *name))) {
        return Some(whole);
    }
    let mut dialect = None;
    let inner = |node: &Node<'_>, dialect: &mut Option<_>| match translate(node) {
        Some((json, name)) => {
            *dialect = Some(name);
            json
        }
        None => node.to_json(),
    };
    let mut entries = Vec::new();
    for member in node.members() {
        let value = match (&*member.key, &member.value.kind) {
            ("$and" | "$or", Kind::List(items)) => {
                format!("[{}]", joined(items.iter().map(|item| inner(item, &mut dialect))))
            }
            ("$not", _) => inner(&member.value, &mut dialect),
            _ => member.value.to_json(),
        };
        entries.push(match django::lookup(member) {
            Some(lookup) => {
                dialect = Some("Django's lookups");
                lookup
            }
            None => format!("{{{}:{value}}}", quoted(&member.key)),
        });
    }
    Some((all(entries), dialect?))
}

/// Whether the filter takes parts of a dialect, which could not be read, for fields.
pub(super) fn has_remains(filter: &Filter) -> bool {
    let fields = filter.fields();
    let has = |names: &[&str]| names.iter().any(|name| fields.contains(name));
    fields.iter().any(|field| field.ends_with("()"))
        || (has(&["field", "key", "attribute"])
            && has(&["operator", "op", "comparator"])
            && has(&["value"]))
}

/// The entry of an object that has just one.
fn only<'n, 'a>(node: &'n Node<'a>) -> Option<(&'n str, &'n Node<'a>)> {
    let mut entries = node.given();
    entries.next().filter(|_| entries.next().is_none()).map(|only| (&*only.key, &only.value))
}

/// Every item of a list, or the one that stands in its place.
fn each(node: Option<&Node<'_>>, read: Read) -> Option<Vec<String>> {
    match node {
        None => Some(Vec::new()),
        Some(Node { kind: Kind::List(items), .. }) => items.iter().map(read).collect(),
        Some(one) => read(one).map(|json| vec![json]),
    }
}

/// `and`, `AND` or `FilterCondition.AND`, in lower case.
fn word(node: &Node<'_>) -> Option<String> {
    node.text()?.rsplit('.').next().map(str::to_lowercase)
}

/// An object of `gt`, `gte`, `lt` and `lte`.
fn range(field: &str, bounds: &Node<'_>) -> Option<String> {
    let bound = |member: &Member<'_>| {
        let is_bound = ["gt", "gte", "lt", "lte"].contains(&&*member.key);
        comparison(field, &member.key, &member.value.to_json()).filter(|_| is_bound)
    };
    let bounds: Vec<_> = bounds.given().map(bound).collect::<Option<_>>()?;
    (!bounds.is_empty()).then(|| all(bounds))
}

/// All of `must`, one of `should` if there are any, and none of `must_not`.
fn clauses([must, should, must_not]: [Vec<String>; 3]) -> Option<String> {
    let others = any(should).into_iter().chain(must_not.into_iter().map(not));
    let parts: Vec<_> = must.into_iter().chain(others).collect();
    (!parts.is_empty()).then(|| all(parts))
}
