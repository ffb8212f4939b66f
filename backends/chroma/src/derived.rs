//! Keys derived from the metadata, on which Chroma can run the language.
//!
//! `filterc_v1` lists the [`tokens`]. Some value is above a bound exactly if the largest is, so
//! ranges need only each field's extremes, whose [`digits`] have a key each:
//! `filterc_v1.date.s.max0`. Chroma's `upsert` leaves old keys behind, but replaces the list. So a
//! digit is read only after a token or the digit before it has said that it is there.

use filterc::derived::{digits, tokens};
use filterc::plan::{Check, Comparison, Test, Tree};
use filterc::{Canonical, DocumentError, Error, Filter, Scalar, ScalarType, limits};
use filterc_backend::{Compiler, Query, Setup};
use serde_json::{Map, Value, json};

use crate::predicate::{self, Operator, Where, predicate};
use crate::storable::storable;

/// It carries the version of the format.
pub const KEY: &str = "filterc_v1";
/// The fields that Chroma cannot store, as the text of a JSON object.
const REST_KEY: &str = "filterc_v1.rest";
/// No token, since a new record can inherit the lists of a deleted collection.
const ENCODED_KEY: &str = "filterc_v1.encoded";
const CAVEAT: &str = "Encode the whole metadata on every write. Chroma's `upsert` keeps a field \
                      that the new version lacks, and filters no longer see it.";

pub struct Derived;

/// As a token, it says that the field has a value of this type.
fn of_type(field: &str, scalar_type: ScalarType) -> String {
    format!("{field}.{}", if scalar_type == ScalarType::Number { 'n' } else { 's' })
}

fn digit_key(of_type: &str, extreme: &str, place: usize) -> String {
    format!("{KEY}.{of_type}.{extreme}{place}")
}

fn has(token: String) -> Where {
    predicate(KEY, Operator::Contains, token)
}

fn passes(test: &Test) -> Where {
    let field = test.field();
    match test.check() {
        Check::Exists => has(tokens::presence(field)),
        Check::OneOf(values) => {
            Tree::any(values.iter().filter_map(|v| tokens::value(field, v.as_ref())).map(has))
        }
        Check::Range(range) => {
            let of_type = of_type(field, range.scalar_type());
            let sides =
                range.comparisons().map(|(comparison, bound)| meets(&of_type, comparison, bound));
            Tree::all([has(of_type.clone())].into_iter().chain(sides))
        }
    }
}

fn meets(of_type: &str, comparison: Comparison, bound: &Scalar) -> Where {
    let extreme = if comparison.is_lower() { "max" } else { "min" };
    let digits = digits::of(bound.as_ref(), limits::BOUND_BYTES);
    let digit =
        |place, operator| predicate(&digit_key(of_type, extreme, place), operator, digits[place]);
    let compare = |place, comparison| digit(place, Operator::Compares(comparison));
    digits::meets(comparison, 0..digits.len(), &compare, &|place| digit(place, Operator::Equals))
}

/// The fields that can stand beside the derived keys, and the others.
fn split(document: &Canonical) -> (Map<String, Value>, Map<String, Value>) {
    let mut own = Map::new();
    let mut rest = Map::new();
    for (key, value) in document.as_value().as_object().into_iter().flatten() {
        match storable(key, value) {
            Ok(value) if !key.starts_with(KEY) => own.insert(key.clone(), value),
            _ => rest.insert(key.clone(), value.clone()),
        };
    }
    (own, rest)
}

impl Compiler for Derived {
    fn query(&self, filter: &Filter) -> Result<Query, Error> {
        let plan = filter.plan();
        let tree = predicate::compile(&plan, |test, holds| Ok(passes(test).negated_unless(holds)))?;
        let is_encoded =
            plan.needs_marker().then(|| predicate(ENCODED_KEY, Operator::Equals, true));
        predicate::query(&plan, Tree::all([tree].into_iter().chain(is_encoded)))
    }

    fn setup(&self, _: &str, _: &Filter) -> Setup {
        Setup::default().with_caveat(CAVEAT)
    }

    fn derive(&self, document: &Canonical) -> Result<Option<Value>, DocumentError> {
        let mut keys = Map::new();
        // The marker keeps the list from being empty.
        let mut listed = vec![tokens::marker(limits::BOUND_BYTES)];
        for field in document.fields() {
            listed.extend(tokens::of_field(field));
            for values in field.values_by_type() {
                let (Some(min), Some(max)) = (values.first(), values.last()) else { continue };
                if min.scalar_type() == ScalarType::Bool {
                    continue;
                }
                let of_type = of_type(field.name(), min.scalar_type());
                for (extreme, value) in [("min", min), ("max", max)] {
                    let digits = digits::of(*value, limits::BOUND_BYTES).into_iter().enumerate();
                    keys.extend(digits.map(|(at, d)| (digit_key(&of_type, extreme, at), d.into())));
                }
                listed.push(of_type);
            }
        }
        keys.insert(KEY.to_owned(), listed.into());
        keys.insert(ENCODED_KEY.to_owned(), true.into());
        // Even an empty one, which replaces an older.
        let mut rest = Value::Object(split(document).1);
        rest.sort_all_objects();
        keys.insert(REST_KEY.to_owned(), rest.to_string().into());
        Ok(Some(keys.into()))
    }

    fn own_fields(&self, document: &Canonical) -> Value {
        split(document).0.into()
    }

    fn find_unencoded(&self) -> Option<Query> {
        Some(Query::json(&json!({ENCODED_KEY: {"$ne": true}})))
    }
}
