//! A collection's documents and saved state, and the changes to them that take something away. Those
//! need no embedding, so they are saved first, and do not wait for a long run.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};

use super::saved::{REVISION, SavedState, VERSION, is_about_readers};
use crate::access::Readers;
use crate::crypto::random_key;
use crate::model::{Collection, Entry};
use crate::stores::{Commit, NoteChanges, Notes, Store, Writer};

#[derive(Default)]
pub struct State {
    pub entries: BTreeMap<String, Entry>,
    pub saved: SavedState,
    notes: Notes,
    narrowed: BTreeSet<String>,
    removed: Vec<String>,
    has_forgotten: bool,
}

impl State {
    pub fn load(store: &dyn Store, collection: &str) -> Result<Self> {
        let notes = store.notes(collection)?;
        let entries = store.entries(collection)?;
        let mut saved = SavedState::from_notes(&notes)?;
        if !notes.contains_key(VERSION) {
            saved.upgrade(store, collection, &entries)?;
        }
        let entries = entries.into_iter().map(|entry| (entry.source.clone(), entry)).collect();
        Ok(Self { entries, saved, notes, ..Self::default() })
    }

    /// Changes the collection while no one else can. Also gives the state that it saved.
    pub fn update<T>(
        store: &dyn Store,
        collection: &str,
        change: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, SavedState)> {
        let mut writer = store.writer()?;
        let mut state = Self::load(store, collection)?;
        let outcome = change(&mut state)?;
        state.save(store, &mut *writer, collection)?;
        Ok((outcome, state.saved))
    }

    pub fn readers(&self, source: &str) -> Option<&Readers> {
        self.entries.get(source).map(|entry| &entry.grant.readers)
    }

    /// Leaves a document only those of its readers who are among these. Gives its readers before
    /// and after, if that is a change.
    pub fn narrow(&mut self, source: &str, to: &Readers) -> Option<(Readers, Readers)> {
        let readers = &mut self.entries.get_mut(source)?.grant.readers;
        let narrower = Some(readers.and(to)).filter(|narrower| narrower != readers)?;
        self.narrowed.insert(source.to_owned());
        Some((std::mem::replace(readers, narrower.clone()), narrower))
    }

    /// Says whether there was such a document.
    pub fn remove(&mut self, source: &str) -> bool {
        let Some(entry) = self.entries.remove(source) else { return false };
        self.saved.note_removal(source);
        self.removed.push(entry.source);
        true
    }

    /// Removes a document, and keeps it away until its file changes.
    pub fn delete(&mut self, source: &str) -> bool {
        self.saved.note_deletion(source);
        self.remove(source)
    }

    /// Removes a document and its name. Says whether either was there.
    pub fn forget(&mut self, source: &str) -> bool {
        self.has_forgotten = true;
        self.delete(source) | self.saved.forget(source)
    }

    /// The saved state goes first: after a kill, the next run narrows what is left.
    fn save(&mut self, store: &dyn Store, writer: &mut dyn Writer, collection: &str) -> Result<()> {
        if let Some(wanted) = &self.saved.collection_readers {
            change_collection(store, writer, collection, |settings| {
                settings.readers = settings.readers.and(wanted)
            })?;
        }
        let mut notes = differences(&self.notes, self.saved.to_notes()?);
        if !self.narrowed.is_empty() || notes.keys().any(|key| is_about_readers(key)) {
            let revision = hex::encode(&random_key()?[..8]);
            notes.insert(REVISION.to_owned(), Some(revision.clone()));
            self.saved.revision = Some(revision);
        }
        let removed = std::mem::take(&mut self.removed);
        if !notes.is_empty() || !removed.is_empty() {
            let erases = self.has_forgotten || !removed.is_empty();
            writer.commit(collection, &Commit { removed, notes, erases, ..Commit::default() })?;
        }
        let narrowed: Vec<_> =
            self.narrowed.iter().filter_map(|source| self.entries.get(source)).cloned().collect();
        for some in narrowed.chunks(super::batch::MAX_ENTRIES) {
            writer.commit(collection, &Commit { entries: some.to_vec(), ..Commit::default() })?;
        }
        Ok(())
    }
}

/// Changes a collection's settings, as they are now that the writer is held.
pub fn change_collection(
    store: &dyn Store,
    writer: &mut dyn Writer,
    name: &str,
    change: impl FnOnce(&mut Collection),
) -> Result<()> {
    let before = store.collection(name)?;
    let before = before.with_context(|| format!("the collection {name:?} was deleted"))?;
    let mut after = before.clone();
    change(&mut after);
    if after == before { Ok(()) } else { writer.save_collection(&after) }
}

fn differences(before: &Notes, after: Notes) -> NoteChanges {
    let dropped = before.keys().filter(|key| !after.contains_key(*key));
    let mut changes: NoteChanges = dropped.map(|key| (key.clone(), None)).collect();
    let changed = after.into_iter().filter(|(key, value)| before.get(key) != Some(value));
    changes.extend(changed.map(|(key, value)| (key, Some(value))));
    changes
}
