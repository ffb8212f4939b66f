//! A collection from one store into another, with its vectors, readers and saved state.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};

use super::batch::Batch;
use super::saved::SavedState;
use super::state::{State, change_collection};
use crate::access::Readers;
use crate::crypto::digest;
use crate::embedding::Model;
use crate::model::{Collection, Entry};
use crate::stores::{self, Commit, Store};
use crate::terminal;

/// Like an ingest, it narrows first and widens last. Gives a summary.
pub fn copy(
    from: &dyn Store,
    to: &dyn Store,
    collection: &Collection,
    prune: bool,
) -> Result<String> {
    let Collection { name, readers, model } = collection;
    let _turn = stores::wait_for_turn(to)?;
    match to.collection(name)? {
        None => to.writer()?.save_collection(collection)?,
        Some(there) => ensure!(
            Model::is_same(there.model.as_ref(), model.as_ref()),
            "the other store's {name:?} was made with another model; delete it there first"
        ),
    }
    let source = State::load(from, name)?;
    let wanted = source.entries;
    let mut saved = source.saved;
    saved.collection_readers = Some(readers.clone());
    saved.copy_of = Some(digest(&from.link_key()?));

    let ((changed, extra), _) =
        State::update(to, name, |state| take_away(state, &wanted, saved, prune))?;
    let transfer = || {
        let chunks = transfer(from, to, name, &changed)?;
        change_collection(to, &mut *to.writer()?, name, |there| there.clone_from(collection))?;
        to.finish_loading(name)?;
        anyhow::Ok(chunks)
    };
    let chunks = transfer()
        .and_then(|chunks| to.tidy(name).map(|()| chunks))
        .context("the copy stopped; every document is whole, and a rerun goes on from here")?;
    let fate = if prune || extra == 0 { "removed" } else { "closed" };
    let copied = changed.len();
    let unchanged = wanted.len() - changed.len();
    Ok(format!("{copied} copied, {unchanged} unchanged, {extra} {fate}; {chunks} chunks written"))
}

/// Closes or prunes what only the copy has. Gives the sources that differ, and how many those were.
fn take_away(
    state: &mut State,
    wanted: &BTreeMap<String, Entry>,
    mut saved: SavedState,
    prune: bool,
) -> Result<(BTreeSet<String>, usize)> {
    let extra: Vec<_> =
        state.entries.keys().filter(|source| !wanted.contains_key(*source)).cloned().collect();
    // Only a copy's own documents are ours to close.
    ensure!(
        prune || extra.is_empty() || state.saved.copy_of == saved.copy_of,
        "the other store's collection holds {} documents that this one lacks; --prune removes them",
        extra.len()
    );
    for source in &extra {
        if prune {
            state.remove(source);
        } else {
            state.narrow(source, &Readers::NONE);
            saved.origins.extend(state.saved.origins.remove_entry(source));
        }
    }
    let mut changed = BTreeSet::new();
    for (source, entry) in wanted {
        if state.entries.get(source) != Some(entry) {
            state.narrow(source, &entry.grant.readers);
            changed.insert(source.clone());
        }
    }
    saved.revision = state.saved.revision.take();
    state.saved = saved;
    Ok((changed, extra.len()))
}

/// Gives the number of chunks.
fn transfer(
    from: &dyn Store,
    to: &dyn Store,
    name: &str,
    sources: &BTreeSet<String>,
) -> Result<usize> {
    let mut batch = Batch::default();
    let mut chunks = 0;
    let progress = terminal::progress(sources.len() as u64, terminal::DOCUMENTS_DONE);
    for (done, source) in (1..).zip(progress.wrap_iter(sources.iter())) {
        // An ingest may have removed it meanwhile.
        if let Some(document) = from.document(name, source)? {
            chunks += document.content.chunks.len();
            batch.add(document);
        }
        if batch.is_full() || done == sources.len() {
            let documents = std::mem::take(&mut batch).documents;
            to.make_way(name, &documents)?;
            to.writer()?.commit(name, &Commit { documents, ..Commit::default() })?;
        }
    }
    Ok(chunks)
}
