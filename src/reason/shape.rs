//! What a field may hold in the documents that are considered.

use serde_json::Value;

use super::values::ValueSet;
use crate::columns::{Column, ColumnType};
use crate::schema::{Field, TimestampFormat, ValueType};
use crate::{Scalar, ScalarRef, ScalarType};

/// Any field may also be missing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape<'a> {
    pub(super) values: Allowed,
    pub(crate) lists: Lists,
    /// Whether the field may be present without a value.
    pub(super) may_be_empty: bool,
    /// Strings that make good examples.
    pub(super) known: &'a [String],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Allowed {
    Anything,
    Only(ValueSet),
    Nothing,
}

/// Whether a field holds lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lists {
    Never,
    /// Nobody has said, so it may.
    Unknown,
    Sometimes,
    Always,
}

impl<'a> Shape<'a> {
    /// A field of which nothing is known.
    pub(crate) const UNKNOWN: Self =
        Self { values: Allowed::Anything, lists: Lists::Unknown, may_be_empty: true, known: &[] };
    /// A field that no document has.
    pub(super) const ABSENT: Self =
        Self { values: Allowed::Nothing, lists: Lists::Never, may_be_empty: false, known: &[] };

    pub(crate) fn with_lists(self, lists: Lists) -> Self {
        Self { lists, ..self }
    }

    pub(crate) fn of_field(field: &'a Field) -> Self {
        let set = match field.value_type() {
            ValueType::String => ValueSet::Strings,
            ValueType::Timestamp(format) => ValueSet::Timestamps(format),
            ValueType::Integer => ValueSet::Integers { min: 1 - (1 << 53), max: (1 << 53) - 1 },
            ValueType::Number => ValueSet::Numbers,
            ValueType::Boolean => ValueSet::Booleans,
            ValueType::Any => return Self::UNKNOWN.with_lists(Lists::Sometimes),
        };
        Self {
            values: Allowed::Only(set),
            lists: if field.may_be_list() { Lists::Sometimes } else { Lists::Never },
            may_be_empty: field.may_be_null(),
            known: field.values(),
        }
    }

    pub(crate) fn of_column(column: &'a Column) -> Self {
        let set = match column.column_type {
            ColumnType::Text | ColumnType::Enum => ValueSet::Strings,
            ColumnType::Int64 => ValueSet::Integers { min: i64::MIN, max: i64::MAX },
            ColumnType::Float32 => ValueSet::Floats32,
            ColumnType::Float64 => ValueSet::Floats64,
            ColumnType::Decimal => ValueSet::Numbers,
            ColumnType::Boolean => ValueSet::Booleans,
            ColumnType::Date => ValueSet::Timestamps(TimestampFormat::DATE),
            ColumnType::Timestamp(format) => ValueSet::Timestamps(format),
            ColumnType::Uuid => ValueSet::Uuids,
        };
        // NaN and the infinities, of numbers and of time, are present but are no values.
        let has_non_values = matches!(
            set,
            ValueSet::Floats32 | ValueSet::Floats64 | ValueSet::Numbers | ValueSet::Timestamps(_)
        );
        Self {
            values: Allowed::Only(set),
            lists: if column.is_array { Lists::Always } else { Lists::Never },
            may_be_empty: column.is_array || has_non_values,
            known: &column.labels,
        }
    }

    pub(crate) fn may_be_list(&self) -> bool {
        self.lists != Lists::Never
    }

    /// The values of this type that the field may hold.
    pub(super) fn set_of(&self, scalar_type: ScalarType) -> Option<ValueSet> {
        match self.values {
            Allowed::Anything => Some(ValueSet::whole(scalar_type)),
            Allowed::Only(set) => (set.scalar_type() == scalar_type).then_some(set),
            Allowed::Nothing => None,
        }
    }

    /// The field as it is stored when it has just these values.
    pub(super) fn stored(&self, values: &[&Scalar]) -> Value {
        match values {
            [] if self.lists != Lists::Always => Value::Null,
            [only] if self.lists != Lists::Always => only.as_ref().into(),
            _ => values.iter().map(|value| Value::from(value.as_ref())).collect(),
        }
    }

    pub(super) fn admits(&self, stored: &Value) -> bool {
        let set = match self.values {
            Allowed::Anything => return self.may_be_list() || !stored.is_array(),
            Allowed::Only(set) => set,
            Allowed::Nothing => return false,
        };
        let is_value = |item| ScalarRef::from_json(item).is_some_and(|value| set.contains(value));
        match stored {
            Value::Array(items) => {
                let has_enough = self.may_be_empty || !items.is_empty();
                self.may_be_list() && has_enough && items.iter().all(is_value)
            }
            Value::Null => self.may_be_empty && self.lists != Lists::Always,
            single => is_value(single) && self.lists != Lists::Always,
        }
    }
}
