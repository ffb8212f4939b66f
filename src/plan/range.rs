use std::cmp::{Ordering, max, min};
use std::fmt;
use std::ops::Bound;

use crate::{Scalar, ScalarRef, ScalarType};

/// One or two bounds of the same type, which is number or string.
///
/// Each bound is tested on its own, so the list `[1, 9]` meets "above 4 and below 6", and even
/// "above 6 and below 4". Put another way: the field's largest value of that type meets the lower
/// bound, and its smallest meets the upper.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Range {
    scalar_type: ScalarType,
    lower: Option<Cut>,
    upper: Option<Cut>,
}

/// How a value must stand to a bound. It displays as its sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `>`
    Above,
    /// `>=`
    AtLeast,
    /// `<`
    Below,
    /// `<=`
    AtMost,
}

impl Comparison {
    /// Its name in the language, such as `$gte`.
    pub fn operator(self) -> &'static str {
        match self {
            Self::Above => "$gt",
            Self::AtLeast => "$gte",
            Self::Below => "$lt",
            Self::AtMost => "$lte",
        }
    }

    /// Whether a value meets it that stands in this order to the bound.
    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Above => order.is_gt(),
            Self::AtLeast => order.is_ge(),
            Self::Below => order.is_lt(),
            Self::AtMost => order.is_le(),
        }
    }

    /// Whether its bound is a lower one.
    pub fn is_lower(self) -> bool {
        self.accepts(Ordering::Greater)
    }

    /// The same, but not met by the bound itself.
    #[must_use]
    pub fn strict(self) -> Self {
        if self.is_lower() { Self::Above } else { Self::Below }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Above => ">",
            Self::AtLeast => ">=",
            Self::Below => "<",
            Self::AtMost => "<=",
        })
    }
}

/// A point between values: just below `value`, or just above it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Cut {
    value: Scalar,
    above: bool,
}

impl Cut {
    #[inline(always)]
    fn is_below(&self, value: ScalarRef<'_>) -> bool {
        // Most strings, dates above all, differ early, which saves a call to `memcmp`.
        if let (Scalar::String(cut), ScalarRef::String(text)) = (&self.value, value)
            && let Some((cut, text)) =
                cut.as_bytes().first_chunk().zip(text.as_bytes().first_chunk())
            && cut != text
        {
            return u64::from_be_bytes(*cut) < u64::from_be_bytes(*text);
        }
        match self.value.as_ref().cmp(&value) {
            Ordering::Less => true,
            Ordering::Equal => !self.above,
            Ordering::Greater => false,
        }
    }
}

impl Range {
    pub(super) fn above(value: &Scalar, or_equal: bool) -> Self {
        let lower = Some(Cut { value: value.clone(), above: !or_equal });
        Self { scalar_type: value.scalar_type(), lower, upper: None }
    }

    pub(super) fn below(value: &Scalar, or_equal: bool) -> Self {
        let upper = Some(Cut { value: value.clone(), above: or_equal });
        Self { scalar_type: value.scalar_type(), lower: None, upper }
    }

    /// The type of the bounds. Values of other types never meet them.
    #[inline]
    pub fn scalar_type(&self) -> ScalarType {
        self.scalar_type
    }

    /// The lower bound.
    pub fn lower(&self) -> Bound<ScalarRef<'_>> {
        match &self.lower {
            Some(Cut { value, above: true }) => Bound::Excluded(value.as_ref()),
            Some(Cut { value, above: false }) => Bound::Included(value.as_ref()),
            None => Bound::Unbounded,
        }
    }

    /// The upper bound.
    pub fn upper(&self) -> Bound<ScalarRef<'_>> {
        match &self.upper {
            Some(Cut { value, above: true }) => Bound::Included(value.as_ref()),
            Some(Cut { value, above: false }) => Bound::Excluded(value.as_ref()),
            None => Bound::Unbounded,
        }
    }

    /// The bounds that are set, lower first.
    pub fn comparisons(&self) -> impl Iterator<Item = (Comparison, &Scalar)> {
        use Comparison::{Above, AtLeast, AtMost, Below};
        let lower =
            self.lower.iter().map(|cut| (if cut.above { Above } else { AtLeast }, &cut.value));
        let upper =
            self.upper.iter().map(|cut| (if cut.above { AtMost } else { Below }, &cut.value));
        lower.chain(upper)
    }

    /// A range for each bound that is set.
    pub(super) fn sides(&self) -> impl Iterator<Item = Self> {
        let sides = [Self { upper: None, ..self.clone() }, Self { lower: None, ..self.clone() }];
        sides.into_iter().filter(|side| side.lower.is_some() || side.upper.is_some())
    }

    /// Whether `value` has the right type and meets the lower bound, and the same for the upper.
    #[inline(always)]
    pub(crate) fn met_by(&self, value: ScalarRef<'_>) -> (bool, bool) {
        if value.scalar_type() != self.scalar_type {
            return (false, false);
        }
        let lower = self.lower.as_ref().is_none_or(|cut| cut.is_below(value));
        (lower, self.upper.as_ref().is_none_or(|cut| !cut.is_below(value)))
    }

    /// The range that holds exactly when both do. They must have the same type.
    pub(super) fn intersect(&self, other: &Self) -> Self {
        let upper = match (&self.upper, &other.upper) {
            (Some(a), Some(b)) => Some(min(a, b)),
            (a, b) => a.as_ref().or(b.as_ref()),
        };
        let lower = max(&self.lower, &other.lower).clone();
        Self { scalar_type: self.scalar_type, lower, upper: upper.cloned() }
    }

    /// The range that holds exactly when either does, if there is one. `next` must not sort first.
    ///
    /// A list that misses this upper bound lies wholly above it, and so meets a lower bound that is
    /// no higher. With a gap between the two, it might lie in the gap.
    pub(super) fn unite(&self, next: &Self) -> Option<Self> {
        if next.implies(self) {
            return Some(self.clone());
        }
        let touches = next.lower <= self.upper || next.lower == self.lower;
        let has_bound = self.lower.is_some() || next.upper.is_some();
        (self.scalar_type == next.scalar_type && touches && has_bound)
            .then(|| Self { upper: next.upper.clone(), ..self.clone() })
    }

    /// Whether `other` holds whenever this range does.
    pub(super) fn implies(&self, other: &Self) -> bool {
        self.scalar_type == other.scalar_type && self.intersect(other) == *self
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bounds: Vec<_> =
            self.comparisons().map(|(sign, value)| format!("{sign} {value}")).collect();
        f.write_str(&bounds.join(" "))
    }
}
