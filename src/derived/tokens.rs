//! Keywords for existence and equality. A field name has no dot and no leading `$`, so no two
//! tokens collide.

use crate::{ScalarRef, StoredField, limits};

/// Says that a document is encoded, and with which setting.
pub fn marker(max_bound_bytes: usize) -> String {
    format!("${max_bound_bytes}")
}

/// That a field is there, and each of its values.
pub fn of_field(field: StoredField<'_>) -> impl Iterator<Item = String> {
    let values = field.values().into_iter().filter_map(move |each| value(field.name(), each));
    [presence(field.name())].into_iter().chain(values)
}

/// Says that the field is there.
pub fn presence(field: &str) -> String {
    field.to_owned()
}

/// `None` for a string too long to equal any operand.
pub fn value(field: &str, value: ScalarRef<'_>) -> Option<String> {
    Some(match value {
        ScalarRef::String(text) if text.len() > limits::STRING_BYTES => return None,
        ScalarRef::String(text) => format!("{field}.'{text}"),
        ScalarRef::Bool(value) => format!("{field}.{value}"),
        ScalarRef::Number(number) => match number.as_i64() {
            Some(integer) => format!("{field}.{integer}"),
            // Bits, because how a float prints differs between libraries and their versions.
            None => format!("{field}.x{:016x}", number.to_f64().to_bits()),
        },
    })
}
