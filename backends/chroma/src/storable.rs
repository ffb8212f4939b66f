//! What Chroma stores and gives back unchanged.

use filterc::{Number, ScalarRef};
use serde_json::Value;

pub fn is_key(key: &str) -> bool {
    !key.is_empty() && !key.starts_with(['#', '$']) && !key.starts_with("chroma:")
}

/// Whether Chroma reads the number exactly when it is written as a float, with its `.0`.
pub fn is_short_float(number: Number) -> bool {
    number.is_short() && number.to_f64().abs() < 1e15
}

/// The value as Chroma takes it, or what is wrong with the field.
pub fn storable(key: &str, stored: &Value) -> Result<Value, &'static str> {
    if !is_key(key) {
        return Err("has a name that Chroma keeps for itself");
    }
    let items = stored.as_array().map_or(std::slice::from_ref(stored), Vec::as_slice);
    let values: Option<Vec<_>> = items.iter().map(ScalarRef::from_json).collect();
    let values = (values.filter(|values| !values.is_empty()))
        .ok_or("holds null, [], an object or a nested list, which Chroma cannot store")?;
    if values.windows(2).any(|pair| pair[0].scalar_type() != pair[1].scalar_type()) {
        return Err("holds a list of several types, which Chroma cannot store");
    }
    if !items.iter().any(Value::is_f64) {
        return Ok(stored.clone());
    }
    if !values
        .iter()
        .all(|value| matches!(value, ScalarRef::Number(number) if is_short_float(*number)))
    {
        return Err("holds a number that Chroma would round; keep to 15 digits");
    }
    // Integers and floats are two types in a list.
    Ok(if stored.is_array() { items.iter().map(Value::as_f64).collect() } else { stored.clone() })
}
