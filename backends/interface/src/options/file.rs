//! Options that hold a file's content.

use filterc::columns::Columns;
use filterc::explain::Checker;
use filterc::schema::Schema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// What an option of the kind [`File`](super::OptionKind::File) is read as.
pub trait FromFile: Sized {
    /// Reads the file's text, or says what is wrong with it.
    fn from_file(text: &str) -> Result<Self, String>;
}

impl FromFile for Schema {
    fn from_file(text: &str) -> Result<Self, String> {
        Self::from_json(text).map_err(|error| error.to_string())
    }
}

impl FromFile for Columns {
    fn from_file(text: &str) -> Result<Self, String> {
        Self::from_json(text).map_err(|error| error.to_string())
    }
}

impl<T: FromFile> FromFile for Option<T> {
    fn from_file(text: &str) -> Result<Self, String> {
        T::from_file(text).map(Some)
    }
}

/// For `#[serde(deserialize_with = "file")]`.
pub fn file<'de, D: Deserializer<'de>, T: FromFile>(input: D) -> Result<T, D::Error> {
    match Value::deserialize(input)? {
        Value::String(text) => T::from_file(&text).map_err(D::Error::custom),
        object => T::from_file(&object.to_string()).map_err(|message| {
            // The position is one in text that the caller never saw.
            D::Error::custom(message.rsplit_once(" at line 1 ").map_or(&*message, |cut| cut.0))
        }),
    }
}

/// What the options [`SCHEMA`](super::SCHEMA) and [`COLUMNS`](super::COLUMNS) say of the fields.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    /// The schema, if one is given.
    #[serde(deserialize_with = "file")]
    pub schema: Option<Schema>,
    /// The typed columns, if they are given.
    #[serde(deserialize_with = "file")]
    pub columns: Option<Columns>,
}

impl Fields {
    /// What finds the mistakes in a filter on such fields.
    pub fn checker(&self) -> Checker<'_> {
        Checker::new().with_schema(self.schema.as_ref()).with_columns(self.columns.as_ref())
    }
}
