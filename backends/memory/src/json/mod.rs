//! Filters on JSON text.

mod cursor;
mod names;
mod notes;
mod scanner;

use std::fmt;

use filterc::{Canonical, DocumentError, Filter, Matcher};

pub use notes::Scanned;
pub use scanner::{GaveUp, Scanner};

/// Tests documents that are JSON text. It checks all of the text, but decodes only the fields that
/// the filter names. It reuses a buffer, so give each thread a clone.
///
/// ```
/// use filterc_memory::JsonMatcher;
///
/// let mut matcher = JsonMatcher::new(&filterc::Filter::parse("amount > 1000")?);
/// assert!(matcher.matches(r#"{"type": "invoice", "amount": 1200}"#)?);
/// assert!(matcher.matches(r#"{"type": invoice, "amount": 1200}"#).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct JsonMatcher {
    matcher: Matcher,
    scanner: Scanner,
}

/// Why text is no document.
#[derive(Debug)]
#[non_exhaustive]
pub enum JsonError {
    /// It is not JSON.
    Syntax(serde_json::Error),
    /// It is JSON, but no engine could store it.
    Document(DocumentError),
}

impl JsonMatcher {
    /// Compiles the filter.
    pub fn new(filter: &Filter) -> Self {
        Self { matcher: filter.matcher(), scanner: Scanner::for_filter(filter) }
    }

    /// Whether the document passes the filter. The answer and the errors are those of parsing the
    /// text with `serde_json`, making it [`Canonical`] and testing that.
    pub fn matches(&mut self, json: &str) -> Result<bool, JsonError> {
        if let Ok(document) = self.scanner.scan(json.as_bytes())
            && document.text().len() == json.trim_end_matches([' ', '\t', '\n', '\r']).len()
        {
            return Ok(self.matcher.matches(&document));
        }
        let value = serde_json::from_str(json).map_err(JsonError::Syntax)?;
        Ok(self.matcher.matches(&Canonical::new(value).map_err(JsonError::Document)?))
    }
}

impl fmt::Display for JsonError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax(error) => write!(f, "the document is not valid JSON: {error}"),
            Self::Document(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for JsonError {}
