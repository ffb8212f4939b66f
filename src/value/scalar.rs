use std::fmt;

use serde::Serialize;
use serde_json::Value;

use super::Number;

/// The type of a value. Values of different types are never equal and never ordered by a filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ScalarType {
    /// `true` or `false`.
    Bool,
    /// A number.
    Number,
    /// A string.
    String,
}

/// A string, number or boolean.
///
/// `Ord` sorts by [`ScalarType`] first, so that sets have an order. Within a type it is the
/// language's order: exact value for numbers, code points for strings.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(untagged)]
pub enum Scalar {
    /// A boolean.
    Bool(bool),
    /// A number.
    Number(Number),
    /// A string.
    String(String),
}

/// A borrowed [`Scalar`], ordered the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ScalarRef<'a> {
    /// A boolean.
    Bool(bool),
    /// A number.
    Number(Number),
    /// A string.
    String(&'a str),
}

impl Scalar {
    /// Borrows the value.
    #[inline]
    pub fn as_ref(&self) -> ScalarRef<'_> {
        match self {
            Self::Bool(value) => ScalarRef::Bool(*value),
            Self::Number(value) => ScalarRef::Number(*value),
            Self::String(value) => ScalarRef::String(value),
        }
    }

    /// The type of the value.
    #[inline]
    pub fn scalar_type(&self) -> ScalarType {
        self.as_ref().scalar_type()
    }

    /// The number, if this is one.
    pub fn as_number(&self) -> Option<Number> {
        match self {
            Self::Number(number) => Some(*number),
            _ => None,
        }
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }
}

impl<'a> ScalarRef<'a> {
    /// Reads a stored JSON value. Null, lists and objects give `None`.
    #[inline]
    pub fn from_json(value: &'a Value) -> Option<Self> {
        match value {
            Value::String(text) => Some(Self::String(text)),
            Value::Number(number) => Number::from_json(number).map(Self::Number),
            Value::Bool(value) => Some(Self::Bool(*value)),
            Value::Null | Value::Array(_) | Value::Object(_) => None,
        }
    }

    /// The type of the value.
    #[inline]
    pub fn scalar_type(self) -> ScalarType {
        match self {
            Self::Bool(_) => ScalarType::Bool,
            Self::Number(_) => ScalarType::Number,
            Self::String(_) => ScalarType::String,
        }
    }
}

impl From<ScalarRef<'_>> for Scalar {
    fn from(value: ScalarRef<'_>) -> Self {
        match value {
            ScalarRef::Bool(value) => Self::Bool(value),
            ScalarRef::Number(value) => Self::Number(value),
            ScalarRef::String(value) => Self::String(value.to_owned()),
        }
    }
}

impl From<ScalarRef<'_>> for Value {
    fn from(value: ScalarRef<'_>) -> Self {
        match value {
            ScalarRef::Bool(value) => value.into(),
            ScalarRef::Number(value) => value.into(),
            ScalarRef::String(value) => value.into(),
        }
    }
}

impl<'a> From<&'a str> for ScalarRef<'a> {
    #[inline]
    fn from(value: &'a str) -> Self {
        Self::String(value)
    }
}

impl From<i64> for ScalarRef<'_> {
    #[inline]
    fn from(value: i64) -> Self {
        Self::Number(value.into())
    }
}

impl From<bool> for ScalarRef<'_> {
    #[inline]
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

/// The value as JSON.
impl fmt::Display for ScalarRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", Value::from(*self))
    }
}

/// The value as JSON.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_ref().fmt(f)
    }
}

impl fmt::Display for ScalarType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bool => "boolean",
            Self::Number => "number",
            Self::String => "string",
        })
    }
}
