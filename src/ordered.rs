//! Values as bytes that sort as the values do, for engines that index bytes.
//!
//! This is a stored format: every index encoding that builds on it carries its own version.

use std::ops::{Bound, Range};

use crate::{Number, ScalarRef, ScalarType, limits, plan};

/// Bytes kept of a string. One more than any operand has, so a cut string equals no operand and
/// still sorts on the right side of each.
const STRING_BYTES: usize = limits::STRING_BYTES + 1;

/// Encodes a value: a type byte, then one byte for a boolean, ten for a number, or a string's
/// UTF-8.
pub fn encode(value: ScalarRef<'_>) -> Vec<u8> {
    let tag = [tag(value.scalar_type())];
    match value {
        ScalarRef::Bool(value) => vec![tag[0], value.into()],
        ScalarRef::Number(value) => [&tag, &number(value)[..]].concat(),
        ScalarRef::String(text) => {
            [&tag, &text.as_bytes()[..text.len().min(STRING_BYTES)]].concat()
        }
    }
}

/// The encodings of all values of one type, as a half-open interval.
pub fn all_of(scalar_type: ScalarType) -> Range<Vec<u8>> {
    vec![tag(scalar_type)]..vec![tag(scalar_type) + 1]
}

/// A range's bounds as a half-open interval of encodings. A missing bound becomes that end of
/// [`all_of`] the range's type. The interval is reversed if the bounds are.
pub fn interval(range: &plan::Range) -> Range<Vec<u8>> {
    let just_above = |value| [encode(value), vec![0]].concat();
    let all = all_of(range.scalar_type());
    let start = match range.lower() {
        Bound::Included(value) => encode(value),
        Bound::Excluded(value) => just_above(value),
        Bound::Unbounded => all.start,
    };
    let end = match range.upper() {
        Bound::Included(value) => just_above(value),
        Bound::Excluded(value) => encode(value),
        Bound::Unbounded => all.end,
    };
    start..end
}

/// Encodes a number: eight bytes for the largest `f64` not above it, and two for what an integer
/// beyond 2^53 has left over. Round numbers of either sign end in zero bits.
pub fn number(number: Number) -> [u8; 10] {
    let mut floor = number.to_f64();
    let mut remainder = 0;
    if let Some(integer) = number.as_i64() {
        if floor as i128 > i128::from(integer) {
            floor = floor.next_down();
        }
        remainder = i128::from(integer) - floor as i128;
    }
    let magnitude = floor.abs().to_bits() as i64;
    let rank = (1_u64 << 63).wrapping_add_signed(magnitude * floor.signum() as i64);

    let mut bytes = [0; 10];
    bytes[..8].copy_from_slice(&rank.to_be_bytes());
    bytes[8..].copy_from_slice(&(remainder as u16).to_be_bytes());
    bytes
}

fn tag(scalar_type: ScalarType) -> u8 {
    match scalar_type {
        ScalarType::Bool => b'b',
        ScalarType::Number => b'n',
        ScalarType::String => b's',
    }
}
