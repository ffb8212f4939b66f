//! One keyword field with the document's [`terms`] in hexadecimal, which keeps their order.

use std::ops::Range;

use filterc::derived::terms::{self, Role};
use filterc::plan::{Check, Plan, Test, Tree};
use filterc::schema::Schema;
use filterc::{Canonical, DocumentError, Error, Filter, ordered};
use filterc_backend::options::file;
use filterc_backend::{Compiler, Query, Setup, check_size, named_operand_bytes};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::clause::{self, Clause};

/// It carries the version of the format.
pub const FIELD: &str = "filterc_v1";
/// Every encoded document has this term, even one without fields.
const MARKER: &str = "ff";
const CAVEAT: &str = "Put that mapping before the first document. In a vector search the filter \
                      belongs inside `knn`; beside it, hits are lost.";

#[derive(Deserialize)]
pub struct Derived {
    #[serde(default, deserialize_with = "file")]
    schema: Schema,
    max_clauses: usize,
}

#[derive(Clone, Copy)]
enum Ranges {
    /// Several clauses, which each read few terms.
    Fast,
    /// One clause.
    Few,
}

impl Derived {
    fn compile(&self, plan: &Plan, ranges: Ranges) -> Result<Query, Error> {
        // Each term stands in hexadecimal, for two roles. A range has up to 28 of them.
        check_size(plan, |test| match (test.check(), ranges) {
            (Check::Range(_), Ranges::Fast) => 32 * named_operand_bytes(test),
            (Check::Range(_), Ranges::Few) => 8 * named_operand_bytes(test),
            _ => 4 * named_operand_bytes(test),
        })?;
        let tree =
            plan.translate(|test, holds| Ok(self.test(test, holds, ranges).negated_unless(holds)))?;
        let guard = match tree {
            Tree::Constant(_) => Tree::Constant(true),
            _ => Tree::all([is_keyword()].into_iter().chain(plan.needs_marker().then(has_marker))),
        };
        clause::query(plan, Tree::all([tree, guard]), self.max_clauses)
    }

    fn test(&self, test: &Test, holds: bool, ranges: Ranges) -> Clause {
        let field = test.field();
        let range = match test.check() {
            Check::Exists => return one_of([terms::presence(field)]),
            Check::OneOf(values) => {
                return one_of(
                    values.iter().flat_map(|value| terms::equal_to(field, value.as_ref())),
                );
            }
            Check::Range(range) => range,
        };
        let within = |role, interval| {
            let parts = match ranges {
                Ranges::Fast => terms::covering(field, role, range.scalar_type(), interval),
                Ranges::Few => vec![terms::spanning(field, role, interval)],
            };
            Tree::any(parts.into_iter().filter(|part| !part.is_empty()).map(between))
        };
        let sole = within(Role::Sole, ordered::interval(range));
        // Overlooking a list that breaks the schema would let it pass a negation.
        if holds && self.schema.field(field).is_some_and(|declared| !declared.may_be_list()) {
            return sole;
        }
        let several = terms::sides(range).into_iter().map(|side| within(Role::Several, side));
        Tree::any([sole, Tree::all(several)])
    }
}

fn has_marker() -> Clause {
    clause::terms(FIELD, &[MARKER.into()])
}

/// Without our mapping the field is text, which cuts long terms apart. Its analyser also ignores case.
fn is_keyword() -> Clause {
    clause::analysed(FIELD, &MARKER.to_uppercase()).negated()
}

fn one_of(terms: impl IntoIterator<Item = Vec<u8>>) -> Clause {
    clause::terms(FIELD, &Vec::from_iter(terms.into_iter().map(|term| hex::encode(term).into())))
}

fn between(terms: Range<Vec<u8>>) -> Clause {
    clause::range(FIELD, json!({"gte": hex::encode(terms.start), "lt": hex::encode(terms.end)}))
}

impl Compiler for Derived {
    fn query(&self, filter: &Filter) -> Result<Query, Error> {
        let plan = filter.plan();
        self.compile(&plan, Ranges::Fast).or_else(|_| self.compile(&plan, Ranges::Few))
    }

    fn setup(&self, _: &str, _: &Filter) -> Setup {
        let mapping = json!({"properties": {FIELD: {"doc_values": false, "type": "keyword"}}});
        Setup::requests(&[mapping]).with_caveat(CAVEAT)
    }

    fn derive(&self, document: &Canonical) -> Result<Option<Value>, DocumentError> {
        let mut terms: Vec<_> = terms::of_document(document).iter().map(hex::encode).collect();
        terms.push(MARKER.to_owned());
        terms.sort_unstable();
        terms.dedup();
        Ok(Some(json!({FIELD: terms})))
    }

    fn find_unencoded(&self) -> Option<Query> {
        Some(Query::json(&clause::write(Tree::all([has_marker(), is_keyword()]).negated())))
    }
}
