//! A document on a drive, before it is read.

use std::path::PathBuf;

use filterc_documents::Format;

use super::file::{FileFacts, Unread};
use super::ready_chunks::Lines;
use crate::crypto::digest;

/// A document as it lies there.
pub struct Input {
    pub source: String,
    pub root: PathBuf,
    pub place: PathBuf,
    pub kind: InputFormat,
    pub facts: Result<FileFacts, Unread>,
}

pub enum InputFormat {
    File(Format),
    /// It needs a converter that this run does not name.
    Unconverted,
    Lines(Lines),
}

impl Input {
    pub fn is_lines(&self) -> bool {
        matches!(self.kind, InputFormat::Lines(_))
    }

    pub fn digest(&self) -> Option<&str> {
        Some(&self.facts.as_ref().ok()?.digest)
    }

    /// Of a file that was read and is not empty, since all empty files are alike.
    pub fn telling_digest(&self) -> Option<&str> {
        self.digest().filter(|own| !self.is_lines() && *own != digest(b""))
    }
}
