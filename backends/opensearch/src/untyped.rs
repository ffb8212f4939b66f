//! Clauses that lose no record, whatever the mapping has converted a field's values from.

use filterc::plan::{Check, Comparison, Tree};
use filterc::{Number, Scalar};
use serde_json::{Value, json};

use crate::clause::{self, Clause};
use crate::mapping::{Indexed, MappedType, of_width};

/// More than a `float` rounds a number by.
const MARGIN: f64 = 1e-6;

/// True on at least the records on which the check holds, or on which it does not. `path` is the
/// field's own.
pub fn may_pass(path: &str, indexed: &Indexed, check: &Check, holds: bool) -> Clause {
    let narrowed = match (check, holds) {
        (Check::Exists, false) if !path.contains('*') => {
            return clause::exists(&indexed.path).negated();
        }
        (Check::OneOf(values), true) => one_of(indexed, values),
        (Check::Range(range), true) => {
            let sides = range.comparisons().filter_map(|(side, bound)| meets(indexed, side, bound));
            Some(Tree::all(sides))
        }
        // The index has no null or `[]`, and shows values that were converted or lay in a nested
        // list, so it cannot rule a record out.
        _ => None,
    };
    // With the index setting `ignore_malformed`, the engine notes what it could not read.
    let was_dropped = clause::terms("_ignored", &[path.into()]);
    narrowed.map_or(Tree::Constant(true), |narrowed| Tree::any([narrowed, was_dropped]))
}

/// `None` if the index cannot find one of them.
fn one_of(indexed: &Indexed, values: &[Scalar]) -> Option<Clause> {
    if matches!(indexed.mapped_type, MappedType::Float | MappedType::Double) {
        let near = |value: &Scalar| {
            let sides = [Comparison::AtLeast, Comparison::AtMost];
            let sides = sides.into_iter().map(|side| meets(indexed, side, value));
            sides.collect::<Option<Vec<_>>>().map(Tree::all)
        };
        return values.iter().map(near).collect::<Option<Vec<_>>>().map(Tree::any);
    }
    let term = |value: &Scalar| match (indexed.mapped_type, value) {
        (MappedType::Keyword { longest }, Scalar::String(text)) => {
            let units = text.encode_utf16().count() as u64;
            longest.is_none_or(|longest| units <= longest).then(|| json!(text))
        }
        (MappedType::Integer { bits }, Scalar::Number(number)) => {
            held_integer(small(*number)?.trunc(), bits)
        }
        (MappedType::Boolean, Scalar::Bool(value)) => Some(json!(value)),
        _ => None,
    };
    let terms: Option<Vec<_>> = values.iter().map(term).collect();
    Some(clause::terms(&indexed.path, &terms?))
}

/// That some value may meet the bound, or `None` if the index cannot tell.
fn meets(indexed: &Indexed, side: Comparison, bound: &Scalar) -> Option<Clause> {
    let is_lower = side.is_lower();
    let edge = match (indexed.mapped_type, bound) {
        (MappedType::Keyword { longest: None }, Scalar::String(text)) => json!(text),
        // It has cut the fractions off.
        (MappedType::Integer { bits }, Scalar::Number(number)) => {
            held_integer(small(*number)?.trunc(), bits)?
        }
        (MappedType::Float | MappedType::Double, Scalar::Number(number)) => {
            let number = small(*number)?;
            let margin = MARGIN * number.abs().max(1.0);
            json!(if is_lower { number - margin } else { number + margin })
        }
        _ => return None,
    };
    let operator = if is_lower { "gte" } else { "lte" };
    Some(clause::range(&indexed.path, json!({operator: edge})))
}

/// The number, unless it is so large that a double rounds the integers around it.
fn small(number: Number) -> Option<f64> {
    Some(number.to_f64()).filter(|float| float.abs() < 1e15)
}

/// An operand outside the mapped type is an error to the engine.
fn held_integer(whole: f64, bits: u32) -> Option<Value> {
    of_width(bits).contains(&(whole as i64)).then(|| json!(whole as i64))
}
