use crate::{Code, Diagnostic, Span};

/// Boxed, so that the parsers' results stay small.
pub(crate) type Parsed<T> = Result<T, Box<Diagnostic>>;

pub(super) fn syntax_error(span: Span, message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::new(Code::Syntax, span, message))
}
