//! The JSON operators that MongoDB and Chroma spell alike.

use serde_json::{Value, json};

/// For a sign of [`comparisons`](filterc::plan::Range::comparisons).
pub fn operator(sign: &str) -> &'static str {
    match sign {
        ">" => "$gt",
        ">=" => "$gte",
        "<" => "$lt",
        _ => "$lte",
    }
}

/// A single part stands alone.
pub fn joined(operator: &str, parts: Vec<Value>) -> Value {
    match <[Value; 1]>::try_from(parts) {
        Ok([only]) => only,
        Err(parts) => json!({operator: Value::Array(parts)}),
    }
}
