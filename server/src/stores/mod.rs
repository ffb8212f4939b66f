//! Where collections are kept. Tools and ingest see only these traits.

mod address;
mod embedded;
mod pool;
mod postgres;
mod ranking;

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::{Result, ensure};
use filterc::Filter;
use serde_json::Value;

use crate::access::Identity;
use crate::keywords::Coverage;
use crate::model::{ChunkId, Collection, Document, Entry, Hit};
use crate::tables::{Dataset, Selection};
use crate::terminal;
pub use address::Address;

/// The first format that stores the names of tables.
const NAMES_TABLES: usize = 4;

/// What ingests save of a collection between runs. To a store, keys and values are only text.
pub type Notes = BTreeMap<String, String>;

/// Notes to set, or with `None` to drop.
pub type NoteChanges = BTreeMap<String, Option<String>>;

/// The right to add content, for as long as it is kept. It orders long runs, and does not stand in
/// the way of a [`Writer`].
pub type Turn<'a> = Box<dyn Lock + 'a>;

/// What holds a lock until it is dropped.
pub trait Lock {}

impl<T> Lock for T {}

pub type KeywordHit = (ChunkId, Coverage);

/// What a [`Writer`] does all at once.
#[derive(Default)]
pub struct Commit {
    /// To add or replace.
    pub documents: Vec<Document>,
    /// For documents that keep their content, if they are still there.
    pub entries: Vec<Entry>,
    /// The sources to remove.
    pub removed: Vec<String>,
    pub notes: NoteChanges,
    /// What it removes, of documents or of notes, must leave no trace after [`Store::tidy`].
    pub erases: bool,
}

/// In the chain of an error that may pass by itself, as when the database restarts.
#[derive(Debug, thiserror::Error)]
#[error("the database is not available")]
pub struct Unavailable;

pub trait Store: Send + Sync {
    /// All collections, by name.
    fn collections(&self) -> Result<Vec<Collection>>;

    fn collection(&self, name: &str) -> Result<Option<Collection>> {
        Ok(self.collections()?.into_iter().find(|collection| collection.name == name))
    }

    /// One consistent state of the documents in a collection that `who` may read. Whether they may
    /// read the collection is the caller's to check.
    fn view(&self, collection: &str, who: &Identity) -> Result<Box<dyn View + '_>>;

    /// Every document of a collection by source, whoever may read it.
    fn entries(&self, collection: &str) -> Result<Vec<Entry>>;

    /// One version of a document, whoever may read it.
    fn document(&self, collection: &str, source: &str) -> Result<Option<Document>>;

    fn notes(&self, collection: &str) -> Result<Notes>;
    fn note(&self, collection: &str, key: &str) -> Result<Option<String>>;

    /// Waits until no one else writes, and migrates an older store. Keep it briefly, since a
    /// revocation may be waiting.
    fn writer(&self) -> Result<Box<dyn Writer + '_>>;

    /// Drops the indexes that would refuse these documents. That may take long, so call it with the
    /// turn and without a writer.
    fn make_way(&self, _collection: &str, _documents: &[Document]) -> Result<()> {
        Ok(())
    }

    /// `None` while another run has it.
    fn try_turn(&self) -> Result<Option<Turn<'_>>>;

    /// Clears away what changes to the collection have left behind, even if it is deleted. Call it
    /// without a writer.
    fn tidy(&self, collection: &str) -> Result<()>;

    /// Renews terms of an older version, and builds the indexes that pay only after a whole load.
    fn finish_loading(&self, collection: &str) -> Result<()>;

    /// Fails if searches in the collection would, or would miss something.
    fn probe(&self, collection: &str) -> Result<()>;

    /// A fault that searches outlive, with its repair.
    fn warning(&self, _collection: &str) -> Result<Option<String>> {
        Ok(None)
    }

    /// Reads all of a collection. Gives what is wrong with it, each with its repair.
    fn check(&self, collection: &str) -> Result<Vec<String>>;

    /// The random key that signs download links.
    fn link_key(&self) -> Result<Vec<u8>>;
}

/// Nothing that a view returns or counts comes from a document that its user may not read. Filters
/// apply before ranking.
pub trait View {
    fn by_keywords(&self, query: &str, filter: &Filter, limit: usize) -> Result<Vec<KeywordHit>>;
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

    /// Whether some document is no table.
    fn has_text(&self) -> Result<bool>;
    fn has_tables(&self) -> Result<bool>;
    /// Tables without their rows.
    fn datasets(&self, selection: Selection<'_>) -> Result<Vec<Dataset>>;
    /// Writes a table's image, piece by piece.
    fn copy_table(&self, dataset: &Dataset, output: &mut dyn Write) -> Result<()>;
}

pub trait Writer {
    /// Creates the collection, or changes its settings.
    fn save_collection(&mut self, collection: &Collection) -> Result<()>;
    fn delete_collection(&mut self, collection: &str) -> Result<()>;

    fn commit(&mut self, collection: &str, commit: &Commit) -> Result<()>;

    /// Builds the collection's search index afresh from its documents.
    fn reindex(&mut self, collection: &str) -> Result<()>;
}

/// Refuses a store of a later format than this release knows.
pub fn check_format(found: usize, newest: usize) -> Result<usize> {
    let advice = "use a newer filterc-server";
    ensure!(found <= newest, "it has format {found}, and this release reads {newest}; {advice}");
    Ok(found)
}

pub fn wait_for_turn(store: &dyn Store) -> Result<Turn<'_>> {
    let mut has_said_so = false;
    loop {
        if let Some(turn) = store.try_turn()? {
            return Ok(turn);
        } else if !has_said_so {
            terminal::note("Waiting for another ingest into this store to finish.");
            has_said_so = true;
        }
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
}
