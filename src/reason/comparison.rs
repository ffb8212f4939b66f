//! How the documents of two filters relate.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::budget::OverBudget;
use super::circuit::Literal;
use super::problem::Problem;
use super::witness::Witness;

/// How the documents of a first filter relate to those of a second: the first of these that holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    /// Both match the same documents.
    Equal,
    /// The second matches every document that the first does, and more.
    Narrower,
    /// The first matches every document that the second does, and more.
    Wider,
    /// No document matches both.
    Disjoint,
    /// Some documents match both, and each has some of its own.
    Overlapping,
    /// Deciding it needs more work than is allowed.
    Unknown,
}

/// The relation of two filters, with the documents that show it. It serialises to the JSON of
/// `filterc compare --json`.
///
/// A document is `None` if there is none, or if the relation is [`Unknown`](Relation::Unknown).
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// How the first filter relates to the second.
    pub relation: Relation,
    /// A document that matches the first filter and not the second.
    pub only_first: Option<Value>,
    /// A document that matches the second filter and not the first.
    pub only_second: Option<Value>,
    /// A document that matches both.
    pub both: Option<Value>,
    /// Undeclared fields on which the relation hangs: if a schema said that they are no lists, it
    /// would be another.
    #[serde(skip)]
    pub list_fields: Vec<String>,
}

impl Relation {
    /// The relation as JSON spells it, such as `narrower`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Equal => "equal",
            Self::Narrower => "narrower",
            Self::Wider => "wider",
            Self::Disjoint => "disjoint",
            Self::Overlapping => "overlapping",
            Self::Unknown => "unknown",
        }
    }

    /// From which kinds of document exist.
    fn of([only_first, only_second, both]: [bool; 3]) -> Self {
        match (only_first, only_second, both) {
            (false, false, _) => Self::Equal,
            (false, true, _) => Self::Narrower,
            (true, false, _) => Self::Wider,
            (true, true, false) => Self::Disjoint,
            (true, true, true) => Self::Overlapping,
        }
    }
}

impl Comparison {
    pub(super) const UNKNOWN: Self = Self {
        relation: Relation::Unknown,
        only_first: None,
        only_second: None,
        both: None,
        list_fields: Vec::new(),
    };

    pub(super) fn decide(
        problem: &mut Problem<'_>,
        first: Literal,
        second: Literal,
    ) -> Result<Self, OverBudget> {
        let mut witnesses = [
            Witness::find(problem, &[first, !second])?,
            Witness::find(problem, &[!first, second])?,
            Witness::find(problem, &[first, second])?,
        ];
        let relation = Relation::of(witnesses.each_ref().map(Option::is_some));
        // The relation is proved. What follows only helps, and may run out of budget.
        let list_fields = list_fields(problem, &witnesses, relation).unwrap_or_default();
        for witness in witnesses.iter_mut().flatten() {
            witness.polish(problem);
        }
        let [only_first, only_second, both] = witnesses.map(|witness| Some(witness?.document));
        Ok(Self { relation, only_first, only_second, both, list_fields })
    }
}

fn list_fields(
    problem: &mut Problem<'_>,
    witnesses: &[Option<Witness>; 3],
    relation: Relation,
) -> Result<Vec<String>, OverBudget> {
    let mut fields = Vec::new();
    let mut exists_without_lists = [false; 3];
    for (exists, witness) in exists_without_lists.iter_mut().zip(witnesses) {
        let Some(witness) = witness else { continue };
        let needed = witness.needed_lists(problem)?;
        *exists = needed.is_empty();
        fields.extend(needed.into_iter().map(str::to_owned));
    }
    if Relation::of(exists_without_lists) == relation {
        return Ok(Vec::new());
    }
    fields.sort_unstable();
    fields.dedup();
    Ok(fields)
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Serialize for Relation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
