//! Tables that keep fields in typed columns.
//!
//! [`Columns`] says which document a row stands for, and a filter has its usual meaning on that
//! document. NULL is a missing field, an array is a list, and what has no JSON value, such as NaN,
//! is present without one. [`narrow`] restates a check in a column's own type.

mod decimal;
mod file;
mod narrow;

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::plan::{Plan, Test};
use crate::schema::{Field, Schema, TimestampFormat, ValueType};
use crate::wording::{cut, name};
pub use decimal::decimal_bounds;
pub use file::ColumnsError;
pub use narrow::{Narrowed, Set, Values, narrow};
pub(crate) use narrow::{first_where, shortest, uuid};

/// Field names that a refusal lists.
const LISTED_NAMES: usize = 12;
const REASON_CHARS: usize = 200;

/// Where a table keeps each field. `Display` prints the columns file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Columns {
    /// The typed columns, by the name of their field.
    pub fields: BTreeMap<String, Column>,
    /// The column with all other fields. Without one, those are refused.
    pub rest: Option<Rest>,
    /// Fields that are refused by name, each with the reason. They are not looked up in `rest`.
    pub left_out: BTreeMap<String, String>,
}

/// A typed column.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Column {
    /// Its name in the table.
    pub name: String,
    /// The type of its values.
    pub column_type: ColumnType,
    /// Whether it holds arrays of such values.
    pub is_array: bool,
    /// Labels that an enum is known to have. They only let an index serve equality.
    pub labels: Vec<String>,
    /// What an array's items are stored as. That only lets an index serve equality.
    pub items: Option<Items>,
    /// Whether its text is PostgreSQL's `citext`. That only lets an index serve equality.
    pub is_citext: bool,
}

/// What a column holds, and which value that stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnType {
    /// A string.
    Text,
    /// Its label, ordered as any string.
    Enum,
    /// An integer of any width.
    Int64,
    /// The number with the fewest digits that reads back as this 32-bit float.
    Float32,
    /// A number.
    Float64,
    /// The nearest number that the language has.
    Decimal,
    /// A boolean.
    Boolean,
    /// The string `YYYY-MM-DD`.
    Date,
    /// Its UTC text in this format, cut to that precision. One without a zone counts as UTC.
    Timestamp(TimestampFormat),
    /// Its lower-case text with hyphens.
    Uuid,
}

/// The SQL type of an array's items, where that is not `text` or `bigint`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "they are named as in SQL")]
pub enum Items {
    Varchar,
    Char,
    Name,
    Smallint,
    Integer,
}

/// A column that holds a JSON object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rest {
    /// Its name in the table.
    pub name: String,
    /// Whether it is PostgreSQL's `jsonb`, and not JSON as text.
    pub is_jsonb: bool,
}

/// Where a table keeps a field.
#[derive(Clone, Copy, Debug)]
pub enum Place<'a> {
    /// In a column of its own.
    Column(&'a Column),
    /// Under its name in a JSON object.
    Rest(&'a Rest),
}

impl Columns {
    /// Where the field of `test` is kept, or else `not_expressible`: a misspelt `$ne` would match
    /// every row.
    pub fn place(&self, plan: &Plan, test: &Test) -> Result<Place<'_>, Error> {
        if let Some(column) = self.fields.get(test.field()) {
            return Ok(Place::Column(column));
        }
        let reason = match (self.left_out.get(test.field()), &self.rest) {
            (Some(why), _) => format!("its column is left out ({})", cut(why, REASON_CHARS)),
            (None, Some(rest)) => return Ok(Place::Rest(rest)),
            (None, None) => "no column holds it".to_owned(),
        };
        let mut known: Vec<_> =
            self.fields.keys().take(LISTED_NAMES).map(|key| name(key)).collect();
        known.extend((self.fields.len() > LISTED_NAMES).then(|| "…".to_owned()));
        let remedy = match known.is_empty() {
            true => "there are no typed columns".to_owned(),
            false => format!("there are columns for {}", known.join(", ")),
        };
        Err(plan.not_expressible(test, &reason, &remedy))
    }

    /// `of_rest`, with the typed columns declared as well. It serves warnings, not compilers.
    pub(crate) fn schema(&self, of_rest: Schema) -> Schema {
        self.fields.iter().fold(of_rest, |schema, (name, column)| {
            let field = Field::new(column.column_type.value_type());
            schema.with(name, if column.is_array { field.list() } else { field })
        })
    }
}

/// All that a schema and columns declare, if either is given.
pub(crate) fn declared<'a>(
    schema: Option<&'a Schema>,
    columns: Option<&Columns>,
) -> Option<Cow<'a, Schema>> {
    match columns {
        Some(columns) => Some(Cow::Owned(columns.schema(schema.cloned().unwrap_or_default()))),
        None => schema.map(Cow::Borrowed),
    }
}

impl Column {
    /// A column of single values.
    pub fn new(name: impl Into<String>, column_type: ColumnType) -> Self {
        Self {
            name: name.into(),
            column_type,
            is_array: false,
            labels: Vec::new(),
            items: None,
            is_citext: false,
        }
    }
}

impl Rest {
    /// The column with this name.
    pub fn new(name: impl Into<String>, is_jsonb: bool) -> Self {
        Self { name: name.into(), is_jsonb }
    }
}

impl ColumnType {
    fn value_type(self) -> ValueType {
        match self {
            Self::Text | Self::Enum | Self::Uuid => ValueType::String,
            Self::Int64 => ValueType::Integer,
            Self::Float32 | Self::Float64 | Self::Decimal => ValueType::Number,
            Self::Boolean => ValueType::Boolean,
            Self::Date => ValueType::Timestamp(TimestampFormat::DATE),
            Self::Timestamp(format) => ValueType::Timestamp(format),
        }
    }
}
