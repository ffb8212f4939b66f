//! JSON in the filter language of another system.
//!
//! A dialect reads a filter whole or not at all: a key that it does not know may be a condition.

mod django;
mod elasticsearch;
mod haystack;
mod langchain;
mod llama_index;
mod qdrant;
mod shapes;

use super::build::{all, joined, quoted};
use crate::Filter;
use crate::syntax::{Json, Node};
use shapes::Read;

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
            ("$and" | "$or", Json::List(items)) => {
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
