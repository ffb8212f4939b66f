//! A check in a column's own type, so that no engine casts: on integers, `> 1.5` is `>= 2` and
//! `= "x"` is never.

use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::ops::{Range, RangeBounds};

use super::ColumnType;
use crate::plan::Check;
use crate::schema::TimestampFormat;
use crate::{Number, Scalar, ScalarRef};

/// What a check asks of a column.
#[derive(Clone, Debug, PartialEq)]
pub enum Narrowed<'a> {
    /// No row passes.
    Never,
    /// The column is not NULL.
    Present,
    /// The column's value, or an item of its array, is among these.
    Within(Values<'a>),
}

/// Some of the values of one [`ColumnType`], at least one.
#[derive(Clone, Debug, PartialEq)]
pub enum Values<'a> {
    /// Text or labels, in the order of their bytes.
    Text(Set<&'a str>),
    /// One boolean, or both.
    Boolean(Set<bool>),
    /// Integers. Bounds are inclusive.
    Integer(Set<i64>),
    /// Floats of either width. Both bounds are there and inclusive, which keeps NaN out.
    Float(Set<f64>),
    /// The decimals that are nearest to these numbers; see [`decimal_bounds`](super::decimal_bounds).
    Decimal(Set<Number>),
    /// UUIDs as text, which has their order.
    Uuid(Set<String>),
    /// Microseconds since 1970: one period, or several of the same length, ascending.
    Instant(Vec<Range<i64>>),
}

/// A list or a stretch of values.
#[derive(Clone, Debug, PartialEq)]
pub enum Set<T> {
    /// Distinct, ascending, and at least one.
    OneOf(Vec<T>),
    /// A lower and an upper bound, of which at least one is there.
    Between(Bound<T>, Bound<T>),
}

impl<'a> Narrowed<'a> {
    /// The values of [`Within`](Self::Within).
    pub fn values(self) -> Option<Values<'a>> {
        if let Self::Within(values) = self { Some(values) } else { None }
    }
}

impl Set<f64> {
    /// For an engine in which a stored -0.0 lies below 0.
    #[must_use]
    pub fn with_both_zeros(self) -> Self {
        match self {
            Self::OneOf(values) if values.contains(&0.0) => {
                Self::OneOf([values, vec![-0.0]].concat())
            }
            Self::Between(Included(0.0), upper) => Self::Between(Included(-0.0), upper),
            other => other,
        }
    }
}

impl ColumnType {
    /// Whether a column of this type can stand for the value.
    pub fn holds(self, value: ScalarRef<'_>) -> bool {
        one_of(&[value.into()], self).is_some()
    }
}

type Edge<'a> = Bound<ScalarRef<'a>>;

/// Restates a check for one value of this type. For an array, restate each of its
/// [`sides`](Check::sides).
pub fn narrow(check: &Check, column_type: ColumnType) -> Narrowed<'_> {
    let values = match check {
        Check::Exists => return Narrowed::Present,
        Check::OneOf(values) => one_of(values, column_type),
        Check::Range(range)
            if Some(range.scalar_type()) != column_type.value_type().scalar_type() =>
        {
            None
        }
        Check::Range(range) => between(range.lower(), range.upper(), column_type),
    };
    values.map_or(Narrowed::Never, Narrowed::Within)
}

fn one_of(values: &[Scalar], column_type: ColumnType) -> Option<Values<'_>> {
    fn listed<T>(values: impl Iterator<Item = T>) -> Option<Set<T>> {
        let values = Vec::from_iter(values);
        (!values.is_empty()).then_some(Set::OneOf(values))
    }
    let texts = values.iter().filter_map(Scalar::as_str);
    let numbers = values.iter().filter_map(|value| number(value.as_ref()));
    let periods = |format: TimestampFormat| {
        let starts = texts.clone().filter_map(|text| format.parse(text));
        let periods: Vec<_> = starts.map(|start| start..start + format.step()).collect();
        (!periods.is_empty()).then_some(Values::Instant(periods))
    };
    match column_type {
        ColumnType::Text | ColumnType::Enum => listed(texts).map(Values::Text),
        ColumnType::Uuid => listed(texts.filter(is_uuid).map(str::to_owned)).map(Values::Uuid),
        ColumnType::Date => periods(TimestampFormat::DATE),
        ColumnType::Timestamp(format) => periods(format),
        ColumnType::Boolean => {
            let wanted = [false, true].into_iter().filter(|&b| values.contains(&Scalar::Bool(b)));
            listed(wanted).map(Values::Boolean)
        }
        ColumnType::Int64 => listed(numbers.filter_map(Number::as_i64)).map(Values::Integer),
        ColumnType::Decimal => listed(numbers).map(Values::Decimal),
        ColumnType::Float64 => {
            let exact = numbers.filter(|number| Number::from_f64(number.to_f64()) == Some(*number));
            listed(exact.map(Number::to_f64)).map(Values::Float)
        }
        ColumnType::Float32 => {
            let written_as = |number: Number| {
                // Rounding twice can miss by one.
                let near = number.to_f64() as f32;
                let candidates = [near, near.next_down(), near.next_up()];
                candidates.into_iter().find(|single| shortest(*single) == Some(number))
            };
            listed(numbers.filter_map(written_as).map(f64::from)).map(Values::Float)
        }
    }
}

fn between<'a>(lower: Edge<'a>, upper: Edge<'a>, column_type: ColumnType) -> Option<Values<'a>> {
    let reaches = |value: ScalarRef<'_>| (lower, Unbounded).contains(&value);
    let passes = |value: ScalarRef<'_>| !(Unbounded, upper).contains(&value);
    // The first and last of the values `0..=last` that lie between the bounds.
    let stretch = |last: u128, value: &dyn Fn(u128) -> Scalar| {
        let first = first_where(last, |at| reaches(value(at).as_ref()))?;
        let past = first_where(last, |at| passes(value(at).as_ref()));
        Some((first, past.map_or(Some(last), |past| past.checked_sub(1))?)).filter(|(a, b)| a <= b)
    };
    let floats = |last: u128, float: &dyn Fn(u128) -> (f64, Option<Number>)| {
        let value = |at| Scalar::Number(float(at).1.unwrap_or(0.into()));
        let (first, last) = stretch(last, &value)?;
        Some(Values::Float(Set::Between(Included(float(first).0), Included(float(last).0))))
    };
    let period = |format: TimestampFormat| {
        let start = format.first_instant(|text| reaches(text.into()))?;
        let end = format.first_instant(|text| passes(text.into()));
        let period = start..end.unwrap_or(TimestampFormat::INSTANTS.end);
        (!period.is_empty()).then(|| Values::Instant(vec![period]))
    };
    match column_type {
        ColumnType::Boolean => None,
        ColumnType::Text | ColumnType::Enum => {
            Some(Values::Text(Set::Between(bound(lower, text)?, bound(upper, text)?)))
        }
        ColumnType::Decimal => {
            Some(Values::Decimal(Set::Between(bound(lower, number)?, bound(upper, number)?)))
        }
        ColumnType::Date => period(TimestampFormat::DATE),
        ColumnType::Timestamp(format) => period(format),
        ColumnType::Int64 => {
            let integer = |at: u128| i64::MIN.wrapping_add_unsigned(at as u64);
            let (first, last) = stretch(u64::MAX.into(), &|at| Scalar::Number(integer(at).into()))?;
            Some(Values::Integer(inclusive(lower, integer(first), integer(last), upper)))
        }
        ColumnType::Uuid => {
            let (first, last) = stretch(u128::MAX, &|at| Scalar::String(uuid(at)))?;
            Some(Values::Uuid(inclusive(lower, uuid(first), uuid(last), upper)))
        }
        // Floats of one sign are ordered as their bits are.
        ColumnType::Float64 => {
            let zero = u128::from(f64::MAX.to_bits());
            floats(2 * zero, &|at| {
                let size = f64::from_bits(at.abs_diff(zero) as u64);
                let float = if at < zero { -size } else { size };
                (float, Number::from_f64(float))
            })
        }
        ColumnType::Float32 => {
            let zero = u128::from(f32::MAX.to_bits());
            floats(2 * zero, &|at| {
                let size = f32::from_bits(at.abs_diff(zero) as u32);
                let float = if at < zero { -size } else { size };
                (float.into(), shortest(float))
            })
        }
    }
}

/// Binary search in `0..=last` for what holds from some point on.
pub(crate) fn first_where(last: u128, holds: impl Fn(u128) -> bool) -> Option<u128> {
    let (mut low, mut high) = (0, last);
    while low < high {
        let middle = low.midpoint(high);
        if holds(middle) { high = middle } else { low = middle + 1 }
    }
    holds(low).then_some(low)
}

/// From `first` to `last`, but open where the filter is.
fn inclusive<T>(lower: Edge<'_>, first: T, last: T, upper: Edge<'_>) -> Set<T> {
    let edge = |given, value| if given == Unbounded { Unbounded } else { Included(value) };
    Set::Between(edge(lower, first), edge(upper, last))
}

fn bound<'a, T>(edge: Edge<'a>, read: fn(ScalarRef<'a>) -> Option<T>) -> Option<Bound<T>> {
    Some(match edge {
        Included(value) => Included(read(value)?),
        Excluded(value) => Excluded(read(value)?),
        Unbounded => Unbounded,
    })
}

fn text(value: ScalarRef<'_>) -> Option<&str> {
    if let ScalarRef::String(text) = value { Some(text) } else { None }
}

fn number(value: ScalarRef<'_>) -> Option<Number> {
    if let ScalarRef::Number(number) = value { Some(number) } else { None }
}

pub(crate) fn shortest(float: f32) -> Option<Number> {
    Number::from_f64(format!("{float:e}").parse().ok()?)
}

pub(crate) fn uuid(bits: u128) -> String {
    let hex = format!("{bits:032x}");
    [0..8, 8..12, 12..16, 16..20, 20..32].map(|digits| &hex[digits]).join("-")
}

fn is_uuid(text: &&str) -> bool {
    u128::from_str_radix(&text.replace('-', ""), 16).is_ok_and(|bits| uuid(bits) == *text)
}
