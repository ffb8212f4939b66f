//! How strange a value looks in an example.

use super::times;
use crate::ScalarRef;
use crate::schema::TimestampFormat;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::reason) enum Oddness {
    Plain,
    /// A fraction, blank text, or a date that is none.
    Unusual,
    /// More digits than anyone writes.
    Awkward,
    /// A control character.
    Unprintable,
}

impl Oddness {
    pub(in crate::reason) fn of(value: ScalarRef<'_>) -> Self {
        match value {
            ScalarRef::Number(number) if !number.is_short() => Self::Awkward,
            ScalarRef::Number(number) if number.as_i64().is_none() => Self::Unusual,
            ScalarRef::String(text) if text.contains(char::is_control) => Self::Unprintable,
            ScalarRef::String(text) if text.is_empty() || text.ends_with(' ') => Self::Unusual,
            ScalarRef::String(text) if is_false_date(text) => Self::Unusual,
            _ => Self::Plain,
        }
    }

    /// A value that a filter lists is usual for that filter.
    pub(in crate::reason) fn of_operand(value: ScalarRef<'_>) -> Self {
        match Self::of(value) {
            Self::Unusual => Self::Plain,
            other => other,
        }
    }
}

fn is_false_date(text: &str) -> bool {
    times::starts_like_a_date(text) && TimestampFormat::of(text).is_none()
}
