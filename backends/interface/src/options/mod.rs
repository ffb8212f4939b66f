//! A target lists its options as [`OptionSpec`]s, from which the command makes flags. It reads
//! their values into a struct that derives `Deserialize`.

mod error;
mod file;
mod shared;
mod spec;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub use error::OptionError;
pub use file::{Fields, FromFile, file};
pub use shared::{COLUMNS, PAYLOAD_KEY, SCHEMA};
pub use spec::{OptionKind, OptionSpec};

/// The options that a caller gives. `first_parameter` may be spelt `firstParameter`, and null
/// counts as absent.
#[derive(Clone, Debug, Default)]
pub struct Options(Map<String, Value>);

/// Options that are all known, each with a value of its kind.
#[derive(Debug)]
pub struct CheckedOptions {
    given: Map<String, Value>,
    known: &'static [OptionSpec],
}

impl Options {
    /// No options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets an option.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.0.insert(name.to_owned(), value.into());
        self
    }

    /// Checks that each option is one of `known`, with a value of its kind.
    pub fn check(self, known: &'static [OptionSpec]) -> Result<CheckedOptions, OptionError> {
        let mut given = Map::new();
        for (key, value) in self.0 {
            let Some(spec) = known.iter().find(|spec| spec.is_named(&key)) else {
                return Err(OptionError::Unknown(key));
            };
            if value.is_null() {
                continue;
            }
            spec.kind
                .check(&value)
                .map_err(|problem| OptionError::Invalid { option: key, problem })?;
            if given.insert(spec.name.to_owned(), value).is_some() {
                return Err(spec.invalid("it is given twice"));
            }
        }
        Ok(CheckedOptions { given, known })
    }
}

impl From<Map<String, Value>> for Options {
    fn from(options: Map<String, Value>) -> Self {
        Self(options)
    }
}

impl CheckedOptions {
    /// Whether the caller has given this option.
    pub fn has(&self, name: &str) -> bool {
        self.given.contains_key(name)
    }

    /// The values, or else the defaults, in the fields of their names.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, OptionError> {
        let value = |spec: &OptionSpec| {
            let given = self.given.get(spec.name).cloned();
            Some((spec.name, given.or_else(|| spec.kind.default_value())?))
        };
        let values: Value = self.known.iter().filter_map(value).collect();
        serde_path_to_error::deserialize(values).map_err(|error| OptionError::Invalid {
            option: error.path().to_string(),
            problem: error.into_inner().to_string(),
        })
    }
}
