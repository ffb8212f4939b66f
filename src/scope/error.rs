use std::fmt;

use crate::{DocumentError, Error};

/// Why a scope cannot be made, or refuses a write. It never quotes a stored record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScopeError(String);

impl ScopeError {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl From<DocumentError> for ScopeError {
    fn from(error: DocumentError) -> Self {
        Self(error.to_string())
    }
}

impl From<Error> for ScopeError {
    fn from(error: Error) -> Self {
        Self(format!("the scope is invalid: {error}"))
    }
}

impl fmt::Display for ScopeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ScopeError {}
