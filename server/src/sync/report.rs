//! What a run did, or would do: as text, and whole as JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::saved::{Failure, Reason};
use crate::access::Readers;

/// Sources named in one line of text; a drive may have thousands of pictures.
const EXAMPLES: usize = 10;

/// Whether a document lost a reader or gained one. It may do both.
#[derive(Clone, Copy)]
enum Change {
    Closed,
    Opened,
}

#[derive(Default)]
pub struct Report {
    is_dry_run: bool,
    pub(super) chunks: usize,
    pub(super) embedded: usize,
    pub(super) added: BTreeMap<String, Readers>,
    pub(super) rewritten: BTreeSet<String>,
    pub(super) kept: BTreeSet<String>,
    removed: BTreeSet<String>,
    /// Documents whose file is gone, and that were closed but not pruned.
    pub(super) missing: BTreeSet<String>,
    /// The readers before the run, and now.
    regranted: BTreeMap<String, (Readers, Readers)>,
    collection: Option<(Readers, Readers)>,
    pub(super) held: BTreeMap<String, (Reason, Readers)>,
    rejected: BTreeMap<String, Rejection>,
    passed_over: BTreeMap<&'static str, Vec<String>>,
    warnings: Vec<(String, String)>,
    /// Why parts of the run were not done.
    pub(super) refusals: BTreeSet<String>,
}

#[derive(Default)]
struct Rejection {
    cause: String,
    /// What to save for the next run.
    failure: Option<Failure>,
    keeps_earlier: bool,
    /// The run before rejected the same bytes for the same cause.
    is_known: bool,
}

impl Report {
    pub fn new(is_dry_run: bool) -> Self {
        Self { is_dry_run, ..Self::default() }
    }

    pub fn has_new_rejections(&self) -> bool {
        self.rejected.values().any(|rejection| !rejection.is_known)
    }

    /// Drops what an earlier survey found. All that was done on it is to close documents.
    pub(super) fn look_again(&mut self) {
        *self =
            Self { regranted: std::mem::take(&mut self.regranted), ..Self::new(self.is_dry_run) };
    }

    pub(super) fn warn(&mut self, source: &str, warning: String) {
        self.warnings.push((source.to_owned(), warning));
    }

    pub(super) fn pass_over(&mut self, source: &str, reason: &'static str) {
        self.passed_over.entry(reason).or_default().push(source.to_owned());
    }

    /// For what must fail every run until it is mended.
    pub(super) fn reject(&mut self, source: &str, cause: String) {
        self.rejected.insert(source.to_owned(), Rejection { cause, ..Rejection::default() });
    }

    /// For what fails only the first run that finds it.
    pub(super) fn fail(&mut self, source: &str, failure: Failure, keeps_earlier: bool) {
        let cause = failure.cause.clone();
        let rejection = Rejection { cause, failure: Some(failure), keeps_earlier, is_known: false };
        self.rejected.insert(source.to_owned(), rejection);
    }

    /// Marks the failures that the last run had too, and gives those of this one.
    pub(super) fn failures(&mut self, last: &BTreeMap<String, Failure>) -> Vec<(String, Failure)> {
        let mut failures = Vec::new();
        for (source, rejection) in &mut self.rejected {
            let Some(failure) = &rejection.failure else { continue };
            rejection.is_known = last.get(source) == Some(failure);
            failures.push((source.clone(), failure.clone()));
        }
        failures
    }

    pub(super) fn remove(&mut self, source: &str) {
        self.regranted.remove(source);
        self.missing.remove(source);
        self.removed.insert(source.to_owned());
    }

    pub(super) fn regrant(&mut self, source: &str, change: Option<(Readers, Readers)>) {
        if let Some((from, to)) = change {
            self.regranted.entry(source.to_owned()).or_insert((from, Readers::NONE)).1 = to;
        }
    }

    pub(super) fn regrant_collection(&mut self, from: Readers, to: Option<&Readers>) {
        self.collection = to.filter(|to| **to != from).map(|to| (from, to.clone()));
    }

    /// Fails if a part of the run was refused.
    pub(super) fn refusal(&self) -> Result<()> {
        ensure!(self.refusals.is_empty(), Vec::from_iter(self.refusals.clone()).join("; "));
        Ok(())
    }

    /// The documents with a new text, and those that were found with new readers.
    fn updated(&self) -> BTreeSet<&String> {
        let regranted = self.kept.iter().filter(|source| self.regranted.contains_key(*source));
        self.rewritten.iter().chain(regranted).collect()
    }

    fn unchanged(&self) -> usize {
        self.kept.iter().filter(|source| !self.regranted.contains_key(*source)).count()
    }

    fn changes(&self, change: Change) -> impl Iterator<Item = (&String, &Readers, &Readers)> {
        let all = self.regranted.iter().map(|(source, (from, to))| (source, from, to));
        all.filter(move |(_, from, to)| match change {
            Change::Closed => !from.is_within(to),
            Change::Opened => !to.is_within(from),
        })
    }

    pub fn to_json(&self, error: Option<&anyhow::Error>) -> Value {
        let Self { missing, held, rejected, passed_over, .. } = self;
        let change = |(source, from, to)| json!({"source": source, "from": from, "to": to});
        let added = |(source, readers)| json!({"source": source, "readers": readers});
        let hold = |(source, (reason, readers)): (_, &(Reason, _))| json!({"source": source, "readers": readers, "reason": reason, "message": reason.message()});
        let rejection = |(source, Rejection { cause, is_known, keeps_earlier, .. }): (_, &_)| json!({"source": source, "cause": cause, "known": is_known, "earlier_version_stays": keeps_earlier});
        let warning = |(source, message): &(_, _)| json!({"source": source, "message": message});
        let passed_over = passed_over.iter().flat_map(|(reason, sources)| {
            sources.iter().map(move |source| json!({"source": source, "reason": reason}))
        });
        json!({
            "version": 1,
            "dry_run": self.is_dry_run,
            "error": error.map(|error| format!("{error:#}")),
            "added": Value::from_iter(self.added.iter().map(added)),
            "updated": self.updated(),
            "unchanged": self.unchanged(),
            "removed": self.removed,
            "gone": missing,
            "closed": Value::from_iter(self.changes(Change::Closed).map(change)),
            "opened": Value::from_iter(self.changes(Change::Opened).map(change)),
            "collection_readers": self.collection.as_ref().map(|(from, to)| json!({"from": from, "to": to})),
            "held": Value::from_iter(held.iter().map(hold)),
            "rejected": Value::from_iter(rejected.iter().map(rejection)),
            "warnings": Value::from_iter(self.warnings.iter().map(warning)),
            "passed_over": Value::from_iter(passed_over),
            "chunks": self.chunks,
            "embedded": self.embedded,
        })
    }

    /// Sources under their headings.
    fn groups(&self) -> BTreeMap<String, Vec<&String>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        let mut add = |heading, source| groups.entry(heading).or_default().push(source);
        if self.is_dry_run {
            for (source, readers) in &self.added {
                add(format!("added for {readers}"), source);
            }
            self.rewritten.iter().for_each(|source| add("updated".to_owned(), source));
        }
        self.removed.iter().for_each(|source| add("removed".to_owned(), source));
        for (verb, change) in [("closed", Change::Closed), ("opened", Change::Opened)] {
            for (source, from, to) in self.changes(change) {
                add(format!("{verb} from {from} to {to}"), source);
            }
        }
        for (source, (reason, readers)) in &self.held {
            let reason = reason.message();
            let but =
                if *readers == Readers::NONE { String::new() } else { format!(" but {readers}") };
            add(format!("warning: closed to all{but}, since {reason}"), source);
        }
        groups
    }
}

impl Reason {
    fn message(&self) -> String {
        match self {
            Self::SidecarLost => "a sidecar is lost".into(),
            Self::SidecarUnreadable => "a sidecar could not be read".into(),
            Self::RestrictedElsewhere => "it was restricted under another name".into(),
            Self::NotWidened(path) => format!(r#"a sidecar lacks "widen": {}"#, json!(path)),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { missing, held, rejected, passed_over, .. } = self;
        for (reason, sources) in passed_over {
            let sources = list(&Vec::from_iter(sources), EXAMPLES);
            writeln!(f, "passed over, since {reason}: {sources}")?;
        }
        for (source, warning) in &self.warnings {
            writeln!(f, "warning: {source}: {warning}")?;
        }
        let most = if self.is_dry_run { usize::MAX } else { EXAMPLES };
        for (heading, sources) in self.groups() {
            writeln!(f, "{heading}: {}", list(&sources, most))?;
        }
        if !held.is_empty() {
            let how = "write a sidecar, or ingest that very path with --readers";
            writeln!(f, "note: to set other readers, {how}")?;
        }
        if let Some((from, to)) = &self.collection {
            writeln!(f, "the collection's readers go from {from} to {to}")?;
        }
        for (source, Rejection { cause, keeps_earlier, .. }) in rejected {
            let kept = if *keeps_earlier { "; its earlier version stays" } else { "" };
            writeln!(f, "rejected: {source}: {cause}{kept}")?;
        }
        if !missing.is_empty() {
            let gone = format!("the files of {} documents are gone or excluded", missing.len());
            writeln!(f, "note: {gone}, so those are closed; --prune removes them")?;
        }
        write!(f, "{} added, {} updated, ", self.added.len(), self.updated().len())?;
        write!(f, "{} unchanged, {} removed, ", self.unchanged(), self.removed.len())?;
        write!(f, "{} rejected; ", rejected.len())?;
        if self.is_dry_run {
            f.write_str("this was a dry run, which wrote nothing")
        } else {
            write!(f, "{} chunks written, {} embedded", self.chunks, self.embedded)
        }
    }
}

fn list(sources: &[&String], most: usize) -> String {
    let shown: Vec<_> = sources.iter().take(most).map(|source| source.as_str()).collect();
    match sources.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
