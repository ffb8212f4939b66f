//! JSON in the filter language of another system.
//!
//! A dialect reads a filter whole or not at all: a key that it does not know may be a condition.
//! Those of [`Dialect`] serve translations and repairs, and the others only repairs.

mod dialect;
mod difference;
mod django;
mod dollar;
mod elasticsearch;
mod haystack;
mod langchain;
mod langchain_js;
mod llama_index;
mod mongodb;
mod qdrant;
mod reader;
mod self_query;
mod shapes;

use super::build::{all, joined, quoted};
use crate::Filter;
use crate::syntax::{Json, Node};
pub use dialect::Dialect;
pub(crate) use difference::labelled;
pub use difference::{Difference, Stored};
pub(crate) use reader::{Mode, Reader, untranslatable};
pub(super) use self_query::date as self_query_date;

/// A filter that is in one dialect from top to bottom. Those with `$` operators are so near our
/// own language that their faults are repaired one by one.
fn guess_whole(node: &Node<'_>) -> Option<(String, String)> {
    let read_as = |dialect: Dialect| {
        let mut reader = Reader::new(Mode::Guess, None);
        let json = dialect.read(&mut reader, node).ok()?;
        Some((json, labelled(&dialect.label(), &reader.differences)))
    };
    read_as(Dialect::Haystack)
        .or_else(|| read_as(Dialect::LlamaIndex))
        .or_else(|| Some((self_query::read(node)?, "read as LangChain's query".to_owned())))
        .or_else(|| read_as(Dialect::Qdrant))
        .or_else(|| Some((elasticsearch::read(node)?, elasticsearch::label(node))))
}

/// The filter in our JSON, which may still have faults, and a label that names its dialects.
pub(super) fn guess(node: &Node<'_>) -> Option<(String, String)> {
    if let Some(whole) = guess_whole(node) {
        return Some(whole);
    }
    let mut labels = Vec::new();
    let inner = |node: &Node<'_>, labels: &mut Vec<String>| match guess(node) {
        Some((json, label)) => {
            labels.push(label);
            json
        }
        None => node.to_json(),
    };
    let mut entries = Vec::new();
    for member in node.members() {
        let value = match (&*member.key, &member.value.kind) {
            ("$and" | "$or", Json::List(items)) => {
                format!("[{}]", joined(items.iter().map(|item| inner(item, &mut labels))))
            }
            ("$not", _) => inner(&member.value, &mut labels),
            _ => member.value.to_json(),
        };
        entries.push(match django::lookup(member) {
            Some(lookup) => {
                labels.push("read as Django's lookups".to_owned());
                lookup
            }
            None => format!("{{{}:{value}}}", quoted(&member.key)),
        });
    }
    labels.sort();
    labels.dedup();
    (!labels.is_empty()).then(|| (all(entries), labels.join(", ")))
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
