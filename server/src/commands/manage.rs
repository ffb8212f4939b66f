//! `list`, `delete` and `reindex`.

use anyhow::{Result, bail};

use super::{Location, Named, existing};
use crate::terminal;
use crate::tools::one_line;

#[derive(clap::Args)]
pub struct ListArguments {
    #[command(flatten)]
    location: Location,
    /// List this collection's documents with their readers
    #[arg(long, value_name = "NAME")]
    collection: Option<String>,
}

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

pub fn list(arguments: &ListArguments) -> Result<()> {
    let store = arguments.location.open()?;
    if let Some(name) = &arguments.collection {
        for entry in store.entries(&existing(&*store, name)?.name)? {
            terminal::print(&format!(
                "{}\treaders: {}",
                one_line(&entry.source),
                entry.grant.readers
            ))?;
        }
        return Ok(());
    }
    for collection in store.collections()? {
        let model =
            collection.model.map_or("keyword search only".to_owned(), |model| model.to_string());
        let documents = store.entries(&collection.name)?.len();
        terminal::print(&format!(
            "{}\t{documents} documents\t{model}\treaders: {}",
            collection.name, collection.readers
        ))?;
    }
    Ok(())
}

pub fn delete(DeleteArguments { target, sources, all }: &DeleteArguments) -> Result<()> {
    let store = target.location.open()?;
    let mut writer = store.writer()?;
    let entries = store.entries(&existing(&*store, &target.collection)?.name)?;
    if let Some(unknown) =
        sources.iter().find(|source| entries.iter().all(|entry| entry.source != **source))
    {
        bail!("there is no document {unknown:?}; nothing was deleted");
    }
    if *all {
        writer.delete_collection(&target.collection)
    } else {
        writer.commit(&target.collection, &[], sources)
    }?;
    writer.finish()?;
    Ok(terminal::print(&format!(
        "{} documents deleted",
        if *all { entries.len() } else { sources.len() }
    ))?)
}

pub fn reindex(target: &Named) -> Result<()> {
    let store = target.location.open()?;
    let mut writer = store.writer()?;
    writer.reindex(&existing(&*store, &target.collection)?.name)?;
    writer.finish()
}
