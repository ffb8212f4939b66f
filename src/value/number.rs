use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Serialize, Serializer};

/// 2^63, the first whole `f64` past `i64`.
const I64_END: f64 = 9_223_372_036_854_775_808.0;

/// A finite number that compares by exact value: `1 = 1.0`, `0 = -0.0`, `2^53 + 1 > 2^53`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number(Repr);

/// Each value has one representation, so equality and hashing are structural.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Repr {
    Integer(i64),
    /// Finite, and either not whole or outside `i64`.
    Float(f64),
}

impl Number {
    /// The number with this value, or `None` for NaN and the infinities.
    #[inline]
    pub fn from_f64(value: f64) -> Option<Self> {
        if (-I64_END..I64_END).contains(&value) && (value as i64) as f64 == value {
            Some(Self(Repr::Integer(value as i64)))
        } else {
            value.is_finite().then_some(Self(Repr::Float(value)))
        }
    }

    /// Reads a stored number: an integer outside `i64` counts as the nearest `f64`.
    #[inline]
    pub(crate) fn from_json(number: &serde_json::Number) -> Option<Self> {
        number.as_i64().map(Self::from).or_else(|| Self::from_f64(number.as_f64()?))
    }

    /// The value, if it is whole and fits `i64`.
    #[inline]
    pub fn as_i64(self) -> Option<i64> {
        match self.0 {
            Repr::Integer(integer) => Some(integer),
            Repr::Float(_) => None,
        }
    }

    /// The nearest `f64`. Only integers beyond ±2^53 are rounded.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self.0 {
            Repr::Integer(integer) => integer as f64,
            Repr::Float(float) => float,
        }
    }

    /// Whether even a hasty JSON reader gets it exactly: its digits and its power of ten each fit
    /// an `f64`.
    pub fn is_short(self) -> bool {
        if let Some(integer) = self.as_i64() {
            return integer.unsigned_abs() < 1 << 53;
        }
        let decimal = self.to_f64().abs().to_string();
        let (whole, fraction) = decimal.split_once('.').unwrap_or((&decimal, ""));
        fraction.len() <= 22 && format!("{whole}{fraction}").trim_start_matches('0').len() <= 15
    }
}

impl From<i64> for Number {
    #[inline]
    fn from(integer: i64) -> Self {
        Self(Repr::Integer(integer))
    }
}

impl From<Number> for serde_json::Value {
    fn from(number: Number) -> Self {
        match number.0 {
            Repr::Integer(integer) => integer.into(),
            Repr::Float(float) => float.into(),
        }
    }
}

impl Eq for Number {}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        // Rounding keeps order, and an integer can round onto only one `Float`: 2^63, above it.
        let against =
            |integer: i64, float: f64| (integer as f64).total_cmp(&float).then(Ordering::Less);
        match (self.0, other.0) {
            (Repr::Integer(a), Repr::Integer(b)) => a.cmp(&b),
            (Repr::Float(a), Repr::Float(b)) => a.total_cmp(&b),
            (Repr::Integer(a), Repr::Float(b)) => against(a, b),
            (Repr::Float(a), Repr::Integer(b)) => against(b, a).reverse(),
        }
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.0 {
            Repr::Integer(integer) => integer.hash(state),
            Repr::Float(float) => float.to_bits().hash(state),
        }
    }
}

/// The shortest JSON that reads back as this number.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", serde_json::Value::from(*self))
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Repr::Integer(integer) => serializer.serialize_i64(integer),
            Repr::Float(float) => serializer.serialize_f64(float),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn float(value: f64) -> Number {
        Number::from_f64(value).unwrap()
    }

    #[test]
    fn whole_floats_are_integers() {
        assert_eq!(float(1.0).as_i64(), Some(1));
        assert_eq!(float(-0.0).as_i64(), Some(0));
        assert_eq!(float(-I64_END).as_i64(), Some(i64::MIN));
        assert_eq!(float(I64_END).as_i64(), None);
        assert_eq!(Number::from_f64(f64::NAN), None);
        assert_eq!(Number::from_f64(f64::NEG_INFINITY), None);
    }

    #[test]
    fn order_is_exact_across_representations() {
        let ascending = [
            float(-1e19),
            i64::MIN.into(),
            float(-0.5),
            0.into(),
            float(5e-324),
            float(9007199254740992.0),
            9007199254740993.into(),
            i64::MAX.into(),
            float(I64_END),
        ];
        for (i, a) in ascending.iter().enumerate() {
            for (j, b) in ascending.iter().enumerate() {
                assert_eq!(a.partial_cmp(b), Some(i.cmp(&j)), "{a} against {b}");
            }
        }
    }
}
