//! Markdown, which is stored as it is written, but for its comments.

mod comments;
mod frontmatter;
mod okf;

use anyhow::{Result, ensure};
use serde_json::{Map, Value};

use super::{Extracted, Losses};

/// Fields that are ours to set.
const DERIVED: [&str; 3] = ["source", "last_modified", "pageNumber"];

pub fn read(text: &str, may_be_concept: bool, losses: &mut Losses) -> Result<Extracted> {
    let mut warnings = Vec::new();
    let (front, body) = frontmatter::split(text, &mut warnings);
    ensure!(
        !names_readers(&front),
        "`readers` in frontmatter restricts nothing; move them into a sidecar"
    );
    let body = comments::leave_out(body, losses);
    // A page that is all frontmatter still says something in its title and description, or its type.
    let stand_in = || {
        let field = |key| front.get(key).and_then(Value::as_str);
        let said: Vec<_> = ["title", "description"].into_iter().filter_map(field).collect();
        if said.is_empty() {
            field("type").unwrap_or_default().to_owned()
        } else {
            said.join("\n\n")
        }
    };
    let mut extracted = Extracted::of_text(if body.trim().is_empty() { stand_in() } else { body });

    let is_scalar = |value: &Value| value.is_string() || value.is_number() || value.is_boolean();
    for (key, value) in &front {
        let value = match (key.as_str(), value) {
            (key, _) if key.starts_with("okf_") || DERIVED.contains(&key) => continue,
            ("tags", Value::String(tags)) => {
                tags.split(',').map(str::trim).filter(|tag| !tag.is_empty()).collect()
            }
            (_, Value::Array(items)) if items.iter().all(is_scalar) => value.clone(),
            (_, Value::String(_) | Value::Number(_) | Value::Bool(_)) => value.clone(),
            _ => continue,
        };
        extracted.metadata.insert(key.clone(), value);
    }
    if may_be_concept && extracted.metadata.contains_key("type") {
        extracted.metadata.extend(okf::fields(&front, &mut warnings));
    }
    warnings.into_iter().for_each(|warning| losses.warn(warning));
    Ok(extracted.titled())
}

fn names_readers(fields: &Map<String, Value>) -> bool {
    fields.iter().any(|(key, value)| {
        let is_readers = ["readers", "reader"].contains(&key.trim().to_lowercase().as_str());
        is_readers || value.as_object().is_some_and(names_readers)
    })
}
