//! `--exclude`.

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use unicode_normalization::UnicodeNormalization;

pub struct Exclusions(GlobSet);

impl Exclusions {
    pub fn new(patterns: &[String]) -> Result<Self> {
        let mut set = GlobSetBuilder::new();
        for typed in patterns {
            let pattern: String = typed.trim_start_matches("./").trim_matches('/').nfc().collect();
            let glob = GlobBuilder::new(&format!("**/{pattern}")).case_insensitive(true).build();
            set.add(glob.with_context(|| format!("--exclude {typed}"))?);
        }
        Ok(Self(set.build()?))
    }

    /// A pattern may fit from any folder of the source on, and a folder excludes all below it.
    pub fn cover(&self, source: &str) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let source: String = source.nfc().collect();
        let folders = source.match_indices('/').map(|(at, _)| &source[..at]);
        folders.chain([source.as_str()]).any(|path| self.0.is_match(path))
    }
}
