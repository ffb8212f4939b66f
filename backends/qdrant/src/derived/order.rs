//! Ranges. Some value is above a bound exactly if the largest is, so a field needs only its
//! smallest and largest value of each type.
//!
//! All their [`digits`] go into one list of integers, and so into one index. Each
//! type, role and place has a stretch of [`BASE`] integers to itself, in which a point has at most
//! one. Everything stays below 2^53, which Qdrant compares exactly.

use std::ops::Bound;
use std::sync::Arc;

use filterc::derived::digits::{self, BASE};
use filterc::plan::Range;
use filterc::{ScalarRef, ScalarType, StoredField};

use crate::clause::Clause;

#[derive(Clone, Copy)]
enum Role {
    /// The only value of its type. One Qdrant range can then test both bounds.
    Sole,
    Smallest,
    Largest,
}

/// Where the stretch for a value's digit at `place` starts.
fn stretch(scalar_type: ScalarType, role: Role, place: usize) -> i64 {
    (6 * place as i64 + 3 * i64::from(scalar_type == ScalarType::Number) + role as i64) * BASE
}

pub(super) fn encode(field: StoredField<'_>, max_bound_bytes: usize) -> Vec<i64> {
    let mut integers = Vec::new();
    let mut add = |role, value: ScalarRef<'_>| {
        let digits = digits::of(value, max_bound_bytes).into_iter().enumerate();
        integers
            .extend(digits.map(|(place, digit)| stretch(value.scalar_type(), role, place) + digit));
    };
    for values in field.values_by_type() {
        match values[..] {
            [] => {}
            [sole] => add(Role::Sole, sole),
            [smallest, .., largest] => {
                add(Role::Smallest, smallest);
                add(Role::Largest, largest);
            }
        }
    }
    integers
}

pub(super) fn compile(key: &Arc<str>, range: &Range, may_be_list: bool) -> Clause {
    let (lower, upper) = (Limit::new(range.lower(), true), Limit::new(range.upper(), false));
    let value = |role| Stored { key, scalar_type: range.scalar_type(), role };
    let both: Vec<&Limit> = lower.iter().chain(&upper).collect();
    let several = both.iter().map(|&limit| {
        value(if limit.is_lower { Role::Largest } else { Role::Smallest }).within(&[limit])
    });
    Clause::any(
        [value(Role::Sole).within(&both)]
            .into_iter()
            .chain(may_be_list.then(|| Clause::all(several))),
    )
}

/// One bound of a range.
struct Limit {
    digits: Vec<i64>,
    is_lower: bool,
    inclusive: bool,
}

impl Limit {
    fn new(bound: Bound<ScalarRef<'_>>, is_lower: bool) -> Option<Self> {
        let (Bound::Included(value) | Bound::Excluded(value)) = bound else { return None };
        let digits = digits::of(value, filterc::limits::BOUND_BYTES);
        Some(Self { digits, is_lower, inclusive: matches!(bound, Bound::Included(_)) })
    }

    /// The first and last digit at `place` that lie past the bound's own, or on it if `or_equal`.
    fn past(&self, place: usize, or_equal: bool) -> (i64, i64) {
        let (own, step) = (self.digits[place], i64::from(!or_equal));
        if self.is_lower { (own + step, BASE - 1) } else { (0, own - step) }
    }
}

/// One stored value of a field.
struct Stored<'a> {
    key: &'a Arc<str>,
    scalar_type: ScalarType,
    role: Role,
}

impl Stored<'_> {
    fn digit_in(&self, place: usize, (first, last): (i64, i64)) -> Clause {
        let start = stretch(self.scalar_type, self.role, place);
        Clause::integers(self.key, start + first, start + last)
    }

    /// One range on the first digit, for Qdrant to look up. It settles every bound of one digit.
    fn within(&self, limits: &[&Limit]) -> Clause {
        let head = (limits.iter())
            .map(|limit| limit.past(0, limit.inclusive || limit.digits.len() > 1))
            .fold((0, BASE - 1), |a, b| (a.0.max(b.0), a.1.min(b.1)));
        let longer = limits.iter().filter(|limit| limit.digits.len() > 1);
        let rest = longer.map(|limit| self.meets(limit, 0..limit.digits.len(), limit.inclusive));
        Clause::all([self.digit_in(0, head)].into_iter().chain(rest))
    }

    /// Compares the digits at `places`. Halving keeps both the size and the nesting small: digit
    /// by digit would nest deeper than Qdrant reads, and a flat list grows with the square.
    fn meets(&self, limit: &Limit, places: std::ops::Range<usize>, or_equal: bool) -> Clause {
        if places.len() == 1 {
            return self.digit_in(places.start, limit.past(places.start, or_equal));
        }
        let middle = places.start + places.len() / 2;
        let tied = (places.start..middle)
            .map(|place| self.digit_in(place, (limit.digits[place], limit.digits[place])));
        Clause::any([
            self.meets(limit, places.start..middle, false),
            Clause::all(tied.chain([self.meets(limit, middle..places.end, or_equal)])),
        ])
    }
}
