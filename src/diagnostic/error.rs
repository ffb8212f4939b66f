use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::{Code, Diagnostic};

/// Why a filter is invalid, or why a target cannot express it: one or more [`Diagnostic`]s in
/// source order. It serialises as their list, and renders with `miette`.
#[derive(Clone, Debug)]
pub struct Error {
    text: Arc<str>,
    /// Never empty.
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    pub(crate) fn new(text: impl Into<Arc<str>>, first: Diagnostic) -> Self {
        Self { text: text.into(), diagnostics: vec![first] }
    }

    /// Succeeds if there are no diagnostics.
    pub(crate) fn unless_empty(text: &str, diagnostics: Vec<Diagnostic>) -> Result<(), Self> {
        if diagnostics.is_empty() { Ok(()) } else { Err(Self { text: text.into(), diagnostics }) }
    }

    /// The code of the first diagnostic.
    pub fn code(&self) -> Code {
        self.first().code
    }

    /// The first diagnostic.
    pub fn first(&self) -> &Diagnostic {
        &self.diagnostics[0]
    }

    /// All diagnostics, at most [`limits::DIAGNOSTICS`](crate::limits::DIAGNOSTICS).
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn diagnostics_mut(&mut self) -> &mut [Diagnostic] {
        &mut self.diagnostics
    }

    /// The text that the spans point into. For a filter that was not given as text, its JSON.
    pub fn filter_text(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.first().fmt(f)
    }
}

impl std::error::Error for Error {}

impl miette::Diagnostic for Error {
    fn code(&self) -> Option<Box<dyn fmt::Display + '_>> {
        miette::Diagnostic::code(self.first())
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        miette::Diagnostic::help(self.first())
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = miette::LabeledSpan> + '_>> {
        self.first().labels()
    }

    fn source_code(&self) -> Option<&dyn miette::SourceCode> {
        Some(&self.text)
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn miette::Diagnostic> + '_>> {
        Some(Box::new(self.diagnostics[1..].iter().map(|next| next as &dyn miette::Diagnostic)))
    }
}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.diagnostics.serialize(serializer)
    }
}
