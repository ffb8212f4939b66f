//! Reads text that is neither JSON nor the text form, but was meant as a filter.

mod cursor;
mod infix;
mod literal;
mod mongo_shell;
mod odata;
mod sql;
mod tokens;
mod wrappers;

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
            add(json, "the same in our language");
        }
        // Every quote escaped: it was cut out of a JSON string.
        let is_escaped = text.find('"').is_some_and(|at| text[..at].ends_with('\\'));
        let text = if is_escaped { text.replace("\\\"", "\"") } else { text };
        let json = tokens(&text, Colon::IsSign).and_then(|tokens| literal::read(&tokens));
        add(json, "the same as valid JSON");
    }
    readings
}
