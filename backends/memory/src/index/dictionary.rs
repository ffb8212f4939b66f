//! The distinct values of a field, sorted. A value's position is its code.

use std::ops::{Bound, Range};

use filterc::{Scalar, ScalarRef, ScalarType};

use super::size::bytes;

#[derive(Clone, Debug, Default)]
pub struct Dictionary {
    /// Booleans and numbers, which sort before strings.
    others: Vec<ScalarRef<'static>>,
    strings: String,
    string_ends: Vec<usize>,
}

impl Dictionary {
    /// `values` must be sorted and distinct.
    pub fn new<'a>(values: impl Iterator<Item = ScalarRef<'a>>) -> Self {
        let mut this = Self::default();
        for value in values {
            match value {
                ScalarRef::Bool(value) => this.others.push(ScalarRef::Bool(value)),
                ScalarRef::Number(number) => this.others.push(ScalarRef::Number(number)),
                ScalarRef::String(text) => {
                    this.strings.push_str(text);
                    this.string_ends.push(this.strings.len());
                }
            }
        }
        this.others.shrink_to_fit();
        this.strings.shrink_to_fit();
        this.string_ends.shrink_to_fit();
        this
    }

    pub fn len(&self) -> usize {
        self.others.len() + self.string_ends.len()
    }

    #[inline]
    pub fn get(&self, code: usize) -> ScalarRef<'_> {
        let Some(nth) = code.checked_sub(self.others.len()) else { return self.others[code] };
        let start = nth.checked_sub(1).map_or(0, |before| self.string_ends[before]);
        ScalarRef::String(&self.strings[start..self.string_ends[nth]])
    }

    /// The codes of the values of this type.
    pub fn of_type(&self, wanted: ScalarType) -> Range<usize> {
        let first = |is_before: &dyn Fn(ScalarType) -> bool| {
            partition(0..self.len(), |code| is_before(self.get(code).scalar_type()))
        };
        match wanted {
            ScalarType::String => self.others.len()..self.len(),
            _ => first(&|found| found < wanted)..first(&|found| found <= wanted),
        }
    }

    /// The first of `codes` that meets a lower bound.
    pub fn start(&self, codes: Range<usize>, bound: Bound<ScalarRef<'_>>) -> usize {
        match bound {
            Bound::Included(bound) => partition(codes, |code| self.get(code) < bound),
            Bound::Excluded(bound) => partition(codes, |code| self.get(code) <= bound),
            Bound::Unbounded => codes.start,
        }
    }

    /// The first of `codes` that is past an upper bound.
    pub fn end(&self, codes: Range<usize>, bound: Bound<ScalarRef<'_>>) -> usize {
        match bound {
            Bound::Included(bound) => self.start(codes, Bound::Excluded(bound)),
            Bound::Excluded(bound) => self.start(codes, Bound::Included(bound)),
            Bound::Unbounded => codes.end,
        }
    }

    /// Visits the code of each of `wanted`, which are sorted, that is here. The two lists leap over
    /// each other, so the shorter sets the cost.
    pub fn find(&self, wanted: &[Scalar], mut visit: impl FnMut(usize)) {
        let (mut code, mut nth) = (0, 0);
        while code < self.len() && nth < wanted.len() {
            let (ours, theirs) = (self.get(code), wanted[nth].as_ref());
            match ours.cmp(&theirs) {
                std::cmp::Ordering::Less => {
                    code = leap(code + 1..self.len(), |code| self.get(code) < theirs);
                }
                std::cmp::Ordering::Greater => {
                    nth = leap(nth + 1..wanted.len(), |nth| wanted[nth].as_ref() < ours);
                }
                std::cmp::Ordering::Equal => {
                    visit(code);
                    (code, nth) = (code + 1, nth + 1);
                }
            }
        }
    }

    pub fn memory_usage(&self) -> usize {
        bytes(&self.others) + self.strings.capacity() + bytes(&self.string_ends)
    }
}

/// The first position that is not before what is sought.
fn partition(mut within: Range<usize>, is_before: impl Fn(usize) -> bool) -> usize {
    while !within.is_empty() {
        let middle = within.start.midpoint(within.end);
        within = if is_before(middle) { middle + 1..within.end } else { within.start..middle };
    }
    within.start
}

/// The same, in steps that double, for a position that is likely near the start.
fn leap(Range { mut start, end }: Range<usize>, is_before: impl Fn(usize) -> bool) -> usize {
    let mut step = 0;
    while start + step < end && is_before(start + step) {
        (start, step) = (start + step + 1, 2 * step + 1);
    }
    partition(start..end.min(start + step), is_before)
}
