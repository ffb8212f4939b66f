//! And and or over any kind of test: those of a plan, or an engine's own.

use std::convert::Infallible;

/// Tests joined by and and or. As [`all`](Self::all) and [`any`](Self::any) build it, a group has
/// two or more parts, and none of them is a constant or a group of its own kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tree<T> {
    /// Every document, or none. Only ever the root.
    Constant(bool),
    /// All parts hold.
    And(Vec<Self>),
    /// At least one part holds.
    Or(Vec<Self>),
    /// The test holds.
    Is(T),
    /// The test does not hold. There is no third truth value.
    Not(T),
}

/// How parts are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Junction {
    /// All of them hold.
    And,
    /// At least one holds.
    Or,
}

impl Junction {
    pub(super) fn and_if(and: bool) -> Self {
        if and { Self::And } else { Self::Or }
    }
}

impl<T> Tree<T> {
    /// That the test holds, or that it does not.
    pub fn literal(test: T, holds: bool) -> Self {
        if holds { Self::Is(test) } else { Self::Not(test) }
    }

    /// Their conjunction, which is true if there are none.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(Junction::And, parts, Some)
    }

    /// Their disjunction, which is false if there are none.
    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(Junction::Or, parts, Some)
    }

    /// `merge` may rewrite the flattened parts, or give `None` if together they decide the result.
    pub(super) fn join(
        junction: Junction,
        parts: impl IntoIterator<Item = Self>,
        merge: impl FnOnce(Vec<Self>) -> Option<Vec<Self>>,
    ) -> Self {
        let neutral = junction == Junction::And;
        let parts = parts.into_iter();
        let mut flat = Vec::with_capacity(parts.size_hint().0);
        for part in parts {
            match (junction, part) {
                (_, Self::Constant(value)) if value == neutral => {}
                (_, decided @ Self::Constant(_)) => return decided,
                (Junction::And, Self::And(inner)) | (Junction::Or, Self::Or(inner)) => {
                    flat.extend(inner)
                }
                (_, other) => flat.push(other),
            }
        }
        let Some(mut merged) = merge(flat) else { return Self::Constant(!neutral) };
        match (merged.len(), junction) {
            (0, _) => Self::Constant(neutral),
            (1, _) => merged.remove(0),
            (_, Junction::And) => Self::And(merged),
            (_, Junction::Or) => Self::Or(merged),
        }
    }

    /// The tree that holds exactly when this one does not.
    #[must_use]
    pub fn negated(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(!value),
            Self::And(parts) => Self::Or(parts.into_iter().map(Self::negated).collect()),
            Self::Or(parts) => Self::And(parts.into_iter().map(Self::negated).collect()),
            Self::Is(test) => Self::Not(test),
            Self::Not(test) => Self::Is(test),
        }
    }

    /// Itself if it must hold, and otherwise its negation.
    #[must_use]
    pub fn negated_unless(self, holds: bool) -> Self {
        if holds { self } else { self.negated() }
    }

    /// As [`Plan::fold`](super::Plan::fold).
    pub fn fold<'t, R>(
        &'t self,
        mut leaf: impl FnMut(&'t T, bool) -> R,
        all: impl Fn(Vec<R>) -> R,
        any: impl Fn(Vec<R>) -> R,
    ) -> R {
        let mut leaf = |test, holds| Ok::<R, Infallible>(leaf(test, holds));
        let Ok(folded) = self.try_fold(&mut leaf, &all, &any);
        folded
    }

    /// As [`Plan::try_fold`](super::Plan::try_fold).
    pub fn try_fold<'t, R, E>(
        &'t self,
        leaf: &mut impl FnMut(&'t T, bool) -> Result<R, E>,
        all: &impl Fn(Vec<R>) -> R,
        any: &impl Fn(Vec<R>) -> R,
    ) -> Result<R, E> {
        let mut each = |parts: &'t [Self]| -> Result<Vec<R>, E> {
            parts.iter().map(|part| part.try_fold(leaf, all, any)).collect()
        };
        match self {
            Self::Constant(true) => Ok(all(Vec::new())),
            Self::Constant(false) => Ok(any(Vec::new())),
            Self::And(parts) => each(parts).map(all),
            Self::Or(parts) => each(parts).map(any),
            Self::Is(test) => leaf(test, true),
            Self::Not(test) => leaf(test, false),
        }
    }
}
