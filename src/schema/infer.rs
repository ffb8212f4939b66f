use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{Field, Schema, TimestampFormat, ValueType};
use crate::document::items;
use crate::{Canonical, ScalarRef, ScalarType};

const FEW_VALUES: usize = 20;
const SHORT_VALUE_BYTES: usize = 64;

/// Finds the narrowest schema that a stream of documents obeys.
#[derive(Clone, Debug, Default)]
pub struct Inference {
    fields: BTreeMap<String, Seen>,
}

#[derive(Clone, Debug, Default)]
struct Seen {
    value_type: Option<ValueType>,
    list: bool,
    nullable: bool,
    /// The first distinct strings.
    texts: BTreeSet<String>,
    has_repeat: bool,
    has_more: bool,
}

impl Seen {
    fn add_text(&mut self, text: &str) {
        if self.texts.contains(text) {
            self.has_repeat = true;
        } else if self.texts.len() < FEW_VALUES && text.len() <= SHORT_VALUE_BYTES {
            self.texts.insert(text.to_owned());
        } else {
            self.has_more = true;
        }
    }
}

impl Inference {
    /// Takes one more document into account.
    pub fn add(&mut self, document: &Canonical) {
        for field in document.fields() {
            let seen = self.fields.entry(field.name().to_owned()).or_default();
            let stored = field.json();
            seen.list |= stored.is_array();
            if stored.is_null() || stored.as_array().is_some_and(Vec::is_empty) {
                seen.nullable = true;
                continue;
            }
            for item in items(stored) {
                item.as_str().into_iter().for_each(|text| seen.add_text(text));
                let found = narrowest(item);
                seen.value_type =
                    Some(seen.value_type.map_or(found, |before| widen(before, found)));
            }
        }
    }

    /// The schema of the documents so far.
    pub fn schema(&self) -> Schema {
        let field = |seen: &Seen| match seen.value_type {
            None | Some(ValueType::Any) => Field::new(ValueType::Any),
            Some(value_type) => {
                Field { list: seen.list, nullable: seen.nullable, ..Field::new(value_type) }
            }
        };
        Schema {
            fields: self.fields.iter().map(|(name, seen)| (name.clone(), field(seen))).collect(),
        }
    }

    /// The schema, with the [values](Field::values) of each string field that has at most 20 short
    /// ones and repeats one. It quotes the documents.
    pub fn schema_with_values(&self) -> Schema {
        let mut schema = self.schema();
        for (field, seen) in schema.fields.values_mut().zip(self.fields.values()) {
            if field.value_type == ValueType::String && seen.has_repeat && !seen.has_more {
                field.values = seen.texts.iter().cloned().collect();
            }
        }
        schema
    }
}

fn narrowest(item: &Value) -> ValueType {
    match ScalarRef::from_json(item) {
        Some(ScalarRef::String(text)) => {
            TimestampFormat::of(text).map_or(ValueType::String, ValueType::Timestamp)
        }
        Some(number @ ScalarRef::Number(_)) if ValueType::Integer.admits(number) => {
            ValueType::Integer
        }
        Some(ScalarRef::Number(_)) => ValueType::Number,
        Some(ScalarRef::Bool(_)) => ValueType::Boolean,
        None => ValueType::Any,
    }
}

fn widen(a: ValueType, b: ValueType) -> ValueType {
    match (a.scalar_type(), b.scalar_type()) {
        _ if a == b => a,
        (Some(ScalarType::String), Some(ScalarType::String)) => ValueType::String,
        (Some(ScalarType::Number), Some(ScalarType::Number)) => ValueType::Number,
        _ => ValueType::Any,
    }
}
