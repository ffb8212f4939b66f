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
    /// Documents with one of these terms.
    Terms(Vec<Vec<u8>>),
    /// Documents with a term in one of these ranges.
    TermRanges(Vec<Range<Vec<u8>>>),
}

impl Selection {
    pub(crate) fn new(filter: &Filter) -> Self {
        let leaf = |test: &Test, holds| {
            if holds { Self::test(test) } else { Self::Not(Box::new(Self::test(test))) }
        };
        filter.plan().fold(leaf, Self::All, Self::Any)
    }

    fn test(test: &Test) -> Self {
        let field = test.field();
        match test.check() {
            Check::Exists => Self::Terms(vec![terms::presence(field)]),
            Check::OneOf(values) => Self::Terms(
                values.iter().flat_map(|value| terms::equal_to(field, value.as_ref())).collect(),
            ),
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
            Self::Terms(terms) => {
                json!({"terms": terms.iter().map(hex::encode).collect::<Value>()})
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
