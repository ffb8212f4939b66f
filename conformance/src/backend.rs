use std::fmt;

use serde_json::Value;

use crate::dirty::DirtyCollection;

/// A store under test.
pub trait Backend {
    /// The name for reports.
    fn name(&self) -> String;

    /// Replaces all documents with these.
    fn load(&mut self, documents: &[Value]) -> Result<(), Failure>;

    /// The zero-based, ascending indexes of the loaded documents that pass the filter. The filter
    /// is JSON text and may be invalid, which calls for [`Failure::Refused`].
    fn matches(&mut self, filter: &str) -> Result<Vec<usize>, Failure>;

    /// Replaces all documents with these, of which some are not as declared. A backend that takes
    /// no schema and derives no data needs nothing but [`load`](Self::load).
    fn load_dirty(&mut self, collection: &DirtyCollection) -> Result<(), Failure> {
        self.load(&collection.documents)
    }

    /// If the backend compiles to SQL, the documents that `WHERE NOT condition` selects.
    fn matches_under_not(&mut self, _filter: &str) -> Result<Option<Vec<usize>>, Failure> {
        Ok(None)
    }
}

/// Why a backend gave no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Failure {
    /// It answered with an error.
    Refused {
        /// An error code of the language, or one of the backend's own.
        code: String,
        /// Its explanation.
        message: String,
    },
    /// It panicked, died, or broke the protocol.
    Crashed(String),
    /// It did not answer in time.
    TimedOut,
}

impl Failure {
    /// [`Refused`](Self::Refused) with this code and message.
    pub fn refused(code: impl ToString, message: impl ToString) -> Self {
        Self::Refused { code: code.to_string(), message: message.to_string() }
    }

    /// [`Crashed`](Self::Crashed) with the error and its causes.
    pub fn crashed(error: impl std::error::Error) -> Self {
        let first: &dyn std::error::Error = &error;
        let chain: Vec<_> = std::iter::successors(Some(first), |error| error.source())
            .map(ToString::to_string)
            .collect();
        Self::Crashed(chain.join(": "))
    }

    pub(crate) fn is_not_expressible(&self) -> bool {
        matches!(self, Self::Refused { code, .. } if code == filterc::Code::NotExpressible.as_str())
    }
}

impl From<filterc::Error> for Failure {
    fn from(error: filterc::Error) -> Self {
        Self::refused(error.code(), error)
    }
}

impl From<filterc::DocumentError> for Failure {
    fn from(error: filterc::DocumentError) -> Self {
        Self::refused("invalid_document", error)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused { code, message } => write!(f, "error {code}: {message}"),
            Self::Crashed(cause) => f.write_str(cause),
            Self::TimedOut => f.write_str("no answer in time"),
        }
    }
}

impl std::error::Error for Failure {}
