//! Tests that lose no point, whatever a field holds and however it is indexed.

use std::sync::Arc;

use filterc::plan::{Check, Comparison, Tree};
use filterc::schema::{Field, ValueType};
use filterc::{Number, Scalar, ScalarType};

use super::field::{PayloadField, number_bounds, of_items};
use crate::clause::{Bounds, Condition, Predicate, closed, on_key};

/// Far more than Qdrant's reader changes a number by.
const MARGIN: f64 = 1e-12;

/// True on at least the points on which the check holds, or on which it does not.
pub fn may_pass(key: String, check: &Check, holds: bool) -> Condition {
    let anything = Field::new(ValueType::Any);
    let field = PayloadField::new(key.clone(), &anything);
    let key: Arc<str> = key.into();
    match check {
        Check::OneOf(values) => {
            let texts: Vec<_> = values.iter().filter_map(Scalar::as_str).collect();
            if !holds {
                // The client's local mode takes `true` for 1, so only strings rule a point out.
                return field.spelled(&texts).negated();
            }
            let booleans = values.iter().filter_map(|value| match value {
                Scalar::Bool(value) => Some(on_key(&key, Predicate::Bool(*value))),
                _ => None,
            });
            let numbers = values.iter().filter_map(Scalar::as_number);
            let ranges = numbers.map(|number| closed(number, number)).collect();
            Tree::any(booleans.chain([field.spelled(&texts), in_any(&field, &key, ranges)]))
        }
        Check::Range(range) if holds && range.scalar_type() == ScalarType::Number => {
            Tree::all(number_bounds(range).map(|bound| in_any(&field, &key, vec![vec![bound]])))
        }
        Check::Range(_) if holds => field.is_empty().negated(),
        Check::Exists if !holds => field.is_empty(),
        // Qdrant takes `[]` for a missing field, and an index may misjudge a number.
        Check::Exists | Check::Range(_) => Tree::Constant(true),
    }
}

/// That a number may lie in one of the ranges. An integer index hides fractions, so those are looked
/// for among a list's items, and wherever a field holds something but shows no number.
fn in_any(field: &PayloadField<'_>, key: &Arc<str>, ranges: Vec<Bounds<Number>>) -> Condition {
    if ranges.is_empty() {
        return Tree::Constant(false);
    }
    let within = |bounds: Bounds<Number>| {
        let bounds: Bounds<_> = bounds.into_iter().filter_map(with_margin).collect();
        if bounds.is_empty() { Tree::Constant(true) } else { on_key(key, Predicate::Range(bounds)) }
    };
    let seen = Tree::any(ranges.into_iter().map(within));
    let hidden = Tree::any([field.is_empty(), field.any_number()]).negated();
    Tree::any([of_items(&seen), seen, hidden])
}

/// The bound moved outwards, or `None` if no number lies there.
fn with_margin((comparison, bound): (Comparison, Number)) -> Option<(Comparison, Number)> {
    let bound = bound.to_f64();
    let margin = MARGIN * bound.abs().max(1.0);
    Some(if comparison.is_lower() {
        (Comparison::AtLeast, Number::from_f64(bound - margin)?)
    } else {
        (Comparison::AtMost, Number::from_f64(bound + margin)?)
    })
}
