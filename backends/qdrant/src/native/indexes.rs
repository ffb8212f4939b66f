use std::collections::BTreeSet;

use filterc_backend::options::FromFile;
use serde_json::Value;

/// The payload indexes that a collection has.
#[derive(Clone, Debug, Default)]
pub struct ExistingIndexes {
    integer_keys: BTreeSet<String>,
}

impl ExistingIndexes {
    pub fn is_integer(&self, key: &str) -> bool {
        self.integer_keys.contains(&key.replace('"', ""))
    }
}

impl FromFile for ExistingIndexes {
    fn from_file(text: &str) -> Result<Self, String> {
        let file: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
        let collection = file.get("result").unwrap_or(&file);
        let indexes = collection["payload_schema"].as_object();
        let indexes = indexes.ok_or("expected the answer to GET /collections/NAME")?;
        let integers = indexes.iter().filter(|(_, index)| index["data_type"] == "integer");
        Ok(Self { integer_keys: integers.map(|(key, _)| key.replace('"', "")).collect() })
    }
}
