//! The cases, and the rules they test.

mod case;
mod file;
mod from_filters;

use std::sync::LazyLock;

use serde::Deserialize;

pub use case::{Case, Expected, Level};
pub use file::SuiteError;

macro_rules! case_files {
    ($($name:literal),+) => {
        &[$(($name, include_str!(concat!("../../cases/", $name, ".json")))),+]
    };
}

const CASE_FILES: &[(&str, &str)] = case_files![
    "description",
    "reported-faults",
    "operators",
    "stored-kinds",
    "numbers",
    "strings",
    "dates",
    "fields",
    "logic",
    "engine-traps",
    "errors",
    "limits"
];

static RULES: LazyLock<Vec<Rule>> =
    LazyLock::new(|| serde_json::from_str(include_str!("../../rules.json")).unwrap_or_default());

/// A rule of the language.
#[derive(Debug, Deserialize)]
#[non_exhaustive]
pub struct Rule {
    /// The name that cases refer to.
    pub id: String,
    /// The rule in a sentence.
    pub text: String,
}

/// A list of cases.
#[derive(Clone, Debug)]
pub struct Suite {
    cases: Vec<Case>,
}

impl Rule {
    /// Every rule, in the order of the manual.
    pub fn all() -> &'static [Self] {
        &RULES
    }

    /// The rule with this id.
    pub fn find(id: &str) -> Option<&'static Self> {
        RULES.iter().find(|rule| rule.id == id)
    }
}

impl Suite {
    /// The cases that ship with this crate.
    pub fn builtin() -> Self {
        #[expect(clippy::panic, reason = "the files are compiled in, and every test reads them")]
        let read = |(name, text): &(&str, &str)| {
            file::read(text).unwrap_or_else(|error| panic!("{name}: {error}"))
        };
        Self { cases: CASE_FILES.iter().flat_map(read).collect() }
    }

    /// Reads a case file.
    pub fn from_json(text: &str) -> Result<Self, SuiteError> {
        Ok(Self { cases: file::read(text)? })
    }

    /// The cases, in order.
    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    /// Keeps the cases for which `keep` is true.
    #[must_use]
    pub fn retain(mut self, keep: impl FnMut(&Case) -> bool) -> Self {
        self.cases.retain(keep);
        self
    }
}
