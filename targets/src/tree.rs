//! And and or over an engine's own tests, without constants or spare levels inside.

use filterc::Error;
use filterc::plan::{Plan, Test};

#[derive(Clone, Debug)]
pub enum Tree<T> {
    /// Of nothing, it is true.
    All(Vec<Self>),
    /// Of nothing, it is false.
    Any(Vec<Self>),
    Leaf(T),
}

/// Why a test cannot be compiled, and what would help.
pub type Refusal = (&'static str, &'static str);

impl<T> Tree<T> {
    pub const FALSE: Self = Self::Any(Vec::new());

    /// `leaf` gets each test, and whether it must hold.
    pub fn of(
        plan: &Plan,
        leaf: impl Fn(&Test, bool) -> Result<Self, Refusal>,
    ) -> Result<Self, Error> {
        let leaf = |test: &Test, holds| {
            leaf(test, holds).map_err(|(reason, remedy)| plan.not_expressible(test, reason, remedy))
        };
        plan.try_fold(leaf, Self::all, Self::any)
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut joined = Vec::new();
        for part in parts {
            match part {
                Self::All(inner) => joined.extend(inner),
                Self::Any(inner) if inner.is_empty() => return Self::FALSE,
                other => joined.push(other),
            }
        }
        <[Self; 1]>::try_from(joined).map_or_else(Self::All, |[only]| only)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut joined = Vec::new();
        for part in parts {
            match part {
                Self::Any(inner) => joined.extend(inner),
                Self::All(inner) if inner.is_empty() => return Self::All(inner),
                other => joined.push(other),
            }
        }
        <[Self; 1]>::try_from(joined).map_or_else(Self::Any, |[only]| only)
    }

    /// Itself if it must hold, and otherwise its negation, given that of each leaf.
    pub fn signed(self, holds: bool, opposite: fn(T) -> T) -> Self {
        let each =
            |parts: Vec<Self>| parts.into_iter().map(|part| part.signed(false, opposite)).collect();
        match self {
            _ if holds => self,
            Self::All(parts) => Self::Any(each(parts)),
            Self::Any(parts) => Self::All(each(parts)),
            Self::Leaf(leaf) => Self::Leaf(opposite(leaf)),
        }
    }
}
