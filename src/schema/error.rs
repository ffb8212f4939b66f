use std::fmt;

/// Why a schema file cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaError(pub(super) String);

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for SchemaError {}
