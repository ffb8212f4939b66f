//! Reads text that is neither JSON nor the text form, but was meant as a filter.

mod cursor;
mod infix;
mod literal;
mod mongo_shell;
mod odata;
mod sql;
mod tokens;
mod wrappers;

use crate::syntax::{Json, Member, Node, json};
use tokens::{Colon, tokens};

/// What the text may mean, as JSON that may still have faults, each with its label. The likeliest
/// comes first.
pub(super) fn readings(text: &str) -> Vec<(String, String)> {
    let mut readings = Vec::new();
    for (text, unwrapping) in wrappers::unwrapped(text) {
        let mut add = |json: Option<String>, label: &str| {
            readings.extend(json.map(|json| (json, format!("{label}{unwrapping}"))));
        };
        if !text.starts_with('{') {
            let json = tokens(&text, Colon::InWords).and_then(|tokens| infix::read(&tokens));
            let tree = json.as_deref().and_then(|json| json::parse(json).ok());
            let label = if tree.is_some_and(|tree| negates(&tree)) {
                "the same in our language (unlike SQL, a negation keeps documents without the field)"
            } else {
                "the same in our language"
            };
            add(json, label);
        }
        // Every quote escaped: it was cut out of a JSON string.
        let is_escaped = text.find('"').is_some_and(|at| text[..at].ends_with('\\'));
        let text = if is_escaped { text.replace("\\\"", "\"") } else { text };
        let json = tokens(&text, Colon::IsSign).and_then(|tokens| literal::read(&tokens));
        add(json, "the same as valid JSON");
    }
    readings
}

/// `IS NOT NULL` does not count: it asks for the field.
fn negates(filter: &Node<'_>) -> bool {
    let is_negation = |member: &Member<'_>| {
        ["$not", "$ne", "$nin", "$ncontains"].contains(&&*member.key)
            && !matches!(member.value.kind, Json::Null)
    };
    filter.members().iter().any(|member| is_negation(member) || negates(&member.value))
        || filter.items().iter().any(negates)
}
