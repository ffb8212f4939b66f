//! What a collection's fields hold, as its owner declares it.
//!
//! A backend that is given a schema may emit simpler queries. They are exact on documents that
//! obey the schema, which [`Schema::check`] tests. Any field may be missing, and a field that is
//! not declared may hold anything.

mod error;
mod infer;
mod timestamp;

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::wording::{excerpt, name};
use crate::{Canonical, Content, DocumentError, ScalarRef, ScalarType};
pub use error::SchemaError;
pub use infer::Inference;
pub use timestamp::TimestampFormat;
pub(crate) use timestamp::{civil_time, micros_of};

const VERSION: u32 = 1;

/// The declared fields of a collection. `Display` prints the schema file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schema {
    fields: BTreeMap<String, Field>,
}

/// What one field holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    value_type: ValueType,
    list: bool,
    nullable: bool,
    values: Vec<String>,
}

/// The type of a field's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueType {
    /// Any strings.
    String,
    /// Strings that are valid UTC dates or times in one format.
    Timestamp(TimestampFormat),
    /// Whole numbers strictly between −2^53 and 2^53.
    Integer,
    /// Any numbers.
    Number,
    /// Booleans.
    Boolean,
    /// No promise.
    Any,
}

/// A field as the schema file spells it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct FieldEntry {
    #[serde(rename = "type")]
    value_type: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    format: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    list: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    nullable: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    values: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"an object with "version" and "fields""#)]
struct SchemaFile {
    version: u32,
    fields: BTreeMap<String, FieldEntry>,
}

impl Schema {
    /// Reads a schema file.
    pub fn from_json(text: &str) -> Result<Self, SchemaError> {
        let file: SchemaFile =
            serde_json::from_str(text).map_err(|error| SchemaError(error.to_string()))?;
        if file.version != VERSION {
            let found = file.version;
            return Err(SchemaError(format!(
                "schema version {found} is unknown; this release reads {VERSION}"
            )));
        }
        let fields = file.fields.into_iter().map(|(key, entry)| match entry.value_type() {
            Ok(value_type) => {
                let FieldEntry { list, nullable, values, .. } = entry;
                Ok((key, Field { value_type, list, nullable, values }))
            }
            Err(problem) => Err(SchemaError(format!("the field {}: {problem}", name(&key)))),
        });
        Ok(Self { fields: fields.collect::<Result<_, _>>()? })
    }

    /// Declares a field.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, field: Field) -> Self {
        self.fields.insert(name.into(), field);
        self
    }

    /// The declaration of a field.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.get(name)
    }

    /// All declarations, sorted by name.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &Field)> {
        self.fields.iter().map(|(name, field)| (name.as_str(), field))
    }

    /// Tests that a document obeys the schema.
    pub fn check(&self, document: &Canonical) -> Result<(), DocumentError> {
        for stored in document.fields() {
            let Some(field) = self.field(stored.name()) else { continue };
            if !field.admits(&stored.json()) {
                let found = excerpt(&stored.json().to_string());
                let problem = format!("holds {found}, but the schema declares {field}");
                return Err(DocumentError::new(stored.name(), problem));
            }
        }
        Ok(())
    }
}

impl Field {
    /// A field that holds one value of this type.
    pub fn new(value_type: ValueType) -> Self {
        Self { value_type, list: false, nullable: false, values: Vec::new() }
    }

    /// The field may also hold a list of such values.
    #[must_use]
    pub fn list(self) -> Self {
        Self { list: true, ..self }
    }

    /// The field may also be present without a value: null, or for a list also `[]`.
    #[must_use]
    pub fn nullable(self) -> Self {
        Self { nullable: true, ..self }
    }

    /// The strings that the field is known to hold. They are shown to agents, and promise nothing.
    pub fn values(&self) -> &[String] {
        &self.values
    }

    /// The type of the values.
    pub fn value_type(&self) -> ValueType {
        self.value_type
    }

    /// Whether the field may hold a list.
    pub fn may_be_list(&self) -> bool {
        self.list || self.value_type == ValueType::Any
    }

    /// Whether the field may be present without a value.
    pub fn may_be_null(&self) -> bool {
        self.nullable || self.value_type == ValueType::Any
    }

    /// Whether a document's field may hold this.
    #[inline]
    pub fn admits(&self, stored: &impl Content) -> bool {
        if self.value_type == ValueType::Any {
            true
        } else if stored.is_list() && !self.list {
            false
        } else if stored.is_blank() {
            self.nullable
        } else {
            self.value_type.admits_items(stored)
        }
    }
}

impl ValueType {
    /// The one type that all values have; `None` for [`Any`](Self::Any).
    #[inline]
    pub fn scalar_type(self) -> Option<ScalarType> {
        match self {
            Self::String | Self::Timestamp(_) => Some(ScalarType::String),
            Self::Integer | Self::Number => Some(ScalarType::Number),
            Self::Boolean => Some(ScalarType::Bool),
            Self::Any => None,
        }
    }

    /// Whether a field of this type can hold the value.
    #[inline]
    pub fn admits(self, value: ScalarRef<'_>) -> bool {
        match (self, value) {
            (Self::Timestamp(format), ScalarRef::String(text)) => format.read(text).is_some(),
            (Self::Integer, ScalarRef::Number(number)) => {
                number.as_i64().is_some_and(|integer| integer.unsigned_abs() < 1 << 53)
            }
            _ => self.scalar_type().is_none_or(|own| own == value.scalar_type()),
        }
    }

    #[inline]
    fn admits_items(self, stored: &impl Content) -> bool {
        let has_types = || stored.types().all(|found| found == self.scalar_type());
        match self {
            Self::Any => true,
            Self::String | Self::Number | Self::Boolean => has_types(),
            Self::Timestamp(_) | Self::Integer => {
                has_types() && stored.values().all(|value| self.admits(value))
            }
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Timestamp(_) => "timestamp",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::Any => "any",
        }
    }

    fn format(self) -> Option<String> {
        match self {
            Self::Timestamp(format) => Some(format.to_string()),
            _ => None,
        }
    }
}

impl FieldEntry {
    fn value_type(&self) -> Result<ValueType, String> {
        use ValueType::{Any, Boolean, Integer, Number, String};
        match (self.value_type.as_str(), &self.format) {
            (other, _) if other != "string" && !self.values.is_empty() => {
                Err(r#"only a string has "values""#.into())
            }
            ("timestamp", Some(format)) => {
                format.parse().map(ValueType::Timestamp).map_err(|SchemaError(text)| text)
            }
            ("timestamp", None) => {
                Err(r#"a timestamp needs a "format", such as "YYYY-MM-DD""#.into())
            }
            (_, Some(_)) => Err(r#"only a timestamp has a "format""#.into()),
            (other, None) => ([String, Integer, Number, Boolean, Any].into_iter())
                .find(|known| known.name() == other)
                .ok_or(format!(
                    "{} is no type; use string, timestamp, integer, number, boolean or any",
                    name(other)
                )),
        }
    }
}

impl Serialize for Schema {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let entry = |field: &Field| FieldEntry {
            value_type: field.value_type.name().to_owned(),
            format: field.value_type.format(),
            list: field.list,
            nullable: field.nullable,
            values: field.values.clone(),
        };
        let fields = self.fields.iter().map(|(name, field)| (name.clone(), entry(field))).collect();
        SchemaFile { version: VERSION, fields }.serialize(serializer)
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string_pretty(self).map_err(|_| fmt::Error)?)
    }
}

/// Words such as `timestamp (YYYY-MM-DD), list`.
impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format =
            self.value_type.format().map(|format| format!(" ({format})")).unwrap_or_default();
        let list = if self.list { ", list" } else { "" };
        let nullable = if self.nullable { ", nullable" } else { "" };
        write!(f, "{}{format}{list}{nullable}", self.value_type.name())
    }
}
