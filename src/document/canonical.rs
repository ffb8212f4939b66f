//! The one place where documents are made ready for an engine.

use std::fmt;

use serde_json::Value;

use super::{Document, values, write_sorted};
use crate::field_name::is_field_name;
use crate::wording::name;
use crate::{Number, ScalarRef};

/// As deep as `serde_json` reads.
const MAX_DEPTH: usize = 127;

/// A document's metadata in the form that every engine stores alike.
///
/// A whole `f64` that fits `i64` has become that integer, an integer outside `i64` the nearest
/// `f64`, and nothing holds U+0000. `Display` prints compact JSON with sorted keys.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Canonical(Value);

/// A field of a [`Canonical`] document that filters can name.
#[derive(Clone, Copy, Debug)]
pub struct StoredField<'a> {
    name: &'a str,
    value: &'a Value,
}

/// Why a document cannot be stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DocumentError {
    field: Option<String>,
    problem: String,
}

impl Canonical {
    /// Makes metadata canonical. Fails if it is no object, holds U+0000, or is nested deeper than
    /// `serde_json` reads.
    pub fn new(mut metadata: Value) -> Result<Self, DocumentError> {
        let Value::Object(fields) = &mut metadata else {
            return Err(DocumentError {
                field: None,
                problem: "a document must be a JSON object".into(),
            });
        };
        let faults = fields.iter_mut().filter_map(|(key, value)| {
            Some((key, check_text(key).and_then(|()| normalise(value, 1)).err()?))
        });
        match faults.min() {
            Some((key, problem)) => Err(DocumentError::new(key, problem)),
            None => Ok(Self(metadata)),
        }
    }

    /// The fields that a filter can name, sorted. Other keys, such as those with a dot, stay in
    /// the document but need no index entry.
    pub fn fields(&self) -> impl Iterator<Item = StoredField<'_>> {
        let mut fields: Vec<_> = (self.0.as_object().into_iter().flatten())
            .filter(|(name, _)| is_field_name(name))
            .map(|(name, value)| StoredField { name, value })
            .collect();
        fields.sort_unstable_by_key(|field| field.name);
        fields.into_iter()
    }

    /// The whole document, always an object.
    pub fn as_value(&self) -> &Value {
        &self.0
    }

    /// The whole document, always an object.
    pub fn into_value(self) -> Value {
        self.0
    }
}

fn normalise(value: &mut Value, depth: usize) -> Result<(), &'static str> {
    match value {
        Value::Null | Value::Bool(_) => Ok(()),
        Value::String(text) => check_text(text),
        Value::Number(number) => {
            *value = Number::from_json(number)
                .ok_or("holds a number too large for a 64-bit float")?
                .into();
            Ok(())
        }
        _ if depth == MAX_DEPTH => Err("is nested more than 127 deep"),
        Value::Array(items) => items.iter_mut().try_for_each(|item| normalise(item, depth + 1)),
        Value::Object(map) => map
            .iter_mut()
            .try_for_each(|(key, item)| check_text(key).and(normalise(item, depth + 1))),
    }
}

fn check_text(text: &str) -> Result<(), &'static str> {
    if text.contains('\0') { Err("holds U+0000, which cannot be stored") } else { Ok(()) }
}

impl Document for Canonical {
    #[inline]
    fn any_value(&self, field: &str, test: impl FnMut(ScalarRef<'_>) -> bool) -> Option<bool> {
        self.0.any_value(field, test)
    }
}

impl fmt::Display for Canonical {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        write_sorted(&self.0, usize::MAX, &mut text);
        f.write_str(&text)
    }
}

impl<'a> StoredField<'a> {
    /// The name of the field.
    pub fn name(self) -> &'a str {
        self.name
    }

    /// The field as stored.
    pub fn json(self) -> &'a Value {
        self.value
    }

    /// The distinct values of the field, sorted by type and then by value.
    pub fn values(self) -> Vec<ScalarRef<'a>> {
        let mut values: Vec<_> = values(self.value).collect();
        values.sort_unstable();
        values.dedup();
        values
    }

    /// [`values`](Self::values), one non-empty list per type. A range sees only one such list.
    pub fn values_by_type(self) -> Vec<Vec<ScalarRef<'a>>> {
        self.values()
            .chunk_by(|a, b| a.scalar_type() == b.scalar_type())
            .map(<[_]>::to_vec)
            .collect()
    }
}

impl DocumentError {
    /// For a backend that cannot store a field. `problem` continues "the field `x` …".
    pub fn new(field: &str, problem: impl Into<String>) -> Self {
        Self { field: Some(field.to_owned()), problem: problem.into() }
    }

    /// The top-level field at fault, if there is one.
    pub fn field(&self) -> Option<&str> {
        self.field.as_deref()
    }
}

impl fmt::Display for DocumentError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.field {
            Some(field) => write!(f, "the field {} {}", name(field), self.problem),
            None => f.write_str(&self.problem),
        }
    }
}

impl std::error::Error for DocumentError {}
