//! A number or string as a sequence of integers below [`BASE`] that sorts as the value does.
//!
//! No sequence is a prefix of another. The values that ranges usually meet take one digit, so
//! that an engine answers with one index look-up: integers within ±2^31, and every prefix of a
//! timestamp such as `2024-12-31T23:59:59Z`.

use std::ops::Range;

use crate::plan::{self, Comparison, Tree};
use crate::{Number, ScalarRef, ordered};

/// Small enough that JavaScript and any JSON reader keep a digit.
pub const BASE: i64 = 10_000_000_000_000;

/// Bytes of text in one digit.
const CHUNK_BYTES: usize = 5;

/// The lowest and highest byte at each place of a timestamp.
const LOWEST: &[u8; 20] = b"0000-00-00T00:00:00Z";
const HIGHEST: &[u8; 20] = b"9999-19-39T29:59:59Z";

/// How many first digits the strings need that follow the timestamp pattern up to each place: one
/// for the string that ends there, one each for those that leave the pattern downwards and
/// upwards, and those of every continuation.
const RANKS: [i64; 21] = {
    let mut ranks = [2; 21];
    let mut place = 20;
    while place > 0 {
        place -= 1;
        ranks[place] = 3 + (HIGHEST[place] - LOWEST[place] + 1) as i64 * ranks[place + 1];
    }
    ranks
};

const _: () = assert!(RANKS[0] + (1 << (8 * CHUNK_BYTES + 1)) <= BASE);

/// A boolean has none. A string is cut one byte past the longest bound, and so still sorts on the
/// right side of every bound.
pub fn of(value: ScalarRef<'_>, max_bound_bytes: usize) -> Vec<i64> {
    match value {
        ScalarRef::Bool(_) => Vec::new(),
        ScalarRef::Number(number) => of_number(number),
        ScalarRef::String(text) => {
            of_text(&text.as_bytes()[..text.len().min(max_bound_bytes.saturating_add(1))])
        }
    }
}

/// The test that a stored value meets a bound at these places. `compare` tests the stored digit
/// at a place against the bound's, and `tied` that the two are equal.
pub fn meets<T>(
    comparison: Comparison,
    places: Range<usize>,
    compare: &impl Fn(usize, Comparison) -> Tree<T>,
    tied: &impl Fn(usize) -> Tree<T>,
) -> Tree<T> {
    if places.len() == 1 {
        return compare(places.start, comparison);
    }
    // Digit by digit would nest deeper than engines read, and a flat list grows with the square.
    let middle = places.start + places.len() / 2;
    let by_first_half = meets(comparison.strict(), places.start..middle, compare, tied);
    let by_second_half = meets(comparison, middle..places.end, compare, tied);
    Tree::any([by_first_half, Tree::all((places.start..middle).map(tied).chain([by_second_half]))])
}

/// At most how many tests [`meets`] makes for a range, without making them.
pub fn count_tests(range: &plan::Range) -> usize {
    let digits =
        range.comparisons().map(|(_, bound)| 2 + bound.as_str().map_or(0, str::len) / CHUNK_BYTES);
    digits.map(|digits| digits + digits * (digits.ilog2() as usize + 1) / 2).sum()
}

/// The first 42 bits of the ordered encoding, then the other 38 unless they are zero.
fn of_number(number: Number) -> Vec<i64> {
    let bits =
        ordered::number(number).iter().fold(0_u128, |bits, &byte| bits * 256 + u128::from(byte));
    let (head, tail) = ((bits >> 38) as i64, (bits % (1 << 38)) as i64);
    if tail == 0 { vec![2 * head] } else { vec![2 * head + 1, tail] }
}

/// First digits run: text that starts below `0`, the timestamp ranks, text that starts above `9`.
fn of_text(text: &[u8]) -> Vec<i64> {
    let (head, rest) = match text.first() {
        Some(b'0'..=b'9') => {
            let (rank, rest) = timestamp_rank(text);
            (chunk(b"0").0 + rank, rest)
        }
        Some(b':'..) => {
            let (digit, rest) = chunk(text);
            (RANKS[0] + digit, rest)
        }
        _ => chunk(text),
    };
    let digits = std::iter::successors(Some((head, rest)), |(_, rest)| {
        (!rest.is_empty()).then(|| chunk(rest))
    });
    digits.map(|(digit, _)| digit).collect()
}

/// One digit from the start of `text`, and what is left. Padding with zeros keeps the order, since
/// no string holds U+0000; the lowest bit says whether more follows.
fn chunk(text: &[u8]) -> (i64, &[u8]) {
    let (bytes, rest) = text.split_at(text.len().min(CHUNK_BYTES));
    let padded =
        (0..CHUNK_BYTES).fold(0, |digit, at| digit * 256 + i64::from(*bytes.get(at).unwrap_or(&0)));
    (2 * padded + i64::from(!rest.is_empty()), rest)
}

/// The rank of `text` as far as it follows the timestamp pattern, and what is left.
fn timestamp_rank(text: &[u8]) -> (i64, &[u8]) {
    let mut rank = 0;
    for (place, &byte) in text.iter().enumerate() {
        if LOWEST.get(place).is_none_or(|&lowest| byte < lowest) {
            return (rank + 1, &text[place..]);
        } else if byte > HIGHEST[place] {
            return (rank + RANKS[place] - 1, &text[place..]);
        }
        rank += 2 + i64::from(byte - LOWEST[place]) * RANKS[place + 1];
    }
    (rank, &[])
}
