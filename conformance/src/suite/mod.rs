//! The cases, and the rules they test.

mod file;

use std::fmt;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};
use serde_json::Value;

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

/// Where a case's expected answer comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// companyRAG's description of the language says so.
    Required,
    /// The description leaves it open, and filterc decided.
    Extended,
}

/// The right answer to a case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Expected {
    /// The indexes of the matching documents, ascending.
    Matches(Vec<usize>),
    /// An error with this code.
    Error(String),
    /// An error with any code.
    AnyError,
}

/// One filter on one collection, with its answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case {
    /// A name that stays the same between releases.
    pub id: String,
    /// What the case shows, on one line.
    pub purpose: String,
    /// The [`Rule::id`] it tests.
    pub rule: String,
    /// Whether the answer is required or our decision.
    pub level: Level,
    /// The collection, shared with the other cases of its group.
    pub documents: Arc<[Value]>,
    /// The filter as JSON text.
    pub filter: String,
    /// The right answer.
    pub expected: Expected,
}

/// A list of cases.
#[derive(Clone, Debug)]
pub struct Suite {
    cases: Vec<Case>,
}

/// Why a case file or a known-failures file cannot be read.
#[derive(Clone, Debug)]
pub struct SuiteError(pub(crate) String);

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

impl Case {
    /// Whether `pattern` is this case's id or rule, or the start of its id followed by `*`.
    pub fn is_selected_by(&self, pattern: &str) -> bool {
        self.id == pattern
            || self.rule == pattern
            || pattern.strip_suffix('*').is_some_and(|start| self.id.starts_with(start))
    }

    /// A case file that holds this case alone.
    pub fn to_file(&self) -> String {
        file::write(self)
    }
}

impl fmt::Display for SuiteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for SuiteError {}
