//! BSON has types that JSON lacks. Programs show an ObjectId, a UUID or a date as a string, and a
//! Decimal128 as a number, but to MongoDB they do not equal those.

use filterc::Scalar;
use filterc::plan::{Check, Test};
use serde_json::{Value, json};

/// Operators that find the values of such types which the test's operands may stand for.
pub fn doubtful_values(test: &Test, holds: bool) -> Vec<Value> {
    let operands = test.check().operands();
    let is_range = matches!(test.check(), Check::Range(_));
    let mut doubtful = Vec::new();

    // None of them passes a test on strings, so only a negation can return it wrongly.
    let texts = || operands.iter().filter_map(|operand| operand.as_str());
    let may_stand_for =
        |(_, looks_like): &(&str, LooksLike)| texts().any(|text| is_range || looks_like(text));
    let types: Vec<_> = SHOWN_AS_STRINGS
        .iter()
        .filter(|entry| may_stand_for(entry))
        .map(|(name, _)| name)
        .collect();
    if !holds && !types.is_empty() {
        doubtful.push(json!({"$type": types}));
    }

    // MongoDB compares a decimal with the float's exact value, which is not the number as written.
    let numbers = operands.iter().copied().filter_map(Scalar::as_number);
    let floats: Vec<_> =
        numbers.filter(|number| number.as_i64().is_none()).map(|number| number.to_f64()).collect();
    let around = |first: f64, last: f64| json!({"$gt": first.next_down().max(f64::MIN), "$lt": last.next_up().min(f64::MAX), "$type": "decimal"});
    if is_range {
        doubtful.extend(floats.iter().map(|&bound| around(bound, bound)));
    } else if !holds && let Some((first, last)) = floats.first().zip(floats.last()) {
        doubtful.push(around(*first, *last));
    }
    doubtful
}

type LooksLike = fn(&str) -> bool;

const SHOWN_AS_STRINGS: [(&str, LooksLike); 3] = [
    ("objectId", |text| is_hex(text, 24)),
    ("binData", |text| is_hex(&text.replace('-', ""), 32)),
    ("date", |text| text.get(..10).and_then(filterc::schema::TimestampFormat::of).is_some()),
];

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.chars().all(|digit| digit.is_ascii_hexdigit())
}
