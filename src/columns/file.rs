//! The columns file.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{Error as _, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use super::{Column, ColumnType, Columns, Items, Rest};
use crate::field_name::is_field_name;
use crate::wording::{cut, name};

const VERSION: u32 = 1;
const MESSAGE_CHARS: usize = 400;

const TYPES: [(&str, ColumnType); 9] = [
    ("text", ColumnType::Text),
    ("enum", ColumnType::Enum),
    ("int64", ColumnType::Int64),
    ("float32", ColumnType::Float32),
    ("float64", ColumnType::Float64),
    ("decimal", ColumnType::Decimal),
    ("boolean", ColumnType::Boolean),
    ("date", ColumnType::Date),
    ("uuid", ColumnType::Uuid),
];

/// Why a columns file cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnsError(String);

#[derive(Deserialize)]
#[serde(expecting = r#"an object with "version" and "fields""#)]
struct Header {
    version: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: u32,
    rest: Option<RestEntry>,
    #[serde(default, deserialize_with = "fields")]
    fields: BTreeMap<String, Column>,
    #[serde(default)]
    left_out: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"an object with "column" and "type""#)]
struct RestEntry {
    column: Name,
    #[serde(rename = "type")]
    json_type: JsonType,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum JsonType {
    Json,
    Jsonb,
}

#[derive(Serialize, Deserialize)]
#[serde(try_from = "String")]
struct Name(String);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"an object with a "type""#)]
struct Entry {
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<Name>,
    #[serde(rename = "type")]
    column_type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    array: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Items>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    citext: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    labels: Vec<String>,
}

impl Columns {
    /// Reads a columns file.
    pub fn from_json(text: &str) -> Result<Self, ColumnsError> {
        let unreadable =
            |error: serde_json::Error| ColumnsError(cut(&error.to_string(), MESSAGE_CHARS));
        let Header { version } = serde_json::from_str(text).map_err(unreadable)?;
        if version != VERSION {
            return Err(ColumnsError(format!(
                "columns version {version} is unknown; this release reads {VERSION}"
            )));
        }
        let File { rest, fields, left_out, .. } = serde_json::from_str(text).map_err(unreadable)?;
        let rest = rest.map(|rest| Rest::new(rest.column.0, rest.json_type == JsonType::Jsonb));
        Ok(Self { fields, rest, left_out })
    }
}

/// An error names its field, and a repeated field is one.
fn fields<'de, D: Deserializer<'de>>(input: D) -> Result<BTreeMap<String, Column>, D::Error> {
    struct Fields;

    impl<'de> Visitor<'de> for Fields {
        type Value = BTreeMap<String, Column>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object with a key for each field")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut fields = BTreeMap::new();
            while let Some(key) = map.next_key::<String>()? {
                let fault = |problem: &dyn fmt::Display| {
                    A::Error::custom(format!("the field {}: {problem}", name(&key)))
                };
                let entry: Entry = map.next_value().map_err(|error| fault(&error))?;
                let column = entry.into_column(&key).map_err(|problem| fault(&problem))?;
                if fields.insert(key.clone(), column).is_some() {
                    return Err(fault(&"it is given twice"));
                }
            }
            Ok(fields)
        }
    }

    input.deserialize_map(Fields)
}

impl TryFrom<String> for Name {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        if name.is_empty() || name.contains('\0') {
            return Err("a column's name cannot be empty or hold U+0000");
        }
        Ok(Self(name))
    }
}

impl Entry {
    fn into_column(self, field: &str) -> Result<Column, String> {
        let column_type = self.column_type()?;
        let items_type = self.items.map(|items| match items {
            Items::Varchar | Items::Char | Items::Name => ColumnType::Text,
            Items::Smallint | Items::Integer => ColumnType::Int64,
        });
        let problem = if !is_field_name(field) {
            r#"no filter can name it; choose another name, and give this one as "column""#
        } else if items_type.is_some_and(|items| items != column_type || !self.array) {
            r#""items" is varchar for an array of text, or else char or name; or smallint or integer for one of int64"#
        } else if !self.labels.is_empty() && column_type != ColumnType::Enum {
            r#"only an enum has "labels""#
        } else if self.citext && column_type != ColumnType::Text {
            r#"only text can be "citext""#
        } else {
            let name = self.column.map_or_else(|| field.to_owned(), |name| name.0);
            let Self { array, labels, items, citext, .. } = self;
            return Ok(Column {
                name,
                column_type,
                is_array: array,
                labels,
                items,
                is_citext: citext,
            });
        };
        Err(problem.to_owned())
    }

    fn column_type(&self) -> Result<ColumnType, String> {
        let plain = TYPES.iter().find(|(known, _)| *known == self.column_type);
        match (plain, self.column_type.as_str(), &self.format) {
            (Some((_, plain)), _, None) => Ok(*plain),
            (Some(_), _, Some(_)) => Err(r#"only a timestamp has a "format""#.into()),
            (_, "timestamp", Some(format)) => {
                format.parse().map(ColumnType::Timestamp).map_err(|error| error.to_string())
            }
            (_, "timestamp", None) => {
                Err(r#"a timestamp needs a "format", such as "YYYY-MM-DDTHH:MM:SSZ""#.into())
            }
            (_, other, _) => {
                let known = TYPES.map(|(known, _)| known).join(", ");
                Err(format!("{} is no type; use {known} or timestamp", name(other)))
            }
        }
    }

    fn of(field: &str, column: &Column) -> Self {
        let plain = TYPES.iter().find(|(_, known)| *known == column.column_type);
        Self {
            column: (column.name != field).then(|| Name(column.name.clone())),
            column_type: plain.map_or("timestamp", |(name, _)| name).to_owned(),
            format: match column.column_type {
                ColumnType::Timestamp(format) => Some(format.to_string()),
                _ => None,
            },
            array: column.is_array,
            items: column.items,
            citext: column.is_citext,
            labels: column.labels.clone(),
        }
    }
}

/// A line for each field, so that people can edit it.
impl fmt::Display for Columns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn object(entries: impl Iterator<Item = (impl AsRef<str>, impl Serialize)>) -> String {
            let line = |(key, value): (_, _)| {
                let value = serde_json::to_string(&value).unwrap_or_default();
                format!("\n    {}: {value}", Value::from(AsRef::<str>::as_ref(&key)))
            };
            format!("{{{}\n  }}", entries.map(line).collect::<Vec<_>>().join(","))
        }
        write!(f, "{{\n  \"version\": {VERSION},")?;
        if let Some(Rest { name, is_jsonb }) = &self.rest {
            let json_type = if *is_jsonb { "jsonb" } else { "json" };
            write!(f, "\n  \"rest\": {},", json!({"column": name, "type": json_type}))?;
        }
        let fields = self.fields.iter().map(|(field, column)| (field, Entry::of(field, column)));
        write!(f, "\n  \"fields\": {}", object(fields))?;
        if !self.left_out.is_empty() {
            write!(f, ",\n  \"left_out\": {}", object(self.left_out.iter()))?;
        }
        f.write_str("\n}")
    }
}

impl fmt::Display for ColumnsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ColumnsError {}
