//! Examples, implications and comparisons. Each call takes the options `schema` and `columns`.

use filterc::reason::Reasoner;
use filterc_targets::options::Fields;
use serde_json::json;

use crate::{Failure, Filter, options};

impl Filter {
    /// Gives a document that matches, or `null` if there is none.
    pub fn example(&self, options: &str) -> Result<String, Failure> {
        let example = reasoner(&options::fields(options)?).example(self.core())?;
        Ok(json!(example).to_string())
    }

    /// Whether every document that matches this filter matches the other.
    pub fn implies(&self, other: &Self, options: &str) -> Result<bool, Failure> {
        Ok(reasoner(&options::fields(options)?).implies(self.core(), other.core())?)
    }

    /// Gives what `filterc compare --json` prints, and `list_fields`.
    pub fn compare(&self, other: &Self, options: &str) -> Result<String, Failure> {
        let comparison = reasoner(&options::fields(options)?).compare(self.core(), other.core());
        let mut report = json!(comparison);
        report["list_fields"] = json!(comparison.list_fields);
        Ok(report.to_string())
    }
}

fn reasoner(fields: &Fields) -> Reasoner<'_> {
    Reasoner::new().with_schema(fields.schema.as_ref()).with_columns(fields.columns.as_ref())
}
