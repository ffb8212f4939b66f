//! A filter as the argument of an agent's tool.

use filterc::schema::{Inference, Schema};
use filterc::tool::Flavor;
use filterc_targets::options::{OptionKind, OptionSpec, SCHEMA, file};
use serde::Deserialize;

use crate::explain::{LANGUAGE, language};
use crate::{Failure, Filter, document, options};

const FLAVOR: OptionSpec = OptionSpec {
    name: "flavor",
    kind: OptionKind::Choice { words: &Flavor::NAMES },
    help: "Whose rules the JSON Schema keeps",
};

#[derive(Deserialize)]
struct ToolOptions {
    #[serde(default, deserialize_with = "file")]
    schema: Option<Schema>,
    flavor: String,
}

/// The filter argument for one collection and one provider.
#[derive(Debug)]
pub struct Tool {
    core: filterc::tool::Tool,
    flavor: Flavor,
}

/// Gives the schema file for these documents, with or without the values of fields that have few.
pub fn infer_schema(documents: &[String], with_values: bool) -> Result<String, Failure> {
    let mut inference = Inference::default();
    for (index, json) in documents.iter().enumerate() {
        inference.add(&document::read(json).map_err(|failure| failure.at_index(index))?);
    }
    Ok(if with_values { inference.schema_with_values() } else { inference.schema() }.to_string())
}

impl Tool {
    /// The options are `schema` and `flavor`.
    pub fn new(options: &str) -> Result<Self, Failure> {
        let options: ToolOptions = options::read(options)?.check(&[SCHEMA, FLAVOR])?.read()?;
        let schema =
            options.schema.ok_or_else(|| Failure::in_argument("a tool needs a `schema`"))?;
        let flavor = Flavor::from_name(&options.flavor).unwrap_or(Flavor::Plain);
        Ok(Self { core: filterc::tool::Tool::new(schema), flavor })
    }

    /// Gives what `filterc tool` prints.
    pub fn json_schema(&self) -> String {
        self.core.json_schema(self.flavor).to_string()
    }

    /// The only option is `language`.
    pub fn prompt(&self, options: &str) -> Result<String, Failure> {
        Ok(self.core.prompt(self.flavor, language(&options::read(options)?.check(&[LANGUAGE])?)?))
    }

    /// Reads what a model sent. `now` is in microseconds since 1970.
    pub fn read(&self, arguments: &str, now: i64) -> Result<Filter, Failure> {
        Ok(Filter::new(self.core.read_at(arguments, Some(now))?))
    }
}
