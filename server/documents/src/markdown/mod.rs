//! Markdown, which is stored as it is written.

mod frontmatter;
mod okf;

use serde_json::Value;

use super::{Extracted, Losses};

/// Fields that are ours to set.
const DERIVED: [&str; 3] = ["source", "last_modified", "pageNumber"];

pub fn read(text: &str, may_be_concept: bool, losses: &mut Losses) -> Extracted {
    let mut warnings = Vec::new();
    let (front, body) = frontmatter::split(text, &mut warnings);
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
    let mut extracted =
        Extracted::of_text(if body.trim().is_empty() { stand_in() } else { body.to_owned() });

    let is_scalar = |value: &Value| value.is_string() || value.is_number() || value.is_boolean();
    for (key, value) in &front {
        let value = match (key.as_str(), value) {
            ("readers", _) => {
                let warning = "`readers` in frontmatter restricts nothing; put them into a sidecar";
                warnings.push(warning.to_owned());
                continue;
            }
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
    extracted.titled()
}
