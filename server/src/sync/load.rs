//! Carries out the tasks. That may take hours, so the store is held only for each commit.

use std::collections::HashMap;
use std::thread::Scope;

use anyhow::Result;

use super::Report;
use super::batch::{Batch, Embedding, MAX_ENTRIES};
use super::content::{self, Read, Reading};
use super::saved::{Origin, REVISION, SavedState};
use super::share::{Unread, is_gone};
use super::task::{Task, Withdrawal};
use crate::model::Document;
use crate::stores::{Commit, Store};
use crate::terminal;

/// Where documents go. A dry run has none.
pub struct Loader<'a> {
    store: &'a dyn Store,
    collection: &'a str,
    batch: Batch<'a>,
    /// For the documents in the batch, and for those that keep their content.
    waiting: Vec<&'a Task<'a>>,
    /// That of the saved state which the tasks were planned on.
    revision: Option<String>,
    /// The saved state as another run has left it since.
    newer: Option<SavedState>,
    /// For the documents that the model has refused.
    withdrawals: Vec<Withdrawal>,
}

/// Adds the documents whose stored text is no longer their file's to `withdrawals`. After an error,
/// the changed files are still read, so that an emptied one is found.
pub fn load<'a>(
    tasks: &'a [Task<'a>],
    loader: Option<Result<Loader<'a>>>,
    withdrawals: &mut Vec<Withdrawal>,
    report: &mut Report,
) -> Result<()> {
    std::thread::scope(|threads| load_with(threads, tasks, loader, withdrawals, report))
}

/// The next file is read while the last is split and stored.
fn load_with<'scope, 'a: 'scope>(
    threads: &'scope Scope<'scope, '_>,
    tasks: &'a [Task<'a>],
    loader: Option<Result<Loader<'a>>>,
    withdrawals: &mut Vec<Withdrawal>,
    report: &mut Report,
) -> Result<()> {
    let (mut loader, mut outcome) = match loader.transpose() {
        Ok(loader) => (loader, Ok(())),
        Err(error) => (None, Err(error)),
    };
    let dimensions = loader.as_ref().and_then(|loader| loader.batch.dimensions());
    let progress = terminal::progress(tasks.len() as u64, terminal::DOCUMENTS_DONE);
    // Documents that only open come last.
    let (changed, opening): (Vec<_>, Vec<_>) = tasks.iter().partition(|task| task.has_new_content);
    let begin = |task: &'a Task<'a>| Reading::begin(threads, task);
    let mut ahead = None;
    for (nth, task) in progress.wrap_iter(changed.iter().chain(&opening).enumerate()) {
        let source = &task.entry.source;
        let begun = ahead.take();
        if outcome.is_err() && !(task.earlier.is_ours && task.has_new_content) {
            continue;
        }
        let reading = task.has_new_content.then(|| begun.unwrap_or_else(|| begin(task)));
        ahead = changed.get(nth + 1).filter(|_| outcome.is_ok()).map(|next| begin(next));
        let read = reading.map(|reading| reading.finish(dimensions));
        let parts = match read.transpose() {
            Ok(None) => None,
            Ok(Some(Read::Parts(parts))) => Some(parts),
            Ok(Some(Read::ChangedMeanwhile)) => {
                report.warn(source, "it changed during this run, and is left for the next".into());
                continue;
            }
            Ok(Some(Read::Rejected(unread))) => {
                let fingerprint = Some(&*task.entry.fingerprint);
                withdrawals.extend(task.earlier.reject(task.input, unread, fingerprint, report));
                continue;
            }
            Err(error) => {
                outcome = outcome.and(Err(error));
                continue;
            }
        };
        if outcome.is_ok() {
            for warning in parts.iter().flat_map(|parts| parts.warnings()) {
                report.warn(source, warning.clone());
            }
            match &mut loader {
                Some(loader) => outcome = loader.add(task, parts, report),
                None => task.report_written(&task.entry.grant.readers, report),
            }
        }
    }
    if let (Some(loader), Ok(())) = (&mut loader, &outcome) {
        outcome = loader.commit(report);
    }
    withdrawals.extend(loader.into_iter().flat_map(|loader| loader.withdrawals));
    outcome
}

impl<'a> Loader<'a> {
    pub fn new(
        store: &'a dyn Store,
        collection: &'a str,
        embedding: Embedding,
        revision: Option<String>,
    ) -> Self {
        let batch = Batch::new(store, collection, embedding);
        Self {
            store,
            collection,
            batch,
            waiting: Vec::new(),
            revision,
            newer: None,
            withdrawals: Vec::new(),
        }
    }

    fn add(
        &mut self,
        task: &'a Task<'a>,
        parts: Option<content::Parts>,
        report: &mut Report,
    ) -> Result<()> {
        let keeps_content = parts.is_none();
        if let Some(parts) = parts {
            let content = parts.split(&mut self.batch)?;
            self.batch
                .add(Document { entry: task.entry.clone(), content }, task.twin.as_deref())?;
        }
        self.waiting.push(task);
        let is_full = self.batch.is_full() || keeps_content && self.waiting.len() >= MAX_ENTRIES;
        if is_full { self.commit(report) } else { Ok(()) }
    }

    fn commit(&mut self, report: &mut Report) -> Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let (documents, mut refused) = self.batch.take()?;
        let mut contents: HashMap<_, _> =
            documents.into_iter().map(|own| (own.entry.source, own.content)).collect();
        let mut writer = self.store.writer()?;
        self.catch_up()?;
        let is_excluded = self.newer.as_ref().map(|newer| newer.rules.exclusions()).transpose()?;
        let mut commit = Commit::default();
        let mut written = Vec::new();
        for task in self.waiting.drain(..) {
            let mut entry = task.entry.clone();
            if let Some(cause) = refused.remove(&entry.source) {
                let unread = Unread { cause, may_pass: true };
                self.withdrawals.extend(task.earlier.reject(task.input, unread, None, report));
                continue;
            }
            // A later run may close what this one writes, but not open it: it saw other bytes.
            if let Some((newer, is_excluded)) = self.newer.as_ref().zip(is_excluded.as_ref()) {
                let is_removed =
                    task.earlier.readers.is_some() && !newer.origins.contains_key(&entry.source);
                if is_removed || is_excluded(&task.origin.place) || is_gone(task.origin.file()) {
                    continue;
                }
                entry.grant.readers = entry.grant.readers.and(&newer.verdict(&task.origin).readers);
            }
            let origin = serde_json::to_string(&task.origin)?;
            commit.notes.insert(Origin::note_key(&entry.source), Some(origin));
            written.push((task, entry.grant.readers.clone()));
            match contents.remove(&entry.source) {
                Some(content) => commit.documents.push(Document { entry, content }),
                None => commit.entries.push(entry),
            }
        }
        writer.commit(self.collection, &commit)?;
        for (task, readers) in written {
            task.report_written(&readers, report);
        }
        report.chunks +=
            commit.documents.iter().map(|document| document.content.chunks.len()).sum::<usize>();
        report.embedded = self.batch.embedded;
        Ok(())
    }

    fn catch_up(&mut self) -> Result<()> {
        let revision = self.store.note(self.collection, REVISION)?;
        if revision != self.revision {
            self.newer = Some(SavedState::from_notes(&self.store.notes(self.collection)?)?);
            self.revision = revision;
        }
        Ok(())
    }
}
