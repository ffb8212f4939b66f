//! What lies on the admin's drives: files, their sidecars, and JSON Lines of chunks.

mod file;
mod inode;
mod input;
pub mod mounts;
pub mod ready_chunks;
pub mod sidecar;
mod survey;
pub mod walk;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub use file::{CHANGED_MEANWHILE, FileFacts, Unread, read_file};
pub use inode::Inode;
pub use input::{Input, InputFormat};
pub use sidecar::{Found, Grant, Sidecars};
pub use survey::Survey;

/// A path from the command line.
#[derive(Clone)]
pub struct Given {
    pub typed: PathBuf,
    /// Absolute and without links, which is how the saved state knows a place.
    pub place: PathBuf,
    pub is_lines: bool,
}

/// A given path, with the root whose sources it shares.
#[derive(Clone)]
pub struct Scope {
    pub given: Given,
    /// The given path, or a folder above it that was ingested before.
    pub root: PathBuf,
    /// Empty, or a name and a slash.
    pub prefix: String,
}

impl Given {
    pub fn new(typed: &Path) -> Result<Self> {
        let resolve = || {
            let place = typed.canonicalize()?;
            ensure!(place.is_dir() || place.is_file(), "it is no regular file");
            ensure!(place.to_str().is_some(), "its path is not UTF-8");
            let extension = typed.extension().unwrap_or_default();
            let is_lines = place.is_file() && extension.eq_ignore_ascii_case("jsonl");
            Ok(Self { typed: typed.to_owned(), place, is_lines })
        };
        resolve().with_context(|| typed.display().to_string())
    }
}

impl Scope {
    /// The source of the file at this place.
    pub fn source(&self, place: &Path) -> String {
        let below = match place.strip_prefix(&self.root) {
            Ok(below) if below != Path::new("") => below,
            _ => Path::new(self.given.typed.file_name().unwrap_or_default()),
        };
        let parts: Vec<_> = below.iter().map(|part| part.to_string_lossy()).collect();
        format!("{}{}", self.prefix, parts.join("/"))
    }
}

/// Whether nothing is there for certain. What cannot be looked at may still exist.
pub fn is_gone(place: &Path) -> bool {
    use std::io::ErrorKind::{NotADirectory, NotFound};
    place.symlink_metadata().is_err_and(|error| matches!(error.kind(), NotFound | NotADirectory))
}

pub fn extension(place: &Path) -> String {
    place.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
