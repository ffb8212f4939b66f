//! Where collections are kept. Tools and ingest see only these traits.

mod address;
mod embedded;
mod pool;
mod postgres;
mod ranking;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use filterc::Filter;
use serde_json::Value;

use crate::access::Identity;
use crate::model::{ChunkId, Collection, Document, Entry, Grant, Hit};
use crate::tables::{Dataset, Table};
pub use address::Address;

const WAITING: &str = "Waiting for another ingest into this store to finish.";

/// In the chain of an error that may pass by itself, as when the database restarts.
#[derive(Debug)]
pub struct Unavailable;

impl std::fmt::Display for Unavailable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the database is not available")
    }
}

fn random_key() -> Result<[u8; 32]> {
    let mut key = [0; 32];
    getrandom::fill(&mut key).ok().context("the system has no random numbers")?;
    Ok(key)
}

pub trait Store: Send + Sync {
    /// All collections, by name.
    fn collections(&self) -> Result<Vec<Collection>>;

    /// One consistent state of the documents in a collection that `who` may read. Whether they may
    /// read the collection is the caller's to check.
    fn view(&self, collection: &str, who: &Identity) -> Result<Box<dyn View + '_>>;

    /// Every document of a collection by source, whoever may read it.
    fn entries(&self, collection: &str) -> Result<Vec<Entry>>;

    /// One version of a document, whoever may read it.
    fn document(&self, collection: &str, source: &str) -> Result<Option<Document>>;

    /// The readers of documents that were removed, which hold again if one comes back.
    fn former_grants(&self, collection: &str) -> Result<BTreeMap<String, Grant>>;

    /// Waits until no one else writes.
    fn writer(&self) -> Result<Box<dyn Writer + '_>>;

    /// The random key that signs download links.
    fn link_key(&self) -> Result<Vec<u8>>;
}

/// Nothing that a view returns or counts comes from a document that its user may not read. Filters
/// apply before ranking.
pub trait View {
    fn by_keywords(&self, query: &str, filter: &Filter, limit: usize) -> Result<Vec<ChunkId>>;
    fn by_similarity(&self, vector: &[f32], filter: &Filter, limit: usize) -> Result<Vec<ChunkId>>;
    /// In the order of source and position.
    fn by_metadata(&self, filter: &Filter, offset: usize, limit: usize) -> Result<Vec<ChunkId>>;
    /// In the order given.
    fn hits(&self, chunks: &[ChunkId]) -> Result<Vec<Hit>>;

    /// The chunks of one document, in order.
    fn texts(&self, source: &str) -> Result<Vec<String>>;
    fn original(&self, source: &str) -> Result<Option<Vec<u8>>>;
    /// Visits the metadata of the first chunks, and says how many that were.
    fn scan_metadata(&self, limit: usize, visit: &mut dyn FnMut(Value)) -> Result<usize>;

    /// The tables without their rows, in the order of source and position.
    fn datasets(&self) -> Result<Vec<Dataset>>;
    fn table(&self, dataset: &Dataset) -> Result<Table>;
}

pub trait Writer {
    /// Creates the collection, or changes its settings.
    fn save_collection(&mut self, collection: &Collection) -> Result<()>;
    fn delete_collection(&mut self, collection: &str) -> Result<()>;

    /// Adds or replaces `documents` and removes the sources in `removed`, all at once.
    fn commit(
        &mut self,
        collection: &str,
        documents: &[Document],
        removed: &[String],
    ) -> Result<()>;
    fn save_former_grants(
        &mut self,
        collection: &str,
        grants: &BTreeMap<String, Grant>,
    ) -> Result<()>;

    /// Builds the collection's search index afresh from its documents.
    fn reindex(&mut self, collection: &str) -> Result<()>;
    /// Tidies what the changes left behind, and lets others write.
    fn finish(self: Box<Self>) -> Result<()>;
}
