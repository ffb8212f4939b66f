//! The leaves of a plan.

use std::borrow::Cow;
use std::fmt;

use super::range::Range;
use super::tree::Tree;
use crate::{Scalar, Span};

/// A node of a [`Plan`](super::Plan).
pub type Node = Tree<Test>;

/// A check on one field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Test {
    pub(super) field: Box<str>,
    pub(super) check: Check,
    pub(super) span: Span,
}

/// What a [`Test`] asks of its field.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Check {
    /// The key is present, whatever it holds.
    Exists,
    /// Some value of the field is one of these. They are sorted, distinct, and at least one.
    OneOf(Vec<Scalar>),
    /// Some value meets the lower bound, and some value, perhaps another, meets the upper.
    Range(Range),
}

impl Check {
    /// The listed values, or the bounds.
    pub fn operands(&self) -> Vec<&Scalar> {
        match self {
            Self::Exists => Vec::new(),
            Self::OneOf(values) => values.iter().collect(),
            Self::Range(range) => range.comparisons().map(|(_, bound)| bound).collect(),
        }
    }

    /// The checks that each need one value to pass them. In a list, each bound of a range may be
    /// met by another item.
    pub fn sides(&self, is_list: bool) -> Vec<Cow<'_, Self>> {
        match self {
            Self::Range(range) if is_list => {
                range.sides().map(Self::Range).map(Cow::Owned).collect()
            }
            whole => vec![Cow::Borrowed(whole)],
        }
    }
}

impl Test {
    /// The name of the field.
    pub fn field(&self) -> &str {
        &self.field
    }

    /// What is asked of it.
    pub fn check(&self) -> &Check {
        &self.check
    }
}

/// A notation for people, such as `and(not(status one of "draft"), exists(date))`.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn list(items: &[impl ToString]) -> String {
            items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
        }
        match self {
            Self::Constant(value) => write!(f, "{value}"),
            Self::And(parts) => write!(f, "and({})", list(parts)),
            Self::Or(parts) => write!(f, "or({})", list(parts)),
            Self::Not(test) => write!(f, "not({})", Self::Is(test.clone())),
            Self::Is(Test { field, check, .. }) => match check {
                Check::Exists => write!(f, "exists({field})"),
                Check::OneOf(values) => write!(f, "{field} one of {}", list(values)),
                Check::Range(range) => write!(f, "{field} {range}"),
            },
        }
    }
}
