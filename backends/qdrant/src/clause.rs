//! The part of Qdrant's filter language that we emit, and the rules for joining it.

use std::sync::Arc;

use filterc::Number;
use filterc::plan::{Comparison, Tree};

/// A compiled filter. It serialises to the JSON of Qdrant's REST API and, with the
/// `qdrant-client` feature, converts into that crate's `Filter`.
///
/// Its top level has only `must`, so it keeps its meaning whether it is nested in another filter
/// or its list is merged with another's.
#[derive(Clone, Debug, PartialEq)]
pub struct QdrantFilter(pub(crate) Group);

/// All of `must`, one of `should` if there are any, and none of `must_not`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Group {
    pub must: Vec<Clause>,
    pub should: Vec<Clause>,
    pub must_not: Vec<Clause>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Clause {
    Group(Box<Group>),
    Field(Arc<str>, Predicate),
    /// The key is missing, null or `[]`.
    IsEmpty(Arc<str>),
    IsNull(Arc<str>),
}

/// What some value under a key must satisfy.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Predicate {
    Keywords(Vec<String>),
    Bool(bool),
    Range(Bounds<Number>),
    /// In microseconds since 1970.
    Instants(Bounds<i64>),
    /// There is a list of two or more.
    Several,
}

/// At most one lower and one upper bound.
pub(crate) type Bounds<T> = Vec<(Comparison, T)>;

pub(crate) type Condition = Tree<Clause>;

pub(crate) fn on_key(key: &Arc<str>, predicate: Predicate) -> Condition {
    Tree::Is(Clause::Field(Arc::clone(key), predicate))
}

pub(crate) fn closed<T>(first: T, last: T) -> Bounds<T> {
    vec![(Comparison::AtLeast, first), (Comparison::AtMost, last)]
}

/// Some integer under the key lies in `first..=last`.
pub(crate) fn integers(key: &Arc<str>, first: i64, last: i64) -> Condition {
    if first > last {
        return Tree::Constant(false);
    }
    on_key(key, Predicate::Range(closed(first.into(), last.into())))
}

impl From<Condition> for Clause {
    fn from(condition: Condition) -> Self {
        match condition {
            Tree::Is(clause) => clause,
            other => Self::Group(Box::new(other.into())),
        }
    }
}

impl From<Condition> for Group {
    fn from(condition: Condition) -> Self {
        let mut parts = match condition {
            Tree::And(parts) => parts,
            other => vec![other],
        };
        let mut group = Self::default();
        // Qdrant's JSON and protobuf readers limit nesting, so the deepest alternative shares its
        // object with the conjunction around it.
        let alternatives = parts.iter().enumerate().filter(|(_, part)| matches!(part, Tree::Or(_)));
        let deepest = alternatives.max_by_key(|(_, part)| depth(part)).map(|(at, _)| at);
        if let Some(Tree::Or(alternatives)) = deepest.map(|at| parts.remove(at)) {
            group.should = alternatives.into_iter().map(Clause::from).collect();
        }
        for part in parts {
            match part {
                Tree::Constant(true) => {}
                // An empty `should` matches everything, so false has to be "not everything".
                Tree::Constant(false) => group.must_not.push(Clause::Group(Box::default())),
                Tree::Not(clause) => group.must_not.push(clause),
                other => group.must.push(other.into()),
            }
        }
        group
    }
}

fn depth(condition: &Condition) -> usize {
    let deepest = |depths: Vec<usize>| depths.into_iter().max().unwrap_or(0);
    condition.fold(|_, _| 0, deepest, |depths| 1 + deepest(depths))
}

impl QdrantFilter {
    pub(crate) fn new(condition: Condition) -> Self {
        let Group { mut must, should, must_not } = condition.into();
        // Qdrant merges a query's filter with its prefetch's list by list, which makes one `should`
        // of two. It also ignores a top-level `must_not` that repeats an indexed `must`.
        if !should.is_empty() || !must_not.is_empty() {
            must.push(Clause::Group(Box::new(Group { must: Vec::new(), should, must_not })));
        }
        Self(Group { must, ..Group::default() })
    }
}
