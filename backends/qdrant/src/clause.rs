//! The part of Qdrant's filter language that we emit, and the rules for joining it.

use std::sync::Arc;

use filterc::plan::{Plan, Test};
use filterc::{Error, Number};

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
}

/// What some value under a key must satisfy.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Predicate {
    Keywords(Vec<String>),
    Bool(bool),
    Range(Bounds<Number>),
    /// In microseconds since 1970.
    Instants(Bounds<i64>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds<T> {
    pub gt: Option<T>,
    pub gte: Option<T>,
    pub lt: Option<T>,
    pub lte: Option<T>,
}

impl<T> Bounds<T> {
    pub(crate) const NONE: Self = Self { gt: None, gte: None, lt: None, lte: None };

    pub(crate) fn closed(first: T, last: T) -> Self {
        Self { gte: Some(first), lte: Some(last), ..Self::NONE }
    }
}

impl Clause {
    /// An empty `should` matches everything, so false has to be "not everything".
    pub(crate) fn constant(value: bool) -> Self {
        let must_not = if value { Vec::new() } else { vec![Self::constant(true)] };
        Self::Group(Box::new(Group { must_not, ..Group::default() }))
    }

    /// Some integer under the key lies in `first..=last`.
    pub(crate) fn integers(key: &Arc<str>, first: i64, last: i64) -> Self {
        if first > last {
            return Self::constant(false);
        }
        Self::Field(Arc::clone(key), Predicate::Range(Bounds::closed(first.into(), last.into())))
    }

    pub(crate) fn negated(self) -> Self {
        if self.is_false() {
            return Self::constant(true);
        }
        let mut group = self.into_group();
        match (group.must.as_slice(), group.should.as_slice(), group.must_not.as_slice()) {
            ([_], [], []) => Group { must_not: group.must, ..Group::default() }.into(),
            ([], [_, ..], []) => Group { must_not: group.should, ..Group::default() }.into(),
            ([], [], [_]) => group.must_not.remove(0),
            _ => Group { must_not: vec![group.into()], ..Group::default() }.into(),
        }
    }

    /// Qdrant's JSON and protobuf readers limit nesting, so the deepest alternative shares its
    /// object with the conjunction around it.
    pub(crate) fn all(clauses: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Group::default();
        let mut alternatives = Vec::new();
        for clause in clauses {
            if clause.is_false() {
                return clause;
            }
            let Group { must, should, must_not } = clause.into_group();
            all.must.extend(must);
            all.must_not.extend(must_not);
            alternatives.extend((!should.is_empty()).then_some(should));
        }
        if let Some(deepest) = (0..alternatives.len()).max_by_key(|&at| depth(&alternatives[at])) {
            all.should = alternatives.remove(deepest);
        }
        all.must.extend(
            alternatives.into_iter().map(|should| Group { should, ..Group::default() }.into()),
        );
        all.into()
    }

    pub(crate) fn any(clauses: impl IntoIterator<Item = Self>) -> Self {
        let mut should = Vec::new();
        for clause in clauses.into_iter().filter(|clause| !clause.is_false()) {
            match clause {
                Self::Group(group) if *group == Group::default() => return Self::constant(true),
                Self::Group(group) if group.must.is_empty() && group.must_not.is_empty() => {
                    should.extend(group.should)
                }
                other => should.push(other),
            }
        }
        match should.len() {
            0 => Self::constant(false),
            1 => should.remove(0),
            _ => Group { should, ..Group::default() }.into(),
        }
    }

    fn is_false(&self) -> bool {
        matches!(self, Self::Group(group) if matches!(&group.must_not[..], [Self::Group(inner)] if **inner == Group::default()))
    }

    pub(crate) fn into_group(self) -> Group {
        match self {
            Self::Group(group) => *group,
            leaf => Group { must: vec![leaf], ..Group::default() },
        }
    }
}

fn depth(clauses: &[Clause]) -> usize {
    let of = |clause: &Clause| match clause {
        Clause::Group(group) => {
            1 + depth(&group.must).max(depth(&group.should)).max(depth(&group.must_not))
        }
        _ => 0,
    };
    clauses.iter().map(of).max().unwrap_or(0)
}

impl From<Group> for Clause {
    fn from(mut group: Group) -> Self {
        if group.must.len() == 1 && group.should.is_empty() && group.must_not.is_empty() {
            group.must.remove(0)
        } else {
            Self::Group(Box::new(group))
        }
    }
}

impl QdrantFilter {
    /// Joins what `leaf` gives for each test.
    pub(crate) fn translate(
        plan: &Plan,
        leaf: impl Fn(&Test) -> Result<Clause, Error>,
    ) -> Result<Self, Error> {
        let literal =
            |test, holds| leaf(test).map(|clause| if holds { clause } else { clause.negated() });
        let Group { mut must, should, must_not } =
            plan.try_fold(literal, Clause::all, Clause::any)?.into_group();
        // Qdrant merges a query's filter with its prefetch's list by list, which makes one `should`
        // of two. It also ignores a top-level `must_not` that repeats an indexed `must`.
        if !should.is_empty() || !must_not.is_empty() {
            must.push(Clause::Group(Box::new(Group { must: Vec::new(), should, must_not })));
        }
        Ok(Self(Group { must, ..Group::default() }))
    }
}
