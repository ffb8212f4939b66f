//! Neighbours among numbers, and round numbers between two.

use std::iter::successors;

use crate::Number;
use crate::columns::shortest;

/// Enough to tell any two floats apart.
const MOST_DIGITS: usize = 17;

pub(in crate::reason) fn integer_above(number: Number) -> Option<i64> {
    match number.as_i64() {
        Some(integer) => integer.checked_add(1),
        None if number < Number::from(i64::MIN) => Some(i64::MIN),
        None => Number::from_f64(number.to_f64().ceil())?.as_i64(),
    }
}

pub(in crate::reason) fn integer_below(number: Number) -> Option<i64> {
    match number.as_i64() {
        Some(integer) => integer.checked_sub(1),
        None if number > Number::from(i64::MAX) => Some(i64::MAX),
        None => Number::from_f64(number.to_f64().floor())?.as_i64(),
    }
}

pub(in crate::reason) fn float64_above(number: Number) -> Option<Number> {
    let nearest = number.to_f64();
    [nearest, nearest.next_up()].into_iter().filter_map(Number::from_f64).find(|it| *it > number)
}

pub(in crate::reason) fn float64_below(number: Number) -> Option<Number> {
    let nearest = number.to_f64();
    [nearest, nearest.next_down()].into_iter().filter_map(Number::from_f64).find(|it| *it < number)
}

/// The next number that a 32-bit float stands for.
pub(super) fn float32_above(number: Number) -> Option<Number> {
    // Rounding twice can miss by one.
    let near = (number.to_f64() as f32).clamp(f32::MIN, f32::MAX);
    let around = successors(Some(near.next_down()), |float| Some(float.next_up())).take(4);
    around.filter_map(shortest).find(|it| *it > number)
}

/// The next among all `i64` and `f64`.
pub(super) fn number_above(number: Number) -> Option<Number> {
    let integer = integer_above(number).map(Number::from);
    integer.into_iter().chain(float64_above(number)).min()
}

/// Numbers that may lie between the two, the most natural first.
pub(super) fn examples(
    lower: Option<Number>,
    upper: Option<Number>,
) -> impl Iterator<Item = Number> {
    let beside = [lower.and_then(integer_above), upper.and_then(integer_below)];
    let integers = beside.into_iter().flatten().map(Number::from).filter(|it| it.is_short());
    let inside = match (lower.map(Number::to_f64), upper.map(Number::to_f64)) {
        (Some(lower), Some(upper)) => lower.midpoint(upper),
        (Some(lower), None) => lower + lower.abs(),
        (None, Some(upper)) => upper - upper.abs(),
        (None, None) => 0.0,
    };
    let rounded = (0..MOST_DIGITS).filter_map(move |decimals| {
        Number::from_f64(format!("{inside:.decimals$e}").parse().ok()?)
    });
    integers.chain([1, 0, 2].map(Number::from)).chain(rounded)
}
