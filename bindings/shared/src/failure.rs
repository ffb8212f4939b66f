//! Errors and warnings, in the form from which a package builds its exceptions.

use std::fmt;

use filterc::reason::OverBudget;
use filterc::scope::ScopeError;
use filterc::{Code, Diagnostic, DocumentError};
use filterc_targets::OptionError;
use serde_json::{Value, json};

/// Why a call failed. `Display` prints JSON whose `kind` is `filter`, `document`, `scope`,
/// `argument` or `budget`.
#[derive(Debug)]
pub struct Failure(Cause);

#[derive(Debug)]
enum Cause {
    Filter(filterc::Error),
    Document { message: String, pointer: String },
    Scope(String),
    Argument(String),
    Budget(OverBudget),
}

impl Failure {
    /// A mistake in the call itself, such as an unknown option.
    pub fn in_argument(message: impl fmt::Display) -> Self {
        Self(Cause::Argument(message.to_string()))
    }

    pub(crate) fn in_document(message: impl fmt::Display) -> Self {
        Self(Cause::Document { message: message.to_string(), pointer: String::new() })
    }

    pub(crate) fn in_scope(message: impl fmt::Display) -> Self {
        Self(Cause::Scope(message.to_string()))
    }

    /// Says which of several documents is at fault.
    pub(crate) fn at_index(self, index: usize) -> Self {
        match self.0 {
            Cause::Document { message, pointer } => Self(Cause::Document {
                message: format!("document {index}: {message}"),
                pointer: format!("/{index}{pointer}"),
            }),
            other => Self(other),
        }
    }
}

impl From<filterc::Error> for Failure {
    fn from(error: filterc::Error) -> Self {
        Self(Cause::Filter(error))
    }
}

impl From<OverBudget> for Failure {
    fn from(error: OverBudget) -> Self {
        Self(Cause::Budget(error))
    }
}

impl From<ScopeError> for Failure {
    fn from(error: ScopeError) -> Self {
        Self::in_scope(error)
    }
}

impl From<OptionError> for Failure {
    fn from(error: OptionError) -> Self {
        Self::in_argument(error)
    }
}

impl From<DocumentError> for Failure {
    fn from(error: DocumentError) -> Self {
        let step = |field: &str| format!("/{}", field.replace('~', "~0").replace('/', "~1"));
        let pointer = error.field().map(step).unwrap_or_default();
        Self(Cause::Document { message: error.to_string(), pointer })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let report = match &self.0 {
            Cause::Filter(error) => {
                let diagnostics = report_all(error.diagnostics(), error.filter_text());
                json!({"kind": "filter", "diagnostics": diagnostics})
            }
            Cause::Document { message, pointer } => {
                json!({"kind": "document", "message": message, "pointer": pointer})
            }
            Cause::Scope(message) => json!({"kind": "scope", "message": message}),
            Cause::Argument(message) => json!({"kind": "argument", "message": message}),
            Cause::Budget(error) => json!({"kind": "budget", "message": error.to_string()}),
        };
        write!(f, "{report}")
    }
}

/// Repaired filters travel as text, which keeps their numbers exact and their keys in order.
pub(crate) fn report_all(diagnostics: &[Diagnostic], text: &str) -> Value {
    let report = |diagnostic: &Diagnostic| {
        let fixes: Value = (diagnostic.fixes().iter())
            .map(|fix| json!({"filter": fix.filter().to_json(), "label": fix.label()}))
            .collect();
        json!({
            "code": diagnostic.code(),
            "message": message(diagnostic, text),
            "help": diagnostic.help(),
            "pointer": diagnostic.pointer(),
            "span": utf16_span(diagnostic, text),
            "fixes": fixes,
        })
    };
    diagnostics.iter().map(report).collect()
}

/// The place in the units by which JavaScript indexes a string.
fn utf16_span(diagnostic: &Diagnostic, text: &str) -> [usize; 2] {
    let bytes = diagnostic.span().range();
    [bytes.start, bytes.end].map(|at| text[..text.floor_char_boundary(at)].encode_utf16().count())
}

/// Text that does not parse has no pointer, so its message names the place.
fn message(diagnostic: &Diagnostic, text: &str) -> String {
    match text.get(..diagnostic.span().range().start) {
        Some(before) if diagnostic.code() == Code::Syntax => {
            let line = before.matches('\n').count() + 1;
            let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
            format!("{diagnostic} (line {line}, column {column})")
        }
        _ => diagnostic.to_string(),
    }
}
