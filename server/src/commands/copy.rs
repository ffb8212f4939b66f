//! `copy`: a collection from one store into another, with its vectors and readers.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::{Named, existing};
use crate::embedding::Model;
use crate::ingest::{Batch, Embedding};
use crate::model::{Collection, Entry};
use crate::store::{Address, Store};
use crate::terminal;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Named,
    /// The store to copy into: a folder, or a postgres:// URL
    #[arg(long, value_name = "STORE")]
    to: PathBuf,
    /// Remove documents that only the copy has
    #[arg(long)]
    prune: bool,
}

pub fn run(Arguments { source, to, prune }: Arguments) -> Result<()> {
    let from = source.location.open()?;
    let collection = existing(&*from, &source.collection)?;
    let summary = copy(&*from, &*Address::new(to).create()?, &collection, prune)?;
    Ok(terminal::print(&summary)?)
}

fn copy(from: &dyn Store, to: &dyn Store, collection: &Collection, prune: bool) -> Result<String> {
    let (name, mut writer) = (&collection.name, to.writer()?);
    let wanted = from.entries(name)?;
    let mut known = earlier_copy(to, collection)?;
    let changed: Vec<_> =
        wanted.iter().filter(|entry| known.remove(&entry.source).as_ref() != Some(entry)).collect();
    let extra: Vec<_> = known.into_keys().collect();
    // They would come under the readers of another collection.
    ensure!(
        prune || extra.is_empty(),
        "the other store's {name:?} holds {} documents that this one lacks; --prune removes them",
        extra.len()
    );

    let transfer = || {
        if !extra.is_empty() {
            writer.commit(name, &[], &extra)?;
        }
        writer.save_collection(collection)?;
        writer.save_former_grants(name, &from.former_grants(name)?)?;
        let embedding = Embedding { model: collection.model.clone(), loaded: None };
        let mut batch = Batch::new(to, &mut *writer, name, embedding);
        let progress = terminal::progress(changed.len() as u64, terminal::DOCUMENTS_DONE);
        for entry in progress.wrap_iter(changed.iter()) {
            // An ingest may have removed it meanwhile.
            if let Some(document) = from.document(name, &entry.source)? {
                batch.add(document)?;
            }
        }
        batch.flush(&[])?;
        let chunks = batch.chunks;
        writer.finish().map(|()| chunks)
    };
    let chunks = transfer()
        .context("the copy stopped; every document is whole, and a rerun goes on from here")?;
    let (copied, removed) = (changed.len(), extra.len());
    let unchanged = wanted.len() - copied;
    Ok(format!(
        "{copied} copied, {unchanged} unchanged, {removed} removed; {chunks} chunks written"
    ))
}

/// What the store holds under the collection's name, by source.
fn earlier_copy(store: &dyn Store, collection: &Collection) -> Result<BTreeMap<String, Entry>> {
    let Collection { name, model, .. } = collection;
    let Some(there) = store.collections()?.into_iter().find(|there| there.name == *name) else {
        return Ok(BTreeMap::new());
    };
    ensure!(
        Model::is_same(there.model.as_ref(), model.as_ref()),
        "the other store's {name:?} was made with another model; delete it there first"
    );
    Ok(store.entries(name)?.into_iter().map(|entry| (entry.source.clone(), entry)).collect())
}
