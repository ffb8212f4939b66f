//! Metadata that lies one level down, as in a framework's export: `{"page_content": …, "metadata": {…}}`.

use clap::Args;
use serde_json::{Map, Value};

#[derive(Args)]
pub struct PayloadFlag {
    /// The key that each document's metadata lies under, such as `metadata`
    #[arg(long, value_name = "NAME")]
    pub payload_key: Option<String>,
}

/// The metadata under a key, or under several with dots between. `None` if it is missing.
pub fn take(mut record: Value, key: &str) -> Result<Option<Value>, String> {
    let pointer = format!("/{}", key.replace('~', "~0").replace('/', "~1").replace('.', "/"));
    match record.pointer_mut(&pointer).map(Value::take) {
        None => Ok(None),
        Some(Value::Null) => Ok(Some(Map::new().into())),
        Some(metadata @ Value::Object(_)) => Ok(Some(metadata)),
        Some(Value::String(_)) => {
            Err(format!("`{key}` holds a string, not an object; was it encoded twice?"))
        }
        Some(_) => Err(format!("`{key}` holds no object")),
    }
}

/// The key under which these documents have a field that none has at its top, and that field.
pub fn hiding<'a>(documents: &'a [Value], fields: &[&'a str]) -> Option<(&'a str, &'a str)> {
    let mut absent = fields
        .iter()
        .filter(|field| documents.iter().all(|document| document.get(field).is_none()));
    absent.find_map(|field| {
        Some((objects(documents).find(|(_, inner)| inner.contains_key(*field))?.0, *field))
    })
}

/// The key of an object that is named as frameworks name their metadata.
pub fn likely_key(documents: &[Value]) -> Option<&str> {
    objects(documents).map(|(key, _)| key).find(|key| key.contains("meta") || *key == "payload")
}

fn objects(documents: &[Value]) -> impl Iterator<Item = (&str, &Map<String, Value>)> {
    let entries = documents.iter().filter_map(Value::as_object).flatten();
    entries.filter_map(|(key, value)| Some((key.as_str(), value.as_object()?)))
}
