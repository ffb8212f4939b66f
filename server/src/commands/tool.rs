//! The JSON Schema of a filter on one collection.

use anyhow::Result;
use filterc::tool::{Flavor, Tool};

use super::location::Named;
use crate::access::Identity;
use crate::{terminal, tools};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Named,
    /// Whose rules the JSON Schema keeps [default: none, print the schema file for `filterc tool`]
    #[arg(long, value_parser = Flavor::NAMES)]
    flavor: Option<String>,
    // Fields and values are taken only from what this user may read.
    #[command(flatten)]
    who: Identity,
}

pub fn run(Arguments { target, flavor, who }: &Arguments) -> Result<()> {
    let (store, collection) = target.open_for(who)?;
    let schema = tools::schema_of(&*store.view(&collection.name, who)?)?;
    Ok(terminal::print_json(&match flavor.as_deref().and_then(Flavor::from_name) {
        Some(flavor) => Tool::new(schema).json_schema(flavor),
        None => serde_json::to_value(schema)?,
    })?)
}
