//! Bytes to a [`Filter`]: size, then encoding, syntax and nesting, then the validator.

use super::{Reading, validate};
use crate::ast::Expr;
use crate::filter::JsonForm;
use crate::filter::notation::Form;
use crate::wording::count;
use crate::{Code, Diagnostic, Error, Filter, Span, limits};

/// Without a `form`, the text decides. The error has no repairs yet.
pub(crate) fn read(bytes: &[u8], form: Option<Form>) -> Result<Filter, Error> {
    let text = checked_text(bytes)?;
    let form = form.unwrap_or_else(|| Form::detect(text));
    let tree = form.parse(text).map_err(|diagnostic| Error::new(text, *diagnostic))?;

    let reading = if form == Form::Json { Reading::AsWritten } else { Reading::Shallowest };
    let (expr, faults) = validate(&tree, reading);
    let diagnostics = faults.iter().take(limits::DIAGNOSTICS).map(|(fault, site)| {
        let diagnostic = fault.diagnose(site);
        Diagnostic { pointer: tree.pointer_to(diagnostic.span), ..diagnostic }
    });
    Error::unless_empty(text, diagnostics.collect())?;
    Ok(Filter::new(expr, text, form))
}

impl Filter {
    /// Printing and reading back lets the one validator judge built filters too, and gives them
    /// a source for spans to point into.
    pub(crate) fn from_expr(expr: &Expr) -> Result<Self, Error> {
        read(JsonForm(expr).to_string().as_bytes(), Some(Form::Json))
    }
}

pub(crate) fn checked_text(bytes: &[u8]) -> Result<&str, Error> {
    if bytes.len() > limits::FILTER_BYTES {
        let limit = count(limits::FILTER_BYTES);
        let message = format!("the filter has more than {limit} bytes (4 MiB), which is the limit");
        return Err(Error::new("", Diagnostic::new(Code::LimitExceeded, Span::default(), message)));
    }
    std::str::from_utf8(bytes).map_err(|error| {
        // A one-byte stand-in keeps the span right in both the input and the error's text.
        let at = error.valid_up_to();
        let shown = [&bytes[..at], b"?", &bytes[at + 1..]].concat();
        let message = format!("the filter is not UTF-8: byte {at} is 0x{:02X}", bytes[at]);
        let diagnostic = Diagnostic::new(Code::Syntax, Span::new(at..at + 1), message)
            .with_help("it may be Windows-1252; save it with the encoding UTF-8");
        Error::new(String::from_utf8_lossy(&shown), diagnostic)
    })
}
