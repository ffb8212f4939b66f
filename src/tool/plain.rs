//! The language's own form as JSON Schema.

use serde_json::{Map, Value, json};

use super::offer::{Holds, Offer};
use super::{Flavor, words};
use crate::explain::Language;
use crate::limits;

/// Later ones are described as text, since each costs a definition.
const MAX_NARROW_GROUPS: usize = 16;
/// At most.
const BYTES_PER_CHAR: usize = 4;

pub(super) fn json_schema(offer: &Offer<'_>) -> Value {
    let filter = json!({"$ref": "#"});
    let filters = json!({"type": "array", "items": filter, "minItems": 1});
    let mut properties = Map::from_iter([
        ("$and".into(), filters.clone()),
        ("$or".into(), filters),
        ("$not".into(), filter),
    ]);
    let mut definitions = Map::new();
    let mut narrow = 0;
    for (at, group) in offer.groups.iter().enumerate() {
        let is_narrow = matches!(group.holds, Holds::Values(_) | Holds::Dates(_));
        narrow += usize::from(is_narrow);
        let description = words::holds(group.holds, Language::English);
        let name = format!("f{at}");
        let value = format!("v{at}");
        let definition = if is_narrow && narrow > MAX_NARROW_GROUPS {
            definitions.insert("text".into(), field(Holds::Strings, "string"));
            definitions.insert("string".into(), limited(Holds::Strings, limits::STRING_BYTES));
            json!({"$ref": "#/$defs/text", "description": description})
        } else {
            definitions.insert(value.clone(), limited(group.holds, limits::STRING_BYTES));
            let mut field = field(group.holds, &value);
            field["description"] = description.into();
            field
        };
        properties.extend(group.fields.iter().map(|field| (field.to_string(), reference(&name))));
        definitions.insert(name, definition);
    }
    json!({
        // Keeps the references right inside a larger schema.
        "$id": "urn:filterc:filter",
        "description": words::description(offer, Flavor::Plain),
        "type": "object",
        "properties": properties,
        "additionalProperties": false,
        "$defs": definitions,
    })
}

fn reference(definition: &str) -> Value {
    json!({"$ref": format!("#/$defs/{definition}")})
}

/// A value, or an object of operators.
fn field(holds: Holds<'_>, value: &str) -> Value {
    let value = reference(value);
    let mut operators = json!({
        "$eq": value,
        "$ne": value,
        "$in": {"type": "array", "items": value},
        "$contains": {"type": "array", "items": value, "minItems": 1},
        "$exists": {"type": "boolean"},
    });
    let text = limited(Holds::Strings, limits::BOUND_BYTES);
    let bound = match holds {
        Holds::Booleans => None,
        Holds::Integers | Holds::Numbers => Some(value.clone()),
        Holds::Anything => Some(json!({"anyOf": [text, limited(Holds::Numbers, 0)]})),
        _ => Some(text),
    };
    for (operator, bound) in ["$gt", "$gte", "$lt", "$lte"].into_iter().zip(bound.iter().cycle()) {
        operators[operator] = bound.clone();
    }
    json!({"anyOf": [value, {"type": "object", "properties": operators, "additionalProperties": false, "minProperties": 1}]})
}

/// The values that the language takes.
fn limited(holds: Holds<'_>, bytes: usize) -> Value {
    let mut kinds = holds.value_schemas();
    for kind in &mut kinds {
        match kind["type"].as_str() {
            Some("string") if kind.get("enum").is_none() => {
                kind["maxLength"] = (bytes / BYTES_PER_CHAR).into()
            }
            Some("integer" | "number") => {
                kind["minimum"] = json!(-9e18);
                kind["maximum"] = json!(9e18);
            }
            _ => {}
        }
    }
    if kinds.len() == 1 { kinds.remove(0) } else { json!({"anyOf": kinds}) }
}
