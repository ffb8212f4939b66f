//! Keys derived from the metadata, on which Chroma can run the language.
//!
//! `filterc_v1` lists the [`tokens`]. Some value is above a bound exactly if the largest is, so
//! ranges need only each field's extremes, whose [`digits`] have a key each:
//! `filterc_v1.date.s.max0`. Chroma's `upsert` leaves old keys behind, but replaces the list. So a
//! digit is read only after a token or the digit before it has said that it is there.

use std::ops::Range;

use filterc::derived::{digits, tokens};
use filterc::plan::{Check, Test};
use filterc::{Canonical, DocumentError, Error, Filter, ScalarType, limits};
use serde_json::{Map, Value, json};

use super::predicate::{self, Where, predicate};
use super::storable::storable;
use crate::dollar::operator;
use crate::target::Compiler;
use crate::tree::Tree;
use crate::{Query, Setup};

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
    predicate(KEY, "$contains", token)
}

fn test(test: &Test) -> Where {
    let field = test.field();
    match test.check() {
        Check::Exists => has(tokens::presence(field)),
        Check::OneOf(values) => {
            Tree::any(values.iter().filter_map(|v| tokens::value(field, v.as_ref())).map(has))
        }
        Check::Range(range) => {
            let of_type = of_type(field, range.scalar_type());
            let sides = range.comparisons().map(|(sign, bound)| {
                let digits = digits::of(bound.as_ref(), limits::BOUND_BYTES);
                meets(&of_type, &digits, 0..digits.len(), sign)
            });
            Tree::all([has(of_type.clone())].into_iter().chain(sides))
        }
    }
}

/// Compares the digits at `places`. Halving keeps both the size and the nesting small.
fn meets(of_type: &str, bound: &[i64], places: Range<usize>, sign: &str) -> Where {
    let extreme = if sign.starts_with('>') { "max" } else { "min" };
    let digit =
        |place, operator| predicate(&digit_key(of_type, extreme, place), operator, bound[place]);
    if places.len() == 1 {
        return digit(places.start, operator(sign));
    }
    let middle = places.start + places.len() / 2;
    let tied = (places.start..middle).map(|place| digit(place, "$eq"));
    Tree::any([
        meets(of_type, bound, places.start..middle, sign.trim_end_matches('=')),
        Tree::all(tied.chain([meets(of_type, bound, middle..places.end, sign)])),
    ])
}

/// The fields that can stand beside the derived keys, and the others.
fn split(document: &Canonical) -> (Map<String, Value>, Map<String, Value>) {
    let (mut own, mut rest) = (Map::new(), Map::new());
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
        predicate::query(&plan, Tree::of(&plan, |t, holds| Ok(predicate::signed(test(t), holds)))?)
    }

    fn setup(&self, _: &str, _: &Filter) -> Setup {
        Setup::default().with_caveat(CAVEAT)
    }

    fn derive(&self, document: &Canonical) -> Result<Option<Value>, DocumentError> {
        // The marker keeps the list from being empty.
        let (mut keys, mut listed) = (Map::new(), vec![tokens::marker(limits::BOUND_BYTES)]);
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
