//! The command line.

mod check;
mod copy;
mod ingest;
mod key;
mod list;
mod location;
mod manage;
mod search;
mod serve;
mod skill;
mod tool;

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{Parser, Subcommand};

use crate::sandbox::{self, Job};
use crate::tables::query::Query;
use filterc_documents::Reader;
use location::Named;

const EXAMPLES: &str = "Examples:
  filterc-server start examples/handbuch
  filterc-server ingest --data data --collection handbuch --prune /mnt/share/handbuch
  filterc-server search --data data --mode hybrid 'Wie beantrage ich Urlaub?'
  filterc-server serve --data data --listen 127.0.0.1:8765
  filterc-server copy --data data --collection handbuch --to postgres://filterc@db/search

Exit status: 0 success, also with warnings; 1 a document was newly rejected or is in quarantine, a
search was refused or a fault found; 2 any other error.";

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
    /// Delete documents until their files change, or a whole collection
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
    /// Make, list or revoke API keys; only their hashes are stored
    Key(key::Arguments),
    #[command(name = sandbox::COMMAND, hide = true)]
    Sandbox { name: String },
}

pub fn run() -> Result<ExitCode> {
    match Arguments::parse().command {
        Command::Ingest(arguments) => return ingest::run(arguments),
        Command::Search(arguments) => return search::run(arguments),
        Command::Check(arguments) => return check::run(arguments),
        Command::Key(arguments) => return key::run(arguments),
        Command::Start(arguments) => serve::start(arguments),
        Command::Serve(arguments) => serve::run(*arguments),
        Command::List(arguments) => list::run(&arguments),
        Command::Delete(arguments) => manage::delete(&arguments),
        Command::Forget(arguments) => manage::forget(&arguments),
        Command::Copy(arguments) => copy::run(arguments),
        Command::Reindex(named) => manage::reindex(&named),
        Command::Skill(arguments) => skill::run(&arguments),
        Command::Tool(arguments) => tool::run(&arguments),
        Command::Sandbox { name } => match name.as_str() {
            Reader::NAME => sandbox::serve::<Reader>(),
            Query::NAME => sandbox::serve::<Query>(),
            _ => bail!("there is no job {name:?}"),
        },
    }?;
    Ok(ExitCode::SUCCESS)
}
