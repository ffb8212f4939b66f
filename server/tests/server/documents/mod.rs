//! Documents come back as a person sees them, or the report says what was lost.

pub mod build;
mod converters;
mod files;
pub mod names;
mod pdf;
mod random_tables;
mod sheets;
mod text;
mod totals;
mod unseen;
mod unseen_cells;

use serde_json::json;

use crate::harness::{Outcome, Server, Site, repository};

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(repository("server/tests/data/office").join(name)).unwrap()
}

/// Ingests the files, and serves them.
fn served(files: &[(&str, Vec<u8>)], options: &[&str]) -> (Outcome, Server, Site) {
    let site = Site::new();
    files.iter().for_each(|(name, bytes)| site.write(&format!("docs/{name}"), bytes));
    (site.ingest(options), site.serve(&[]), site)
}

fn text(server: &Server, source: &str) -> String {
    server.call("find_content_by_source", json!({"source": source})).has(0, "").text
}

#[track_caller]
fn shows(server: &Server, source: &str, parts: &[&str], unseen: &[&str]) {
    let text = text(server, source);
    for part in parts {
        assert!(text.contains(part), "{source} lacks {part:?}:\n{text}");
    }
    for part in unseen {
        assert!(!text.contains(part), "{source} shows {part:?}:\n{text}");
    }
}

/// The names and the rows, with a space between them.
pub fn rows(server: &Server, sql: &str) -> String {
    let answer = server.call("execute_sql", json!({"sql": sql})).has(0, "").text;
    answer.lines().take_while(|line| line.starts_with('[')).collect::<Vec<_>>().join(" ")
}
