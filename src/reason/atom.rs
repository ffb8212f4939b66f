//! The simplest questions about one field. Every operator is made of them.

use serde_json::Value;

use crate::ast::Operator;
use crate::document::values;
use crate::{Scalar, ScalarRef};

/// A place between values: just before `value`, or just after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cut<'a> {
    pub value: ScalarRef<'a>,
    pub is_after: bool,
}

impl Cut<'_> {
    pub(super) fn is_below(self, value: ScalarRef<'_>) -> bool {
        if self.is_after { self.value < value } else { self.value <= value }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Atom<'a> {
    Exists,
    /// Some value is one of these.
    OneOf(&'a [Scalar]),
    /// Some value of the cut's type lies above it.
    Above(Cut<'a>),
    /// Some value of the cut's type lies below it.
    Below(Cut<'a>),
}

/// Whether the operator holds when its atoms do not.
pub(super) fn is_negative(operator: &Operator) -> bool {
    matches!(operator, Operator::Ne(_) | Operator::Exists(false))
}

impl<'a> Atom<'a> {
    /// Adds the atoms that must all hold: as many as the operator's weight.
    pub(super) fn collect(operator: &'a Operator, atoms: &mut Vec<Self>) {
        let before = |bound: &'a Scalar| Cut { value: bound.as_ref(), is_after: false };
        let after = |bound: &'a Scalar| Cut { value: bound.as_ref(), is_after: true };
        match operator {
            Operator::Eq(_) | Operator::Ne(_) | Operator::In(_) => {
                atoms.push(Self::OneOf(operator.values()));
            }
            Operator::Contains(values) => atoms.extend(values.chunks(1).map(Self::OneOf)),
            Operator::Gt(bound) => atoms.push(Self::Above(after(bound))),
            Operator::Gte(bound) => atoms.push(Self::Above(before(bound))),
            Operator::Lt(bound) => atoms.push(Self::Below(before(bound))),
            Operator::Lte(bound) => atoms.push(Self::Below(after(bound))),
            Operator::Exists(_) => atoms.push(Self::Exists),
        }
    }

    pub(super) fn cut(self) -> Option<Cut<'a>> {
        match self {
            Self::Above(cut) | Self::Below(cut) => Some(cut),
            Self::Exists | Self::OneOf(_) => None,
        }
    }

    pub(super) fn listed(self) -> &'a [Scalar] {
        match self {
            Self::OneOf(values) => values,
            Self::Exists | Self::Above(_) | Self::Below(_) => &[],
        }
    }

    /// Whether it holds for a field that is stored so, or is missing.
    pub(super) fn holds(self, stored: Option<&Value>) -> bool {
        let Some(stored) = stored else { return false };
        let of_type = |cut: Cut<'a>| {
            values(stored).filter(move |value| value.scalar_type() == cut.value.scalar_type())
        };
        match self {
            Self::Exists => true,
            Self::OneOf(listed) => {
                values(stored).any(|value| listed.iter().any(|item| item.as_ref() == value))
            }
            Self::Above(cut) => of_type(cut).any(|value| cut.is_below(value)),
            Self::Below(cut) => of_type(cut).any(|value| !cut.is_below(value)),
        }
    }
}
