//! `filterc-server`: companyRAG's search tools over MCP, on real search and exact filters.
//!
//! `sync` brings files into one of the `stores`, and has `filterc_documents` read them. Requests come
//! in through a `transport`, which establishes who is asking, and the `tools` answer them from that
//! person's view of the store.

mod access;
mod commands;
mod crypto;
mod embedding;
mod fields;
mod http_client;
mod keywords;
mod log;
mod model;
mod names;
mod sandbox;
mod stores;
mod sync;
mod tables;
mod terminal;
mod tools;
mod transport;

use std::process::ExitCode;

fn main() -> ExitCode {
    commands::run().unwrap_or_else(|error| {
        if sandbox::is_broken_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        terminal::note(&format!("error: {error:#}"));
        ExitCode::from(2)
    })
}
