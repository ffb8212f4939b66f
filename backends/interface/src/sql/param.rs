use std::fmt;

use filterc::Scalar;
use serde::Serialize;

/// A value to bind. With the `rusqlite` feature it implements `ToSql`. Only SQLite is given numbers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Param {
    /// Bind as `INTEGER`.
    Integer(i64),
    /// Bind as `REAL`.
    Real(f64),
    /// Bind as `TEXT`.
    Text(String),
}

impl From<&Scalar> for Param {
    fn from(value: &Scalar) -> Self {
        match value {
            Scalar::Bool(value) => Self::Integer((*value).into()),
            Scalar::Number(number) => {
                number.as_i64().map_or(Self::Real(number.to_f64()), Self::Integer)
            }
            Scalar::String(text) => Self::Text(text.clone()),
        }
    }
}

impl From<Param> for String {
    fn from(param: Param) -> Self {
        param.to_string()
    }
}

/// The bare value, without quotes.
impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Real(real) => write!(f, "{real:?}"),
            Self::Text(text) => f.write_str(text),
        }
    }
}

#[cfg(feature = "rusqlite")]
impl rusqlite::ToSql for Param {
    fn to_sql(&self, to: rusqlite::types::Assign<'_>) -> rusqlite::Result<()> {
        match self {
            Self::Integer(value) => value.to_sql(to),
            Self::Real(value) => value.to_sql(to),
            Self::Text(value) => value.to_sql(to),
        }
    }
}
