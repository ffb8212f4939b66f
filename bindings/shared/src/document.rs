//! Reads a document that a package wrote as JSON.

use filterc::Canonical;

use crate::Failure;

/// How deep a document's brackets may nest.
pub const DOCUMENT_DEPTH: usize = 127;

pub(crate) fn read(json: &str) -> Result<Canonical, Failure> {
    let value = serde_json::from_str(json).map_err(Failure::in_document)?;
    Ok(Canonical::new(value)?)
}
