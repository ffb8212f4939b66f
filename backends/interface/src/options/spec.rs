use serde::Serialize;
use serde_json::Value;

use super::OptionError;

/// One option. The command's flag is its name with dashes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct OptionSpec {
    /// Words joined by `_`.
    pub name: &'static str,
    /// What it takes.
    #[serde(flatten)]
    pub kind: OptionKind,
    /// One line for people.
    pub help: &'static str,
}

/// What an option takes, and what holds without it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields say what they are")]
pub enum OptionKind {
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

impl OptionSpec {
    /// The error for a wrong value of this option.
    pub fn invalid(&self, problem: impl Into<String>) -> OptionError {
        OptionError::Invalid { option: self.name.to_owned(), problem: problem.into() }
    }

    /// Whether `key` is its name, as it is or in camel case.
    pub(super) fn is_named(&self, key: &str) -> bool {
        let mut words = self.name.split('_');
        let mut camel_case = words.next().unwrap_or_default().to_owned();
        for (initial, rest) in words.filter_map(|word| word.split_at_checked(1)) {
            camel_case.extend([&initial.to_ascii_uppercase(), rest]);
        }
        key == self.name || key == camel_case
    }
}

impl OptionKind {
    pub(super) fn default_value(self) -> Option<Value> {
        match self {
            Self::Name { default } => default.map(Value::from),
            Self::Number { default, .. } => Some(default.into()),
            Self::Choice { words } => words.first().copied().map(Value::from),
            Self::Switch => Some(false.into()),
            Self::File => None,
        }
    }

    pub(super) fn check(self, value: &Value) -> Result<(), String> {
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
