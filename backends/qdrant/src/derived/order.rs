//! Ranges. Some value is above a bound exactly if the largest is, so a field needs only its
//! smallest and largest value of each type.
//!
//! All their [`digits`] go into one list of integers, and so into one index. Each
//! type, role and place has a stretch of [`BASE`] integers to itself, in which a point has at most
//! one. Everything stays below 2^53, which Qdrant compares exactly.

use std::cmp::Ordering;
use std::sync::Arc;

use filterc::derived::digits::{self, BASE};
use filterc::plan::{Comparison, Range, Tree};
use filterc::{Scalar, ScalarRef, ScalarType, StoredField, limits};

use crate::clause::{Condition, integers};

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

pub(super) fn compile(key: &Arc<str>, range: &Range, may_be_list: bool) -> Condition {
    let bounds: Vec<_> = range.comparisons().collect();
    let value = |role| Stored { key, scalar_type: range.scalar_type(), role };
    let sole = value(Role::Sole).within(&bounds);
    if !may_be_list {
        return sole;
    }
    let several = bounds.iter().map(|bound @ (comparison, _)| {
        value(if comparison.is_lower() { Role::Largest } else { Role::Smallest }).within(&[*bound])
    });
    Tree::any([sole, Tree::all(several)])
}

/// The first and last digit that meet a bound's digit.
fn meeting(comparison: Comparison, digit: i64) -> (i64, i64) {
    let step = i64::from(!comparison.accepts(Ordering::Equal));
    if comparison.is_lower() { (digit + step, BASE - 1) } else { (0, digit - step) }
}

/// One stored value of a field.
struct Stored<'a> {
    key: &'a Arc<str>,
    scalar_type: ScalarType,
    role: Role,
}

impl Stored<'_> {
    fn digit_in(&self, place: usize, (first, last): (i64, i64)) -> Condition {
        let start = stretch(self.scalar_type, self.role, place);
        integers(self.key, start + first, start + last)
    }

    /// One range on the first digit, for Qdrant to look up. It settles every bound of one digit.
    fn within(&self, bounds: &[(Comparison, &Scalar)]) -> Condition {
        let mut head = (0, BASE - 1);
        let mut longer = Vec::new();
        for &(comparison, bound) in bounds {
            let digits = digits::of(bound.as_ref(), limits::BOUND_BYTES);
            let (mut first, mut last) = meeting(comparison, digits[0]);
            if digits.len() > 1 {
                // The other digits decide a tie.
                first = first.min(digits[0]);
                last = last.max(digits[0]);
                let compare =
                    |place, comparison| self.digit_in(place, meeting(comparison, digits[place]));
                let tied = |place| self.digit_in(place, (digits[place], digits[place]));
                longer.push(digits::meets(comparison, 0..digits.len(), &compare, &tied));
            }
            head = (head.0.max(first), head.1.min(last));
        }
        Tree::all([self.digit_in(0, head)].into_iter().chain(longer))
    }
}
