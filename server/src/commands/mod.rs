//! The command line.

mod ingest;
mod manage;
mod search;
mod serve;
mod skill;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, Parser, Subcommand};

use crate::access::Identity;
use crate::model::Collection;
use crate::store::{Embedded, Store};
use crate::transport::auth::api_keys;
use crate::{sandbox, terminal};

const EXAMPLES: &str = "Examples:
  filterc-server start examples/handbuch
  filterc-server ingest --data data --collection handbuch --prune /mnt/share/handbuch
  filterc-server search --data data --mode hybrid 'Wie beantrage ich Urlaub?'
  filterc-server serve --data data --listen 127.0.0.1:8765

Exit status: 0 success, also with warnings; 1 a document was rejected or a search refused;
2 any other error.";

/// An MCP search server for German and English documents, with exact metadata filters
#[derive(Parser)]
#[command(name = "filterc-server", version, after_help = EXAMPLES, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Ingest one folder and serve it on this machine
    Start(serve::StartArguments),
    /// Add files, folders, OKF bundles or JSON Lines of chunks to a collection
    Ingest(ingest::Arguments),
    /// Serve the tools on standard input and output, or over HTTP
    Serve(Box<serve::Arguments>),
    /// Try a query, or a filter alone, and see what an agent would
    Search(search::Arguments),
    /// List the collections, or the documents of one
    List(manage::ListArguments),
    /// Delete documents, or a whole collection
    Delete(manage::DeleteArguments),
    /// Rebuild a collection's search index from its stored documents
    Reindex(Named),
    /// Print an agent skill for a collection
    Skill(skill::Arguments),
    /// Make an API key for a user; only its hash is stored
    #[command(mut_arg("user", |user| user.required(true)))]
    Key {
        /// The file to add it to
        #[arg(long, value_name = "FILE")]
        api_keys: PathBuf,
        #[command(flatten)]
        who: Identity,
    },
    #[command(name = sandbox::COMMAND, hide = true)]
    Sandbox { job: String },
}

#[derive(Args, Clone)]
struct Location {
    /// The folder of the store
    #[arg(long, value_name = "DIR", env = "FILTERC_DATA")]
    data: PathBuf,
}

#[derive(Args)]
struct Named {
    #[command(flatten)]
    location: Location,
    /// The name of the collection
    #[arg(long, value_name = "NAME")]
    collection: String,
}

impl Location {
    fn open(&self) -> Result<Box<dyn Store>> {
        Ok(Box::new(Embedded::open(&self.data)?))
    }

    fn create(&self) -> Result<Box<dyn Store>> {
        Ok(Box::new(Embedded::create(&self.data)?))
    }
}

/// For an admin, who may know of every collection.
fn existing(store: &dyn Store, name: &str) -> Result<Collection> {
    let all = store.collections()?;
    let names: Vec<_> = all.iter().map(|collection| collection.name.as_str()).collect();
    let found = all.iter().find(|collection| collection.name == name).cloned();
    found.with_context(|| {
        format!("there is no collection {name:?}; there are: {}", names.join(", "))
    })
}

pub fn run() -> Result<ExitCode> {
    match Arguments::parse().command {
        Command::Ingest(arguments) => return ingest::run(arguments),
        Command::Search(arguments) => return search::run(arguments),
        Command::Start(arguments) => serve::start(arguments),
        Command::Serve(arguments) => serve::run(*arguments),
        Command::List(arguments) => manage::list(&arguments),
        Command::Delete(arguments) => manage::delete(&arguments),
        Command::Reindex(named) => manage::reindex(&named),
        Command::Skill(arguments) => skill::run(&arguments),
        Command::Key { api_keys, who } => Ok(terminal::print(&api_keys::issue(&api_keys, who)?)?),
        Command::Sandbox { job } => sandbox::serve(&job),
    }?;
    Ok(ExitCode::SUCCESS)
}
