//! A term is `name | 0 | role | level | value`, the value in
//! [`ordered`] encoding.
//!
//! Level 0 holds the whole value. Each further level holds a shorter prefix, so that a range reads
//! a few coarse terms instead of one term per distinct value.

use std::ops::Range;

use crate::{Canonical, ScalarRef, ScalarType, ordered, plan};

/// What a term says about its field.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub enum Role {
    /// The field is there.
    Present = b'p',
    /// The field's only value of its type, so it must meet both bounds of a range by itself.
    Sole = b'1',
    /// One of several values of its type.
    Several = b'n',
}

/// Prefix lengths from level 1 up, counting the type byte. For strings they keep a timestamp's
/// day, its month, and two characters of anything else.
fn prefix_lengths(scalar_type: ScalarType) -> &'static [usize] {
    match scalar_type {
        ScalarType::Bool => &[],
        ScalarType::Number => &[5, 4, 3],
        ScalarType::String => &[11, 8, 3],
    }
}

fn term(field: &str, role: Role, level: usize, value: &[u8]) -> Vec<u8> {
    [field.as_bytes(), &[0, role as u8, level as u8], value].concat()
}

/// The term of a document that has the field.
pub fn presence(field: &str) -> Vec<u8> {
    term(field, Role::Present, 0, &[])
}

/// The terms of which a document has one if the field has this value.
pub fn equal_to(field: &str, value: ScalarRef<'_>) -> [Vec<u8>; 2] {
    let encoded = ordered::encode(value);
    [Role::Sole, Role::Several].map(|role| term(field, role, 0, &encoded))
}

/// All terms of a document.
pub fn of_document(document: &Canonical) -> Vec<Vec<u8>> {
    let mut terms = Vec::new();
    for field in document.fields() {
        terms.push(presence(field.name()));
        for values in field.values_by_type() {
            let role = if values.len() == 1 { Role::Sole } else { Role::Several };
            for value in values {
                let encoded = ordered::encode(value);
                let prefixes =
                    prefix_lengths(value.scalar_type()).iter().map(|&length| cut(&encoded, length));
                let levels = [&encoded[..]].into_iter().chain(prefixes).enumerate();
                terms.extend(levels.map(|(level, bytes)| term(field.name(), role, level, bytes)));
            }
        }
    }
    terms
}

/// The intervals in each of which a field with [several](Role::Several) values needs one of them.
pub fn sides(range: &plan::Range) -> Vec<Range<Vec<u8>>> {
    let (wanted, whole) = (ordered::interval(range), ordered::all_of(range.scalar_type()));
    match range.comparisons().count() {
        1 => vec![wanted],
        _ => vec![wanted.start..whole.end, whole.start..wanted.end],
    }
}

/// The one range of whole values in `interval`. It has more terms than [`covering`] has.
pub fn spanning(field: &str, role: Role, interval: Range<Vec<u8>>) -> Range<Vec<u8>> {
    term(field, role, 0, &interval.start)..term(field, role, 0, &interval.end)
}

/// Half-open term ranges that hold exactly the values in `interval`: the coarsest level takes
/// the middle, and finer levels the two edges.
pub fn covering(
    field: &str,
    role: Role,
    scalar_type: ScalarType,
    interval: Range<Vec<u8>>,
) -> Vec<Range<Vec<u8>>> {
    let mut covered = Vec::new();
    let mut cover = |level, part: &Range<Vec<u8>>| {
        covered.push(term(field, role, level, &part.start)..term(field, role, level, &part.end));
    };
    let mut remaining = vec![interval];
    for (index, &length) in prefix_lengths(scalar_type).iter().enumerate().rev() {
        for part in std::mem::take(&mut remaining) {
            // Against a boundary no longer than the prefix, a value and its prefix sort alike.
            let middle = round_up(&part.start, length)..cut(&part.end, length).to_vec();
            if middle.is_empty() {
                remaining.push(part);
            } else {
                cover(index + 1, &middle);
                remaining.extend([part.start..middle.start, middle.end..part.end]);
            }
        }
    }
    remaining.iter().filter(|part| !part.is_empty()).for_each(|part| cover(0, part));
    covered
}

fn cut(bytes: &[u8], length: usize) -> &[u8] {
    &bytes[..bytes.len().min(length)]
}

/// The smallest byte string of at most `length` bytes that is not below `bytes`.
fn round_up(bytes: &[u8], length: usize) -> Vec<u8> {
    let mut prefix = cut(bytes, length).to_vec();
    if bytes.len() > length {
        // The type byte is never 0xFF, so the carry stops.
        while prefix.pop_if(|last| *last == u8::MAX).is_some() {}
        if let Some(last) = prefix.last_mut() {
            *last += 1;
        }
    }
    prefix
}
