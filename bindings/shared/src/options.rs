//! Reads the options of a call, and names the one at fault.

use filterc::schema::Schema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::Failure;

pub(crate) struct Options(Map<String, Value>);

impl Options {
    pub(crate) fn read(json: &str) -> Result<Self, Failure> {
        let refuse = |_| Failure::in_argument("the options must be an object");
        serde_json::from_str(json).map(Self).map_err(refuse)
    }

    /// Finds `first_parameter` also as `firstParameter`. Null counts as absent.
    pub(crate) fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>, Failure> {
        let entry = self.0.remove_entry(name).or_else(|| self.0.remove_entry(&camel_case(name)));
        let Some((key, value)) = entry else { return Ok(None) };
        serde_json::from_value(value).map_err(|error| invalid(&key, error))
    }

    pub(crate) fn take_schema(&mut self) -> Result<Option<Schema>, Failure> {
        let read = |file: Value| Schema::from_json(&file.to_string());
        self.take("schema")?.map(read).transpose().map_err(|error| {
            // The position is one in text that the caller never saw.
            let message = error.to_string();
            invalid("schema", message.rsplit_once(" at line 1 ").map_or(&*message, |cut| cut.0))
        })
    }

    /// A misspelt option must not pass for a default.
    pub(crate) fn finish(self) -> Result<(), Failure> {
        match self.0.keys().next() {
            Some(key) => Err(Failure::in_argument(format!("there is no option `{key}`"))),
            None => Ok(()),
        }
    }
}

fn invalid(key: &str, problem: impl std::fmt::Display) -> Failure {
    Failure::in_argument(format!("`{key}`: {problem}"))
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let mut joined = words.next().unwrap_or_default().to_owned();
    for (initial, rest) in words.filter_map(|word| word.split_at_checked(1)) {
        joined.extend([&initial.to_ascii_uppercase(), rest]);
    }
    joined
}
