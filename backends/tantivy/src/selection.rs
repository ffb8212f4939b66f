//! A plan as set algebra over terms.

use std::ops::Range;

use filterc::derived::terms::{self, Role};
use filterc::plan::{Check, Test};
use filterc::{Filter, ordered};
use serde_json::{Value, json};

#[derive(Debug)]
pub(crate) enum Selection {
    All(Vec<Selection>),
    Any(Vec<Selection>),
    Not(Box<Selection>),
    /// Documents with any term, which all have that were written with the field.
    Encoded,
    /// Documents that pass a test for presence or equality.
    Terms(Test),
    /// Documents with a term in one of these ranges.
    TermRanges(Vec<Range<Vec<u8>>>),
}

/// One at a time, since each repeats the field's name.
pub(crate) fn terms_of(test: &Test) -> impl Iterator<Item = Vec<u8>> {
    let presence = (*test.check() == Check::Exists).then(|| terms::presence(test.field()));
    let operands = test.check().operands().into_iter();
    operands.flat_map(|value| terms::equal_to(test.field(), value.as_ref())).chain(presence)
}

impl Selection {
    pub(crate) fn new(filter: &Filter) -> Self {
        let leaf = |test: &Test, holds| {
            if holds { Self::test(test) } else { Self::Not(Box::new(Self::test(test))) }
        };
        let plan = filter.plan();
        let selection = plan.fold(leaf, Self::All, Self::Any);
        if plan.needs_marker() { Self::All(vec![selection, Self::Encoded]) } else { selection }
    }

    fn test(test: &Test) -> Self {
        let field = test.field();
        match test.check() {
            Check::Exists | Check::OneOf(_) => Self::Terms(test.clone()),
            Check::Range(range) => {
                let scalar_type = range.scalar_type();
                let within =
                    |role, part| Self::TermRanges(terms::covering(field, role, scalar_type, part));
                let sides = terms::sides(range).into_iter().map(|side| within(Role::Several, side));
                let several = match <[Self; 1]>::try_from(Vec::from_iter(sides)) {
                    Ok([only]) => only,
                    Err(both) => Self::All(both),
                };
                Self::Any(vec![within(Role::Sole, ordered::interval(range)), several])
            }
        }
    }

    pub(crate) fn to_json(&self) -> Value {
        let each = |parts: &[Self]| parts.iter().map(Self::to_json).collect::<Value>();
        match self {
            Self::All(parts) => json!({"all": each(parts)}),
            Self::Any(parts) => json!({"any": each(parts)}),
            Self::Not(part) => json!({"not": part.to_json()}),
            Self::Encoded => json!({"encoded": true}),
            Self::Terms(test) => {
                json!({"terms": terms_of(test).map(hex::encode).collect::<Value>()})
            }
            Self::TermRanges(ranges) => {
                let pair = |range: &Range<Vec<u8>>| {
                    json!([hex::encode(&range.start), hex::encode(&range.end)])
                };
                json!({"term_ranges": ranges.iter().map(pair).collect::<Value>()})
            }
        }
    }
}
