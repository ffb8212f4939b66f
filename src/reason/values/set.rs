//! The sets of values that schemas and columns allow.

use super::{numbers, texts, times};
use crate::columns::{ColumnType, first_where, shortest, uuid};
use crate::schema::TimestampFormat;
use crate::{Number, Scalar, ScalarRef, ScalarType};

const EXAMPLE_UUID: &str = "550e8400-e29b-41d4-a716-446655440000";

/// Values of one type. Each has a next one, so it is certain whether any lies between two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::reason) enum ValueSet {
    Booleans,
    /// All `i64` and all finite `f64`.
    Numbers,
    Integers {
        min: i64,
        max: i64,
    },
    Floats64,
    Floats32,
    /// All without U+0000.
    Strings,
    Timestamps(TimestampFormat),
    Uuids,
}

impl ValueSet {
    pub(in crate::reason) fn whole(scalar_type: ScalarType) -> Self {
        match scalar_type {
            ScalarType::Bool => Self::Booleans,
            ScalarType::Number => Self::Numbers,
            ScalarType::String => Self::Strings,
        }
    }

    pub(in crate::reason) fn scalar_type(self) -> ScalarType {
        match self {
            Self::Booleans => ScalarType::Bool,
            Self::Numbers | Self::Integers { .. } | Self::Floats64 | Self::Floats32 => {
                ScalarType::Number
            }
            Self::Strings | Self::Timestamps(_) | Self::Uuids => ScalarType::String,
        }
    }

    /// The steps that it takes to make or to test one value.
    pub(in crate::reason) fn cost(self) -> usize {
        match self {
            Self::Booleans | Self::Integers { .. } => 2,
            Self::Numbers | Self::Floats64 | Self::Strings => 8,
            Self::Floats32 | Self::Timestamps(_) | Self::Uuids => 30,
        }
    }

    pub(in crate::reason) fn contains(self, value: ScalarRef<'_>) -> bool {
        match (self, value) {
            (Self::Integers { min, max }, ScalarRef::Number(number)) => {
                number.as_i64().is_some_and(|integer| (min..=max).contains(&integer))
            }
            (Self::Timestamps(format), ScalarRef::String(text)) => format.parse(text).is_some(),
            (Self::Floats64, _) => ColumnType::Float64.holds(value),
            (Self::Floats32, _) => ColumnType::Float32.holds(value),
            (Self::Uuids, _) => ColumnType::Uuid.holds(value),
            _ => self.scalar_type() == value.scalar_type(),
        }
    }

    pub(in crate::reason) fn least(self) -> Option<Scalar> {
        Some(match self {
            Self::Booleans => Scalar::Bool(false),
            Self::Numbers | Self::Floats64 => Scalar::Number(Number::from_f64(f64::MIN)?),
            Self::Integers { min, .. } => Scalar::Number(min.into()),
            Self::Floats32 => Scalar::Number(shortest(f32::MIN)?),
            Self::Strings => Scalar::String(String::new()),
            Self::Timestamps(format) => {
                Scalar::String(format.format(TimestampFormat::INSTANTS.start))
            }
            Self::Uuids => Scalar::String(uuid(0)),
        })
    }

    /// The least member above a value of the same type, which need be no member.
    pub(in crate::reason) fn next_above(self, value: ScalarRef<'_>) -> Option<Scalar> {
        match value {
            ScalarRef::Bool(value) => (!value).then_some(Scalar::Bool(true)),
            ScalarRef::Number(number) => self.number_above(number).map(Scalar::Number),
            ScalarRef::String(text) => self.text_above(text).map(Scalar::String),
        }
    }

    fn number_above(self, number: Number) -> Option<Number> {
        match self {
            Self::Integers { min, max } => {
                let next = numbers::integer_above(number)?.max(min);
                (next <= max).then(|| next.into())
            }
            Self::Floats64 => numbers::float64_above(number),
            Self::Floats32 => numbers::float32_above(number),
            _ => numbers::number_above(number),
        }
    }

    fn text_above(self, text: &str) -> Option<String> {
        match self {
            Self::Timestamps(format) => times::timestamp_above(format, text),
            Self::Uuids if self.contains(text.into()) => {
                let bits = u128::from_str_radix(&text.replace('-', ""), 16).ok()?;
                bits.checked_add(1).map(uuid)
            }
            Self::Uuids => first_where(u128::MAX, |bits| *uuid(bits) > *text).map(uuid),
            _ => Some(format!("{text}\u{1}")),
        }
    }

    /// Natural values that may be members and may lie between the two, the best first.
    pub(in crate::reason) fn examples<'a>(
        self,
        lower: Option<ScalarRef<'a>>,
        upper: Option<ScalarRef<'a>>,
    ) -> Box<dyn Iterator<Item = Scalar> + 'a> {
        let from = lower.and_then(as_text);
        let to = upper.and_then(as_text);
        match self {
            Self::Booleans => Box::new([true, false].map(Scalar::Bool).into_iter()),
            Self::Numbers | Self::Integers { .. } | Self::Floats64 | Self::Floats32 => {
                let examples =
                    numbers::examples(lower.and_then(as_number), upper.and_then(as_number));
                Box::new(examples.map(Scalar::Number))
            }
            Self::Strings => {
                let dates = times::examples_like_bounds(from, to);
                Box::new(dates.chain(texts::examples(from, to)).map(Scalar::String))
            }
            Self::Timestamps(format) => {
                Box::new(times::examples(format, from, to).map(Scalar::String))
            }
            Self::Uuids => Box::new(std::iter::once(Scalar::String(EXAMPLE_UUID.to_owned()))),
        }
    }
}

fn as_text(value: ScalarRef<'_>) -> Option<&str> {
    if let ScalarRef::String(text) = value { Some(text) } else { None }
}

fn as_number(value: ScalarRef<'_>) -> Option<Number> {
    if let ScalarRef::Number(number) = value { Some(number) } else { None }
}
