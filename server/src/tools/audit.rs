//! The record of who was given which source. It holds no query and no text.

use std::collections::BTreeSet;
use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;

use crate::access::Identity;

pub struct AuditLog(PathBuf);

impl AuditLog {
    pub fn new(path: PathBuf) -> Result<Self> {
        let log = Self(path);
        log.open().map(|_| log)
    }

    /// Opened for each line, so that the file can be rotated.
    fn open(&self) -> Result<File> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let opened = options.append(true).create(true).open(&self.0);
        opened.with_context(|| format!("cannot open the audit log {}", self.0.display()))
    }

    pub fn record(
        &self,
        who: &Identity,
        collection: &str,
        action: &str,
        sources: &BTreeSet<String>,
    ) -> Result<()> {
        let line = json!({
            "version": 1,
            "time": filterc_documents::utc(jiff::Timestamp::now()),
            "user": who.user,
            "groups": who.groups,
            "collection": collection,
            "action": action,
            "sources": sources,
        });
        // One write, so that lines of several calls do not mix.
        self.open()?.write_all(format!("{line}\n").as_bytes()).context("cannot write the audit log")
    }
}
