use serde_json::Value;

/// Writes compact JSON with sorted keys. The order of a `Value`'s keys depends on a cargo feature
/// that any crate in the build can switch on, and nothing of ours may vary with it.
///
/// What lies inside more than `room` brackets is left out.
pub(crate) fn write_sorted(value: &Value, room: usize, out: &mut String) {
    let Some(room) = room.checked_sub(1) else { return };
    match value {
        Value::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                write_sorted(item, room, out);
            }
            out.push(']');
        }
        Value::Object(map) => {
            let mut entries: Vec<_> = map.iter().collect();
            entries.sort_unstable_by_key(|(key, _)| *key);
            out.push('{');
            for (index, (key, value)) in entries.into_iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                out.push_str(&Value::from(key.as_str()).to_string());
                out.push(':');
                write_sorted(value, room, out);
            }
            out.push('}');
        }
        scalar => out.push_str(&scalar.to_string()),
    }
}
