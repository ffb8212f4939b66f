use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{Field, Schema, TimestampFormat, ValueType};
use crate::field_name::is_field_name;
use crate::{Content, Record, ScalarRef, ScalarType};

const FEW_VALUES: usize = 20;
const SHORT_VALUE_BYTES: usize = 64;

/// Finds the narrowest schema that a stream of documents obeys.
#[derive(Clone, Debug, Default)]
pub struct Inference {
    fields: HashMap<String, Seen>,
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
    fn add(&mut self, stored: &impl Content) {
        self.list |= stored.is_list();
        if stored.is_blank() {
            self.nullable = true;
            return;
        }
        if !self.has_more {
            stored.values().for_each(|value| self.add_text(value));
        }
        if self.value_type.is_some_and(|so_far| so_far.admits_items(stored)) {
            return;
        }
        let without_type = stored.types().filter(Option::is_none).map(|_| ValueType::Any);
        let found = stored.values().map(narrowest).chain(without_type);
        self.value_type = found.chain(self.value_type).reduce(widen);
    }

    fn add_text(&mut self, value: ScalarRef<'_>) {
        let ScalarRef::String(text) = value else { return };
        if self.texts.contains(text) {
            self.has_repeat = true;
        } else if self.texts.len() < FEW_VALUES && text.len() <= SHORT_VALUE_BYTES {
            self.texts.insert(text.to_owned());
        } else {
            self.has_more = true;
        }
    }

    fn field(&self) -> Field {
        match self.value_type {
            None | Some(ValueType::Any) => Field::new(ValueType::Any),
            Some(value_type) => {
                Field { list: self.list, nullable: self.nullable, ..Field::new(value_type) }
            }
        }
    }

    fn field_with_values(&self) -> Field {
        let mut field = self.field();
        if field.value_type == ValueType::String && self.has_repeat && !self.has_more {
            field.values = self.texts.iter().cloned().collect();
        }
        field
    }
}

impl Inference {
    /// Takes one more document into account.
    pub fn add(&mut self, document: &impl Record) {
        for (name, stored) in document.entries() {
            if let Some(seen) = self.fields.get_mut(name) {
                seen.add(&stored);
            } else if is_field_name(name) {
                self.fields.entry(name.to_owned()).or_default().add(&stored);
            }
        }
    }

    /// The schema of the documents so far.
    pub fn schema(&self) -> Schema {
        self.schema_of(Seen::field)
    }

    /// The schema, with the [values](Field::values) of each string field that has at most 20 short
    /// ones and repeats one. It quotes the documents.
    pub fn schema_with_values(&self) -> Schema {
        self.schema_of(Seen::field_with_values)
    }

    fn schema_of(&self, field: fn(&Seen) -> Field) -> Schema {
        let fields = self.fields.iter().map(|(name, seen)| (name.clone(), field(seen)));
        Schema { fields: fields.collect() }
    }
}

fn narrowest(value: ScalarRef<'_>) -> ValueType {
    match value {
        ScalarRef::String(text) => {
            TimestampFormat::of(text).map_or(ValueType::String, ValueType::Timestamp)
        }
        ScalarRef::Number(_) if ValueType::Integer.admits(value) => ValueType::Integer,
        ScalarRef::Number(_) => ValueType::Number,
        ScalarRef::Bool(_) => ValueType::Boolean,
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
