//! `check`: reads a store, and names what is wrong with it and the repair. It writes nothing.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::location::{Location, named_or_all};
use crate::embedding::Embedders;
use crate::terminal;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    location: Location,
    /// The collection [default: all]
    #[arg(long, value_name = "NAME")]
    collection: Option<String>,
    /// Where the local embedding model lies, if not where it did at ingest
    #[arg(long, value_name = "DIR")]
    model_dir: Option<PathBuf>,
}

pub fn run(Arguments { location, collection, model_dir }: Arguments) -> Result<ExitCode> {
    let store = location.open()?;
    let embedders = Embedders::new(model_dir);
    let mut has_faults = false;
    for collection in named_or_all(&*store, collection.as_deref())? {
        let mut faults = store.check(&collection.name)?;
        if let Some(Err(cause)) = collection.model.as_ref().map(|model| embedders.probe(model)) {
            faults.push(format!("only keyword search works until its model answers: {cause:#}"));
        }
        has_faults |= !faults.is_empty();
        if faults.is_empty() {
            faults.push("ok".to_owned());
        }
        for fault in faults {
            terminal::print(&format!("{}: {fault}", collection.name))?;
        }
    }
    Ok(u8::from(has_faults).into())
}
