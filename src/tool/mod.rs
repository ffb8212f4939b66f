//! A filter as the argument of an agent's tool: its JSON Schema, words for a prompt, and reading
//! what the model sent.
//!
//! ```
//! use filterc::schema::Schema;
//! use filterc::tool::{Flavor, Tool};
//!
//! let tool = Tool::new(Schema::from_json(r#"{"version": 1, "fields": {"year": {"type": "integer"}}}"#)?);
//! assert_eq!(tool.json_schema(Flavor::OpenAiStrict)["required"][0], "all_of");
//!
//! let sent = r#"{"all_of": [{"any_of": [{"field": "year", "not": false, "test": {"op": "gt", "value": 2020}}]}]}"#;
//! assert_eq!(tool.read(sent)?.to_string(), "year > 2020");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod flat;
mod flavor;
mod offer;
mod plain;
mod read;
mod words;

use serde_json::Value;

use crate::explain::Language;
use crate::schema::Schema;
pub use flavor::Flavor;
use offer::Offer;

/// The filter argument for one collection.
#[derive(Clone, Debug)]
pub struct Tool {
    schema: Schema,
}

impl Tool {
    /// The argument for a collection with these fields.
    pub fn new(schema: Schema) -> Self {
        Self { schema }
    }

    /// An object's schema of at most 64 KiB, to stand as a tool's parameters or as one of them.
    pub fn json_schema(&self, flavor: Flavor) -> Value {
        let offer = Offer::of(&self.schema, flavor);
        if flavor == Flavor::Plain {
            plain::json_schema(&offer)
        } else {
            flat::json_schema(&offer, flavor)
        }
    }

    /// The same facts for a prompt, in at most 40 KiB.
    pub fn prompt(&self, flavor: Flavor, language: Language) -> String {
        words::prompt(&Offer::of(&self.schema, flavor), flavor, language)
    }
}
