//! A document to write, and what becomes of its earlier version if that fails.

use serde_json::json;

use super::Report;
use super::saved::{Failure, Settings};
use super::share::{FileFacts, Input, InputFormat, Unread};
use crate::access::Readers;
use crate::crypto::digest;
use crate::model::Entry;

/// That of JSON Lines, which are stored as they are.
const LINES_VERSION: u32 = 1;

pub struct Task<'a> {
    pub input: &'a Input,
    pub settings: Settings,
    pub entry: Entry,
    pub earlier: Earlier,
    /// Otherwise only its readers are to change.
    pub has_new_content: bool,
    /// The source of a stored document with the same bytes, whose vectors will do.
    pub twin: Option<String>,
    /// The readers that its file had before it was moved here.
    pub moved_from: Option<Readers>,
}

/// The document that is stored under an input's source.
pub struct Earlier {
    pub readers: Option<Readers>,
    /// It came from the same place.
    pub is_ours: bool,
    /// The file is known to hold other bytes now.
    pub is_outdated: bool,
}

/// A stored document that is no longer served.
pub struct Withdrawal {
    pub source: String,
    pub may_prune: bool,
}

/// Adds our own fields to the metadata. Gives a hash of all that the content is made from.
pub fn fingerprint(input: &Input, facts: &FileFacts, settings: &mut Settings) -> String {
    if let Some(modified) = facts.modified.clone() {
        settings.metadata.entry("last_modified").or_insert(modified.into());
    }
    settings.metadata.insert("source".into(), input.source.clone().into());
    let reader = match &input.kind {
        InputFormat::File(format @ filterc_documents::Format::Converted(converter)) => {
            json!([format.version(), converter.command])
        }
        InputFormat::File(format) => {
            json!([format.version(), settings.include_hidden && format.may_hide()])
        }
        InputFormat::Unconverted => json!(null),
        InputFormat::Lines(_) => json!(LINES_VERSION),
    };
    let mut parts = json!([facts.digest, reader, settings.metadata]);
    parts.sort_all_objects();
    digest(parts.to_string().as_bytes())
}

impl Task<'_> {
    pub fn report_written(&self, readers: &Readers, report: &mut Report) {
        let source = self.entry.source.clone();
        let before = self.earlier.readers.iter().chain(&self.moved_from).cloned();
        let before = before.reduce(|here, elsewhere| here.and(&elsewhere));
        report.regrant(&source, before.map(|before| (before, readers.clone())));
        match self.earlier.readers {
            None => _ = report.added.insert(source, readers.clone()),
            Some(_) => _ = report.rewritten.insert(source),
        }
    }

    pub fn reject(&self, unread: Unread, report: &mut Report) -> Option<Withdrawal> {
        self.earlier.reject(self.input, unread, Some(&self.entry.fingerprint), report)
    }
}

impl Earlier {
    /// It stays only if the cause may pass, and nothing says that its file has changed.
    pub fn reject(
        &self,
        input: &Input,
        unread: Unread,
        fingerprint: Option<&str>,
        report: &mut Report,
    ) -> Option<Withdrawal> {
        let stays = self.is_ours && unread.may_pass && !self.is_outdated;
        let fingerprint = fingerprint.filter(|_| !unread.may_pass).map(str::to_owned);
        let failure =
            Failure { fingerprint, ..Failure::new(&input.place, input.digest(), unread.cause) };
        report.fail(&input.source, failure, stays);
        let withdrawal = Withdrawal { source: input.source.clone(), may_prune: !unread.may_pass };
        (self.is_ours && !stays).then_some(withdrawal)
    }
}
