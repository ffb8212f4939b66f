//! The command line.

mod check;
mod copy;
mod ingest;
mod list;
mod manage;
mod search;
mod serve;
mod skill;
mod tool;

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, Parser, Subcommand};

use crate::access::Identity;
use crate::model::Collection;
use crate::sandbox::{self, Job};
use crate::store::{Address, Store};
use crate::tables::query::Query;
use crate::terminal;
use crate::transport::auth::api_keys;
use filterc_documents::Reader;

const EXAMPLES: &str = "Examples:
  filterc-server start examples/handbuch
  filterc-server ingest --data data --collection handbuch --prune /mnt/share/handbuch
  filterc-server search --data data --mode hybrid 'Wie beantrage ich Urlaub?'
  filterc-server serve --data data --listen 127.0.0.1:8765
  filterc-server copy --data data --collection handbuch --to postgres://filterc@db/search

Exit status: 0 success, also with warnings; 1 a document was rejected, a search refused or a fault
found; 2 any other error.";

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
    List(list::Arguments),
    /// Delete documents, or a whole collection
    Delete(manage::DeleteArguments),
    /// Drop the name of a deleted document, and with it the readers that it would come back to
    Forget(manage::ForgetArguments),
    /// Copy a collection into another store, without embedding it again
    Copy(copy::Arguments),
    /// Verify a store, and name the repair of what is wrong
    Check(check::Arguments),
    /// Rebuild a collection's search index from its stored documents
    Reindex(Named),
    /// Print an agent skill for a collection
    Skill(skill::Arguments),
    /// Print a collection's fields and values, or the JSON Schema of a filter on it
    Tool(tool::Arguments),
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
    Sandbox { name: String },
}

#[derive(Args, Clone)]
#[group(required = true, multiple = true)]
struct Location {
    /// The folder of the embedded store
    #[arg(long, value_name = "DIR", env = "FILTERC_DATA")]
    data: Option<PathBuf>,
    /// A store in PostgreSQL instead, as postgres://USER:PASSWORD@HOST/DATABASE
    #[arg(long, value_name = "URL", env = "FILTERC_STORE", hide_env_values = true)]
    store: Option<String>,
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
    /// A flag overrides the other's variable. Two of the same rank are an error.
    fn address(&self) -> Result<Address> {
        let is_flag =
            |given: &OsStr, variable| std::env::var_os(variable).is_none_or(|set| set != given);
        match (&self.data, &self.store) {
            (Some(data), None) => Ok(Address::new(data.clone())),
            (None, Some(url)) => Ok(Address::Database(url.clone())),
            (Some(data), Some(url)) => {
                match (
                    is_flag(data.as_ref(), "FILTERC_DATA"),
                    is_flag(url.as_ref(), "FILTERC_STORE"),
                ) {
                    (true, false) => Ok(Address::new(data.clone())),
                    (false, true) => Ok(Address::Database(url.clone())),
                    _ => bail!("give --data (FILTERC_DATA) or --store (FILTERC_STORE), not both"),
                }
            }
            (None, None) => bail!("give --data or --store"),
        }
    }

    fn open(&self) -> Result<Box<dyn Store>> {
        self.address()?.open()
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

/// For what shows a collection's fields and values to its users.
fn readable(store: &dyn Store, name: &str, who: &Identity) -> Result<Collection> {
    let collection = existing(store, name)?;
    ensure!(
        collection.readers.admit(who),
        "this shows what its users may read; name one of {} with --user or --group",
        collection.readers
    );
    Ok(collection)
}

pub fn run() -> Result<ExitCode> {
    match Arguments::parse().command {
        Command::Ingest(arguments) => return ingest::run(arguments),
        Command::Search(arguments) => return search::run(arguments),
        Command::Check(arguments) => return check::run(arguments),
        Command::Start(arguments) => serve::start(arguments),
        Command::Serve(arguments) => serve::run(*arguments),
        Command::List(arguments) => list::run(&arguments),
        Command::Delete(arguments) => manage::delete(&arguments),
        Command::Forget(arguments) => manage::forget(&arguments),
        Command::Copy(arguments) => copy::run(arguments),
        Command::Reindex(named) => manage::reindex(&named),
        Command::Skill(arguments) => skill::run(&arguments),
        Command::Tool(arguments) => tool::run(&arguments),
        Command::Key { api_keys, who } => Ok(terminal::print(&api_keys::issue(&api_keys, who)?)?),
        Command::Sandbox { name } => match name.as_str() {
            Reader::NAME => sandbox::serve::<Reader>(),
            Query::NAME => sandbox::serve::<Query>(),
            _ => bail!("there is no job {name:?}"),
        },
    }?;
    Ok(ExitCode::SUCCESS)
}
