//! `copy`: a collection from one store into another, with its vectors and readers.

use std::path::PathBuf;

use anyhow::Result;

use super::location::Named;
use crate::stores::Address;
use crate::sync::copy;
use crate::terminal;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Named,
    /// The store to copy into: a folder, or a postgres:// URL
    #[arg(long, value_name = "STORE")]
    to: PathBuf,
    /// Remove documents that only the copy has, instead of closing them
    #[arg(long)]
    prune: bool,
}

pub fn run(Arguments { source, to, prune }: Arguments) -> Result<()> {
    let (from, collection) = source.open()?;
    let summary = copy(&*from, &*Address::new(to).create()?, &collection, prune)?;
    Ok(terminal::print(&summary)?)
}
