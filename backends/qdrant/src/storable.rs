//! Qdrant reads its payloads with a hasty JSON reader, which changes the last bit of some numbers.

use std::iter::successors;

use filterc::schema::Schema;
use filterc::{Canonical, DocumentError, Number, ScalarRef};

/// The greatest power of ten that is an `f64`.
const MAX_POWER: i32 = 308;

/// Fails for a number that Qdrant would move onto or past one that a filter can name, as it turns
/// 19.990000000000002 into 19.99. Other changes in the last bit make no difference to any filter,
/// and no filter can test an undeclared field.
pub fn check(document: &Canonical, schema: &Schema) -> Result<(), DocumentError> {
    for field in document.fields().filter(|field| schema.field(field.name()).is_some()) {
        for value in field.values() {
            if let ScalarRef::Number(number) = value
                && number.as_i64().is_none()
                && is_moved_to_an_operand(number.to_f64().abs())
            {
                let problem =
                    format!("holds {number}, which Qdrant would round; keep to 15 digits");
                return Err(DocumentError::new(field.name(), problem));
            }
        }
    }
    Ok(())
}

fn is_moved_to_an_operand(size: f64) -> bool {
    let Some(read) = read_hastily(size).filter(|read| *read != size) else { return false };
    let upwards = successors(Some(size.min(read)), |float| Some(float.next_up()));
    let passed = upwards.take_while(|float| *float <= size.max(read));
    passed.map_while(Number::from_f64).any(Number::is_short)
}

/// The digits as one integer, scaled by a power of ten. Each step rounds.
fn read_hastily(size: f64) -> Option<f64> {
    let text = format!("{size:e}");
    let (mantissa, exponent) = text.split_once('e')?;
    let digits = mantissa.replace('.', "");
    let power = exponent.parse::<i32>().ok()? - (digits.len() as i32 - 1);
    let integer = digits.parse::<u64>().ok()? as f64;
    let ten_to_the = |power: i32| format!("1e{power}").parse::<f64>().ok();
    let read = if power >= 0 {
        integer * ten_to_the(power)?
    } else {
        let first = MAX_POWER.min(-power);
        integer / ten_to_the(first)? / ten_to_the(-power - first)?
    };
    read.is_finite().then_some(read)
}

#[cfg(test)]
mod tests {
    use filterc::schema::{Field, ValueType};
    use serde_json::json;

    use super::*;

    #[test]
    fn only_numbers_that_become_an_operand_are_refused() {
        let schema = Schema::default().with("a", Field::new(ValueType::Number).list());
        let is_stored =
            |number: f64| check(&Canonical::new(json!({"a": [number]})).unwrap(), &schema).is_ok();
        for changed in [19.990000000000002, 0.9999999999999999, -2147483647.9999998] {
            assert!(!is_stored(changed), "{changed}");
        }
        for kept in [19.99, 0.30000000000000004, 1.0 / 3.0, 5e-324, f64::MAX] {
            assert!(is_stored(kept), "{kept}");
        }
    }
}
