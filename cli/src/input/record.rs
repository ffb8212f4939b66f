//! One document of a file.

use std::borrow::Cow;

use filterc::schema::Schema;
use filterc::{Canonical, DocumentError};
use filterc_memory::Scanned;
use serde_json::json;

use super::payload;

pub struct Parsed<'a> {
    pub metadata: Canonical,
    pub line: usize,
    pub written: &'a [u8],
}

/// A valid document, of which only what is asked for gets decoded.
pub struct Record<'a> {
    pub metadata: Scanned<'a>,
    pub line: usize,
    pub(super) payload_key: Option<&'a str>,
}

impl Record<'_> {
    /// All of the metadata, for messages that quote it.
    pub fn parse(&self) -> Option<Canonical> {
        let mut value = serde_json::from_str(self.metadata.text()).ok()?;
        if let Some(key) = self.payload_key {
            value = payload::take(value, key).ok()?.unwrap_or_else(|| json!({}));
        }
        Canonical::new(value).ok()
    }

    /// How it breaks the schema that its scanner was given.
    pub fn breach(&self, schema: &Schema) -> Option<DocumentError> {
        if self.metadata.obeys_schema() { None } else { schema.check(&self.parse()?).err() }
    }
}

/// A document as written. One that spans lines loses the blanks between its tokens.
pub fn one_line(written: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr2(b'\n', b'\r', written).is_none() {
        return written.into();
    }
    let mut in_string = false;
    let mut escaped = false;
    let is_kept = |byte: &u8| {
        in_string ^= *byte == b'"' && !escaped;
        escaped = *byte == b'\\' && !escaped;
        in_string || !byte.is_ascii_whitespace()
    };
    written.iter().copied().filter(is_kept).collect()
}
