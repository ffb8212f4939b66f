//! `filterc-server`: companyRAG's search tools over MCP, on real search and exact filters.
//!
//! Documents go from `ingest` into a `store`. Requests come in through a `transport`, which
//! establishes who is asking, and are answered by `tools` from that person's view of the store.

mod access;
mod commands;
mod crypto;
mod embedding;
mod http_client;
mod ingest;
mod keywords;
mod locks;
mod log;
mod model;
mod names;
mod sandbox;
mod store;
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
