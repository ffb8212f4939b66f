//! The flags that decide the content. They are saved with their path, and hold for all below it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobMatcher};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

const DEFAULT_MAX_FILE_MIB: u64 = 100;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// A pattern that starts with a slash fits only from its path on, and any other at any depth.
    pub exclude: BTreeSet<String>,
    pub metadata: Map<String, Value>,
    pub max_file_mib: Option<u64>,
    pub include_hidden: bool,
    /// The extensions that need a converter. Commands are never saved.
    pub converted: BTreeSet<String>,
}

/// What `--clear` takes back.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Clear {
    Exclude,
    Metadata,
    MaxFileMib,
    IncludeHidden,
    Converter,
    Deleted,
}

impl Settings {
    /// Lists grow, so that a run which forgets one of its flags loses nothing.
    pub fn add(&mut self, other: &Self) {
        self.exclude.extend(other.exclude.iter().cloned());
        self.metadata.extend(other.metadata.clone());
        self.max_file_mib = other.max_file_mib.or(self.max_file_mib);
        self.include_hidden |= other.include_hidden;
        self.converted.extend(other.converted.iter().cloned());
    }

    pub fn clear(&mut self, what: Clear) {
        match what {
            Clear::Exclude => self.exclude.clear(),
            Clear::Metadata => self.metadata.clear(),
            Clear::MaxFileMib => self.max_file_mib = None,
            Clear::IncludeHidden => self.include_hidden = false,
            Clear::Converter => self.converted.clear(),
            // Deletions are saved by their bytes, not with a path.
            Clear::Deleted => {}
        }
    }

    pub fn max_file_bytes(&self) -> u64 {
        self.max_file_mib.unwrap_or(DEFAULT_MAX_FILE_MIB) << 20
    }

    pub fn as_flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        flags.extend(self.exclude.iter().map(|pattern| format!("--exclude {pattern}")));
        flags.extend(self.metadata.iter().map(|(key, value)| format!("--metadata {key}={value}")));
        flags.extend(self.max_file_mib.map(|limit| format!("--max-file-mib {limit}")));
        flags.extend(self.include_hidden.then(|| "--include-hidden".to_owned()));
        flags.extend(self.converted.iter().map(|extension| format!("--converter {extension}")));
        flags
    }
}

/// One pattern, with the path that it was given for.
pub struct Exclusion {
    top: PathBuf,
    is_for_file: bool,
    /// Its last part has no wildcard.
    is_name: bool,
    glob: GlobMatcher,
}

impl Exclusion {
    pub fn new(top: &Path, pattern: &str) -> Result<Self> {
        let whole = pattern.strip_prefix('/').map_or(format!("**/{pattern}"), str::to_owned);
        let glob = GlobBuilder::new(&String::from_iter(whole.nfc())).case_insensitive(true).build();
        let glob = glob.with_context(|| format!("--exclude {pattern}"))?.compile_matcher();
        let is_name = split_wildcards(pattern).1.is_empty();
        Ok(Self { top: top.to_owned(), is_for_file: top.is_file(), is_name, glob })
    }

    /// A folder that fits excludes all below it.
    pub fn covers(&self, place: &Path) -> bool {
        let Ok(below) = place.strip_prefix(&self.top) else { return false };
        let mut name = below.to_string_lossy();
        if self.is_for_file {
            // A source of JSON Lines, or else the file itself.
            let source = name.strip_prefix('#').map(percent_encoding::percent_decode_str);
            let source = source.map(|source| source.decode_utf8_lossy().into_owned().into());
            name = source.unwrap_or(place.file_name().unwrap_or_default().to_string_lossy());
        }
        let name = PathBuf::from(String::from_iter(name.nfc()));
        name.ancestors().any(|path| path.file_name().is_some() && self.glob.is_match(path))
    }
}

/// A pattern as what it names and the wildcards after that: `HR/*.xlsx` is `HR` and `/*.xlsx`.
pub fn split_wildcards(pattern: &str) -> (&str, &str) {
    let wild = pattern.rsplit('/').take_while(|part| part.contains(['*', '?', '[']));
    let length: usize = wild.map(|part| part.len() + 1).sum();
    pattern.split_at(pattern.len().saturating_sub(length))
}

pub struct Exclusions(pub Vec<Exclusion>);

impl Exclusions {
    pub fn cover(&self, place: &Path) -> bool {
        self.0.iter().any(|exclusion| exclusion.covers(place))
    }

    /// Whether a pattern means this very file, and not a kind of name such as `*.draft.docx`.
    pub fn name(&self, place: &Path) -> bool {
        self.0.iter().any(|exclusion| exclusion.is_name && exclusion.covers(place))
    }
}
