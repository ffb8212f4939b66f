//! What a store holds.

use filterc::Canonical;

use crate::access::Readers;
use crate::embedding::Model;
use crate::tables::Table;

#[derive(Clone, Debug, PartialEq)]
pub struct Collection {
    pub name: String,
    pub readers: Readers,
    /// `None` for a keyword-only collection.
    pub model: Option<Model>,
}

/// A document without its content.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub source: String,
    pub grant: Grant,
    /// The folder or file that it was ingested from.
    pub origin: String,
    /// A hash of everything that the content was made from.
    pub fingerprint: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grant {
    pub readers: Readers,
    /// They were set for this very document, not for a folder.
    pub is_own: bool,
}

pub struct Document {
    pub entry: Entry,
    pub content: Content,
}

#[derive(Default)]
pub struct Content {
    pub chunks: Vec<Chunk>,
    pub tables: Vec<Table>,
    /// The file as it was ingested, for downloads.
    pub original: Option<Vec<u8>>,
}

pub struct Chunk {
    pub text: String,
    pub metadata: Canonical,
    /// Of length 1.
    pub vector: Option<Vec<f32>>,
}

/// A chunk as a tool shows it.
pub struct Hit {
    pub source: String,
    pub text: String,
    pub metadata: serde_json::Value,
    pub has_original: bool,
}

/// Good for as long as the view that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChunkId {
    pub document: u64,
    pub position: u32,
}
