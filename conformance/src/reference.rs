//! The rules of the language, written as plainly as possible.
//!
//! This shares no code with the `filterc` crate, and is what everything else is compared with. It
//! expects a valid filter.

use std::cmp::Ordering;

use serde_json::{Number, Value};

/// The indexes of the documents that pass the filter.
pub fn select(filter: &Value, documents: &[Value]) -> Vec<usize> {
    (0..documents.len()).filter(|&index| matches(filter, &documents[index])).collect()
}

/// Whether the document passes the filter.
pub fn matches(filter: &Value, document: &Value) -> bool {
    filter.as_object().into_iter().flatten().all(|(key, operand)| match key.as_str() {
        "$and" => as_list(operand).iter().all(|part| matches(part, document)),
        "$or" => as_list(operand).iter().any(|part| matches(part, document)),
        "$not" => !matches(operand, document),
        field => match operand.as_object() {
            Some(operators) => {
                operators.iter().all(|(name, operand)| holds(document.get(field), name, operand))
            }
            None => holds(document.get(field), "$eq", operand),
        },
    })
}

fn holds(field: Option<&Value>, operator: &str, operand: &Value) -> bool {
    let some_value = |operand: &Value, wanted: fn(Ordering) -> bool| {
        field
            .map(as_list)
            .unwrap_or_default()
            .iter()
            .any(|value| compare(value, operand).is_some_and(wanted))
    };
    match operator {
        "$eq" => some_value(operand, Ordering::is_eq),
        "$ne" => !some_value(operand, Ordering::is_eq),
        "$gt" => some_value(operand, Ordering::is_gt),
        "$gte" => some_value(operand, Ordering::is_ge),
        "$lt" => some_value(operand, Ordering::is_lt),
        "$lte" => some_value(operand, Ordering::is_le),
        "$in" => as_list(operand).iter().any(|item| some_value(item, Ordering::is_eq)),
        "$contains" => as_list(operand).iter().all(|item| some_value(item, Ordering::is_eq)),
        "$exists" => operand.as_bool() == Some(field.is_some()),
        _ => false,
    }
}

fn as_list(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// The order of two strings, numbers or booleans; `None` for anything else.
pub fn compare(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::String(a), Value::String(b)) => Some(a.chars().cmp(b.chars())),
        (Value::Bool(a), Value::Bool(b)) => Some(a.cmp(b)),
        (Value::Number(a), Value::Number(b)) => exact(a)?.partial_cmp(&exact(b)?),
        _ => None,
    }
}

/// A number as its whole part and the float itself. The whole part orders integers exactly; the
/// float orders fractions, and values so large that the whole part saturates.
fn exact(number: &Number) -> Option<(i128, f64)> {
    let float = number.as_f64()?;
    Some((number.as_i64().map_or(float.floor() as i128, i128::from), float))
}
