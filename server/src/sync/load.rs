//! Carries out the tasks. That may take hours, so the store is held only for each commit.

use std::collections::HashMap;
use std::slice::Iter;

use anyhow::{Context, Result};

use super::Report;
use super::batch::{Batch, MAX_ENTRIES};
use super::content::{Parts, Read, read};
use super::saved::{Origin, REVISION, SavedState};
use super::share::{CHANGED_MEANWHILE, Unread, is_gone};
use super::task::{Task, Withdrawal};
use super::vectors::{self, Embedding};
use crate::model::Document;
use crate::stores::{Commit, Store};
use crate::terminal;

const SMALL_BYTES: u64 = 4 << 20;

/// Where documents go. A dry run has none.
pub struct Loader<'a> {
    store: &'a dyn Store,
    collection: &'a str,
    embedding: Embedding,
    batch: Batch,
    /// For the documents in the batch, and for those that keep their content.
    waiting: Vec<&'a Task<'a>>,
    /// That of the saved state which the tasks were planned on.
    revision: Option<String>,
    /// The saved state as another run has left it since.
    newer: Option<SavedState>,
}

/// Adds the documents whose stored text is no longer their file's to `withdrawals`.
pub fn load<'a>(
    tasks: &'a [Task<'a>],
    loader: Result<Option<Loader<'a>>>,
    withdrawals: &mut Vec<Withdrawal>,
    report: &mut Report,
) -> Result<()> {
    let mut rest = tasks.iter();
    let outcome = loader.and_then(|loader| write_all(&mut rest, loader, withdrawals, report));
    // After an error, the changed files are still read, so that an emptied one is found.
    for task in rest.filter(|task| task.earlier.is_ours && task.has_new_content) {
        if let Ok(Read::Rejected(unread)) = read(task, None) {
            withdrawals.extend(task.reject(unread, report));
        }
    }
    outcome
}

fn write_all<'a>(
    tasks: &mut Iter<'a, Task<'a>>,
    mut loader: Option<Loader<'a>>,
    withdrawals: &mut Vec<Withdrawal>,
    report: &mut Report,
) -> Result<()> {
    let dimensions = loader.as_ref().and_then(|loader| loader.embedding.dimensions());
    let progress = terminal::progress(tasks.len() as u64, terminal::DOCUMENTS_DONE);
    std::thread::scope(|threads| {
        let mut ahead = None;
        while let Some(task) = tasks.next() {
            progress.inc(1);
            // The next file is read meanwhile, unless two large ones might then be in memory.
            let next = tasks.as_slice().first().filter(|next| is_small_new_file(next));
            let thread = next.map(|next| threads.spawn(move || read(next, dimensions)));
            let outcome = match std::mem::replace(&mut ahead, thread) {
                Some(thread) => Some(thread.join().ok().context("a reader has crashed")?),
                None => task.has_new_content.then(|| read(task, dimensions)),
            };
            let parts = match outcome.transpose()? {
                None => None,
                Some(Read::Parts(parts)) => Some(parts),
                Some(Read::ChangedMeanwhile) => {
                    report.warn(&task.input.source, CHANGED_MEANWHILE.into());
                    continue;
                }
                Some(Read::Rejected(unread)) => {
                    withdrawals.extend(task.reject(unread, report));
                    continue;
                }
            };
            for warning in parts.iter().flat_map(|parts| &parts.warnings) {
                report.warn(&task.input.source, warning.clone());
            }
            match &mut loader {
                Some(loader) => loader.add(task, parts, withdrawals, report)?,
                None => task.report_written(&task.entry.grant.readers, report),
            }
        }
        loader.map_or(Ok(()), |mut loader| loader.commit(withdrawals, report))
    })
}

fn is_small_new_file(Task { input, has_new_content, .. }: &Task<'_>) -> bool {
    let is_small = || input.place.metadata().is_ok_and(|facts| facts.len() < SMALL_BYTES);
    *has_new_content && !input.is_lines() && is_small()
}

impl<'a> Loader<'a> {
    pub fn new(
        store: &'a dyn Store,
        collection: &'a str,
        embedding: Embedding,
        revision: Option<String>,
    ) -> Self {
        let batch = Batch::default();
        Self { store, collection, embedding, batch, waiting: Vec::new(), revision, newer: None }
    }

    fn add(
        &mut self,
        task: &'a Task<'a>,
        parts: Option<Parts>,
        withdrawals: &mut Vec<Withdrawal>,
        report: &mut Report,
    ) -> Result<()> {
        if let Some(parts) = parts {
            let mut content = parts.split(&mut self.embedding)?;
            let lacks_vectors = content.chunks.iter().any(|chunk| chunk.vector.is_none());
            if lacks_vectors && self.embedding.model.is_some() {
                let donor = task.twin.as_ref().unwrap_or(&task.input.source);
                let stored = self.store.document(self.collection, donor)?;
                self.batch.to_embed += vectors::reuse(stored, &mut content.chunks);
            }
            self.batch.add(Document { entry: task.entry.clone(), content });
        }
        self.waiting.push(task);
        if self.batch.is_full() || !task.has_new_content && self.waiting.len() >= MAX_ENTRIES {
            self.commit(withdrawals, report)?;
        }
        Ok(())
    }

    fn commit(&mut self, withdrawals: &mut Vec<Withdrawal>, report: &mut Report) -> Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let mut documents = std::mem::take(&mut self.batch).documents;
        let mut refused = self.embedding.embed(&mut documents, &mut report.embedded)?;
        documents.retain(|document| !refused.contains_key(&document.entry.source));
        self.store.make_way(self.collection, &documents)?;
        let mut contents: HashMap<_, _> =
            documents.into_iter().map(|own| (own.entry.source, own.content)).collect();

        let mut writer = self.store.writer()?;
        let revision = self.store.note(self.collection, REVISION)?;
        if revision != self.revision {
            self.newer = Some(SavedState::from_notes(&self.store.notes(self.collection)?)?);
            self.revision = revision;
        }
        let exclusions = self.newer.as_ref().map(|newer| newer.rules.exclusions()).transpose()?;
        let mut commit = Commit::default();
        let mut written = Vec::new();
        for task in self.waiting.drain(..) {
            let mut entry = task.entry.clone();
            let origin = Origin::of(task.input);
            if let Some(cause) = refused.remove(&entry.source) {
                withdrawals.extend(task.reject(Unread { cause, may_pass: true }, report));
                continue;
            }
            // A later run may close what this one writes, but not open it: it saw other bytes.
            if let Some((newer, exclusions)) = self.newer.as_ref().zip(exclusions.as_ref()) {
                let is_removed =
                    task.earlier.readers.is_some() && !newer.origins.contains_key(&entry.source);
                if is_removed || exclusions.cover(&origin.place) || is_gone(origin.file()) {
                    continue;
                }
                entry.grant.readers = entry.grant.readers.and(&newer.verdict(&origin).readers);
            }
            let origin = serde_json::to_string(&origin)?;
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
        report.chunks += commit.documents.iter().map(|own| own.content.chunks.len()).sum::<usize>();
        Ok(())
    }
}
