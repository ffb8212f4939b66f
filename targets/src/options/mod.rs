//! Options by name, checked against what a target takes.

mod shared;

use std::collections::BTreeMap;
use std::fmt;

use filterc::columns::Columns;
use filterc::schema::Schema;
use filterc::{Diagnostic, Filter, explain};
use serde::Serialize;
use serde_json::{Map, Value};

pub(crate) use shared::*;
pub use shared::{COLUMNS, SCHEMA};

/// One option. The command's flag is its name with dashes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct OptionSpec {
    /// Words joined by `_`.
    pub name: &'static str,
    /// What it takes.
    #[serde(flatten)]
    pub kind: Kind,
    /// One line for people.
    pub help: &'static str,
}

/// What an option takes, and what holds without it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields say what they are")]
pub enum Kind {
    /// A name in the store.
    Name { default: Option<&'static str> },
    /// A whole number.
    Number { min: u16, max: u16, default: u16 },
    /// One of some words. The first is the default.
    Choice { words: &'static [&'static str] },
    /// A boolean that is false by default.
    Switch,
    /// A file's content: as an object, or as a string of JSON, in which errors have a line.
    File,
}

/// The options that a caller gives. `first_parameter` may be spelt `firstParameter`, and null
/// counts as absent.
#[derive(Clone, Debug, Default)]
pub struct Options(Map<String, Value>);

/// Options that were found to fit.
#[derive(Debug, Default)]
pub struct Values {
    given: BTreeMap<&'static str, Value>,
    schema: Option<Schema>,
    columns: Option<Columns>,
}

/// Why a target cannot be set up.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields say what they are")]
pub enum OptionError {
    /// The registry has no such name.
    NoTarget(String),
    /// The target takes no such option. A misspelt one must not pass for a default.
    Unknown(String),
    /// The target cannot do without this option.
    Missing { target: &'static str, option: &'static str },
    /// An option has a wrong value.
    Invalid { option: String, problem: String },
}

impl OptionSpec {
    /// An option of your own, for [`Options::check`].
    pub const fn new(name: &'static str, kind: Kind, help: &'static str) -> Self {
        Self { name, kind, help }
    }

    pub(crate) fn invalid(&self, problem: impl Into<String>) -> OptionError {
        OptionError::Invalid { option: self.name.to_owned(), problem: problem.into() }
    }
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
    pub fn check(self, known: &[OptionSpec]) -> Result<Values, OptionError> {
        let mut values = Values::default();
        for (key, value) in self.0 {
            let Some(spec) = known.iter().find(|spec| is_spelling_of(spec.name, &key)) else {
                return Err(OptionError::Unknown(key));
            };
            if !value.is_null() {
                let invalid = |problem| OptionError::Invalid { option: key, problem };
                values.add(spec, value).map_err(invalid)?;
            }
        }
        Ok(values)
    }
}

impl From<Map<String, Value>> for Options {
    fn from(options: Map<String, Value>) -> Self {
        Self(options)
    }
}

fn is_spelling_of(name: &str, key: &str) -> bool {
    let mut words = name.split('_');
    let mut camel_case = words.next().unwrap_or_default().to_owned();
    for (initial, rest) in words.filter_map(|word| word.split_at_checked(1)) {
        camel_case.extend([&initial.to_ascii_uppercase(), rest]);
    }
    key == name || key == camel_case
}

impl Values {
    fn add(&mut self, spec: &OptionSpec, value: Value) -> Result<(), String> {
        spec.kind.check(&value)?;
        if *spec == SCHEMA {
            self.schema = Some(read_file(&value, Schema::from_json)?);
        } else if *spec == COLUMNS {
            self.columns = Some(read_file(&value, Columns::from_json)?);
        }
        match self.given.insert(spec.name, value) {
            Some(_) => Err("it is given twice".to_owned()),
            None => Ok(()),
        }
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.given.contains_key(name)
    }

    /// The value of [`SCHEMA`].
    pub fn schema(&self) -> Option<&Schema> {
        self.schema.as_ref()
    }

    pub(crate) fn columns(&self) -> Option<&Columns> {
        self.columns.as_ref()
    }

    /// What is suspicious in a filter, given what [`SCHEMA`] and [`COLUMNS`] say of the fields.
    pub fn warnings(&self, filter: &Filter) -> Vec<Diagnostic> {
        match (self.columns(), self.schema()) {
            (Some(columns), of_rest) => explain::warnings_with_columns(filter, columns, of_rest),
            (None, Some(schema)) => explain::warnings_with_schema(filter, schema),
            (None, None) => explain::warnings(filter),
        }
    }

    /// The value of a [`Kind::Name`] or [`Kind::Choice`], or its default.
    pub fn text(&self, option: &OptionSpec) -> Option<&str> {
        self.given.get(option.name).and_then(Value::as_str).or(match option.kind {
            Kind::Name { default } => default,
            Kind::Choice { words } => words.first().copied(),
            _ => None,
        })
    }

    pub(crate) fn number(&self, option: &OptionSpec) -> usize {
        match (self.given.get(option.name).and_then(Value::as_u64), option.kind) {
            (Some(given), _) => given as usize,
            (None, Kind::Number { default, .. }) => default.into(),
            (None, _) => 0,
        }
    }

    pub(crate) fn file<T>(
        &self,
        option: &OptionSpec,
        read: fn(&str) -> Result<T, String>,
    ) -> Result<T, OptionError> {
        let given = self.given.get(option.name).unwrap_or(&Value::Null);
        read_file(given, read).map_err(|problem| option.invalid(problem))
    }

    pub(crate) fn is_on(&self, option: &OptionSpec) -> bool {
        self.given.get(option.name) == Some(&Value::Bool(true))
    }
}

impl Kind {
    fn check(self, value: &Value) -> Result<(), String> {
        let (fits, expected) = match self {
            Self::Name { .. } => (value.is_string(), "a string".to_owned()),
            Self::Number { min, max, .. } => (
                value.as_u64().is_some_and(|number| (min.into()..=max.into()).contains(&number)),
                format!("a whole number, at least {min} and at most {max}"),
            ),
            Self::Choice { words } => {
                (words.iter().any(|word| value == word), format!("`{}`", words.join("` or `")))
            }
            Self::Switch => (value.is_boolean(), "a boolean".to_owned()),
            Self::File => (value.is_object() || value.is_string(), "an object".to_owned()),
        };
        if fits { Ok(()) } else { Err(format!("expected {expected}")) }
    }
}

fn read_file<T, E: fmt::Display>(
    value: &Value,
    read: fn(&str) -> Result<T, E>,
) -> Result<T, String> {
    if let Value::String(text) = value {
        return read(text).map_err(|error| error.to_string());
    }
    read(&value.to_string()).map_err(|error| {
        // The position is one in text that the caller never saw.
        let message = error.to_string();
        message.rsplit_once(" at line 1 ").map_or(&*message, |cut| cut.0).to_owned()
    })
}

impl fmt::Display for OptionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoTarget(name) => {
                let names: Vec<_> = crate::ALL.iter().map(|spec| spec.name).collect();
                write!(f, "there is no target `{name}`; there are {}", names.join(", "))
            }
            Self::Unknown(option) => write!(f, "there is no option `{option}`"),
            Self::Missing { target, option } => write!(f, "{target} needs a `{option}`"),
            Self::Invalid { option, problem } => write!(f, "`{option}`: {problem}"),
        }
    }
}

impl std::error::Error for OptionError {}
