//! What to store in a field so that a backend that tests it wrongly shows.

use serde_json::{Value, json};

use super::shape::Shape;
use super::values::{numbers, times};
use crate::ast::Operator;
use crate::document::items;
use crate::normal_form::{composed, decomposed};
use crate::schema::TimestampFormat;
use crate::{Number, Scalar};

/// Values for the field of a condition. `others` is what the field holds when the condition fails
/// and the filter's other conditions on it are met.
pub(super) fn probes(operator: &Operator, shape: &Shape<'_>, others: Option<&Value>) -> Vec<Value> {
    let mut probes = vec![Value::Null, json!([])];
    if operator.values().is_empty() {
        probes.extend([json!(false), json!(0), json!(""), json!({}), json!([null])]);
    }
    for operand in sample(operator.values()) {
        let own = Value::from(operand.as_ref());
        let sides = sides(operand, shape);
        probes.push(own.clone());
        probes.extend(sides.iter().cloned());
        probes.extend(lookalikes(operand));

        probes.push(json!([own]));
        probes.push(sides.iter().chain([&own]).cloned().collect());
        probes.push(sides.iter().cloned().collect());
        if let Some(others) = others {
            let beside_others =
                |value: &Value| items(others).iter().chain([value]).cloned().collect();
            probes.extend(sides.iter().chain([&own]).map(beside_others).collect::<Vec<Value>>());
        }
        probes.push(json!([[own]]));
        probes.push(json!({"value": own}));
    }
    probes.retain(|probe| shape.admits(probe));
    probes
}

/// The first, the middle and the last of a list.
fn sample(operands: &[Scalar]) -> impl Iterator<Item = &Scalar> {
    let mut positions = vec![0, operands.len() / 2, operands.len().saturating_sub(1)];
    positions.dedup();
    positions.into_iter().filter_map(|position| operands.get(position))
}

/// Values of the same type on each side of the operand, near and very near.
fn sides(operand: &Scalar, shape: &Shape<'_>) -> Vec<Value> {
    let Some(set) = shape.set_of(operand.scalar_type()) else { return Vec::new() };
    let own = operand.as_ref();
    let mut below = set.examples(None, Some(own)).chain(set.least());
    let mut above = set.examples(Some(own), None);
    let mut sides = vec![
        below.find(|value| value < operand && set.contains(value.as_ref())),
        set.next_above(own),
        above.find(|value| value > operand && set.contains(value.as_ref())),
    ];
    sides.dedup();
    sides.iter().flatten().map(|value| value.as_ref().into()).collect()
}

/// Values that a careless backend takes for the operand, or puts on its wrong side.
fn lookalikes(operand: &Scalar) -> Vec<Value> {
    match operand {
        Scalar::Bool(value) => vec![json!(i64::from(*value)), json!(value.to_string())],
        Scalar::Number(number) => like_number(*number),
        Scalar::String(text) => like_text(text),
    }
}

fn like_number(number: Number) -> Vec<Value> {
    let float = number.to_f64();
    let mut values = vec![json!(number.to_string()), json!(float != 0.0)];
    values.push(json!(if float == 0.0 { -0.0 } else { float }));
    values.extend(numbers::float64_below(number).map(Value::from));
    values.extend(numbers::integer_below(number).map(Value::from));
    // As text, 10 sorts before 9.
    values.extend(Number::from_f64(float * 10.0 - 1.0).map(Value::from));
    values
}

fn like_text(text: &str) -> Vec<Value> {
    let stem = &text[..text.floor_char_boundary(text.len().saturating_sub(1))];
    let mut texts = vec![
        stem.to_owned(),
        format!("{text} "),
        format!("x{text}x"),
        other_case(text),
        composed(text),
        decomposed(text),
    ];
    // UTF-16 puts these two the other way round.
    if text.ends_with(|last| last >= '\u{e000}') {
        texts.extend([format!("{stem}\u{ffff}"), format!("{stem}😀")]);
    }
    texts.extend(other_spellings(text));

    let mut values: Vec<_> = texts.into_iter().map(Value::from).collect();
    let as_json = serde_json::from_str::<Value>(text).ok();
    let unquoted = as_json.filter(|value| crate::Canonical::new(json!({"": value})).is_ok());
    values.push(unquoted.unwrap_or(json!(1)));
    values
}

/// The same instant in other formats, and the last moment before it in this one.
fn other_spellings(text: &str) -> Vec<String> {
    let Some(instant) = times::instant_near(text) else { return Vec::new() };
    let formats = ["2025-01-01", "2025-01-01T00:00:00Z", "2025-01-01T00:00:00+00:00"];
    let formats = formats.into_iter().filter_map(TimestampFormat::of);
    let mut spellings: Vec<_> = formats.map(|format| format.format(instant)).collect();
    spellings.extend(TimestampFormat::of(text).map(|format| format.format(instant - 1)));
    spellings
}

pub(super) fn other_case(text: &str) -> String {
    let upper = text.to_uppercase();
    if upper == text { text.to_lowercase() } else { upper }
}
