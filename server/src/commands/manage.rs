//! `delete`, `forget` and `reindex`. They do not wait for a running ingest.

use anyhow::{Context, Result};

use super::location::Named;
use crate::model::Collection;
use crate::sync::State;
use crate::{names, terminal};

#[derive(clap::Args)]
pub struct DeleteArguments {
    #[command(flatten)]
    target: Named,
    /// The documents to delete
    #[arg(value_name = "SOURCE", required_unless_present = "all")]
    sources: Vec<String>,
    /// Delete the collection itself, with everything in it
    #[arg(long, conflicts_with = "sources")]
    all: bool,
}

#[derive(clap::Args)]
pub struct ForgetArguments {
    #[command(flatten)]
    target: Named,
    /// The documents to forget; one that is still there is deleted first
    #[arg(value_name = "SOURCE", required_unless_present = "removed")]
    sources: Vec<String>,
    /// Forget all documents that were deleted or pruned
    #[arg(long, conflicts_with = "sources")]
    removed: bool,
}

pub fn delete(DeleteArguments { target, sources, all }: &DeleteArguments) -> Result<()> {
    let (store, Collection { name, .. }) = target.open()?;
    let deleted = if *all {
        let documents = store.entries(&name)?.len();
        store.writer()?.delete_collection(&name)?;
        documents
    } else {
        let remove = |state: &mut State| {
            let stored = |source: &String| {
                let mut spellings = names::spellings(source).into_iter();
                let found = spellings.find(|own| state.entries.contains_key(own));
                found.with_context(|| {
                    format!("there is no document {source:?}; nothing was deleted")
                })
            };
            let sources = sources.iter().map(stored).collect::<Result<Vec<_>>>()?;
            Ok(sources.iter().filter(|source| state.delete(source)).count())
        };
        State::update(&*store, &name, remove)?.0
    };
    store.tidy(&name)?;
    Ok(terminal::print(&format!("{deleted} documents deleted"))?)
}

pub fn forget(ForgetArguments { target, sources, removed }: &ForgetArguments) -> Result<()> {
    let (store, Collection { name, .. }) = target.open()?;
    let forget = |state: &mut State| {
        let sources = if *removed { state.saved.removed_sources() } else { sources.clone() };
        let is_known =
            |source: &&String| names::spellings(source).iter().any(|own| state.forget(own));
        Ok((sources.iter().filter(is_known).count(), sources.len()))
    };
    let ((known, asked), _) = State::update(&*store, &name, forget)?;
    store.tidy(&name)?;
    Ok(terminal::print(&format!("{known} names forgotten; {} were not known", asked - known))?)
}

pub fn reindex(target: &Named) -> Result<()> {
    let (store, Collection { name, .. }) = target.open()?;
    store.writer()?.reindex(&name)?;
    store.finish_loading(&name)?;
    store.tidy(&name)
}
