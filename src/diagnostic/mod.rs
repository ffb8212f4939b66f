//! What is wrong with a filter, where, and how to repair it.

mod code;
mod error;
pub(crate) mod past_limit;
mod severity;

use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::{Filter, Span};
pub use code::Code;
pub use error::Error;
pub use severity::Severity;

/// A whole, valid filter offered in place of a faulty one. Nothing applies it for you.
#[derive(Clone, Debug)]
pub struct Fix {
    pub(crate) filter: Filter,
    pub(crate) label: String,
}

impl Fix {
    /// The repaired filter.
    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    /// A few words on what the repaired filter means.
    pub fn label(&self) -> &str {
        &self.label
    }
}

/// One error or warning. It serialises to the JSON that `filterc check --json` prints.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub(crate) code: Code,
    pub(crate) message: String,
    pub(crate) help: Option<String>,
    pub(crate) span: Span,
    pub(crate) pointer: String,
    pub(crate) fixes: Vec<Fix>,
}

impl Diagnostic {
    pub(crate) fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { code, message, help: None, span, pointer: String::new(), fixes: Vec::new() }
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Adds a fix, unless another already has its filter.
    pub(crate) fn offer(&mut self, fix: Fix) {
        if self.fixes.iter().all(|other| other.filter != fix.filter) {
            self.fixes.push(fix);
        }
    }

    /// Whether this is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.code.severity()
    }

    /// The stable code.
    pub fn code(&self) -> Code {
        self.code
    }

    /// What is wrong, on one line. The wording may change between releases.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The rule or the way out, where the message alone does not give it.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The place in the filter's text.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The place as a JSON Pointer. In the text form, each condition counts as its own object.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    /// Repaired filters, one per plausible meaning.
    pub fn fixes(&self) -> &[Fix] {
        &self.fixes
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

impl miette::Diagnostic for Diagnostic {
    fn code(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(self.code))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.code.severity() {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
        })
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        let fixes = self.fixes.iter().map(|fix| format!("{}: {}", fix.label, fix.filter.to_json()));
        let lines: Vec<String> = self.help.iter().cloned().chain(fixes).collect();
        if lines.is_empty() { None } else { Some(Box::new(lines.join("\n"))) }
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = miette::LabeledSpan> + '_>> {
        Some(Box::new(std::iter::once(miette::LabeledSpan::underline(self.span.range()))))
    }
}

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fixes: Vec<_> = self.fixes.iter().map(Fix::filter).collect();
        let labels: Vec<_> = self.fixes.iter().map(Fix::label).collect();
        let mut out = serializer.serialize_struct("Diagnostic", 8)?;
        out.serialize_field("severity", &self.severity())?;
        out.serialize_field("code", &self.code)?;
        out.serialize_field("message", &self.message)?;
        out.serialize_field("help", &self.help)?;
        out.serialize_field("pointer", &self.pointer)?;
        out.serialize_field("span", &[self.span.range().start, self.span.range().end])?;
        out.serialize_field("fixes", &fixes)?;
        out.serialize_field("fix_labels", &labels)?;
        out.end()
    }
}
