//! Documents that wait to be committed together.

use crate::model::{Chunk, Content, Document};

/// A batch ends at the first of these. Each is some seconds of work, which is all a crash loses.
const MAX_TO_EMBED: usize = 256;
const MAX_CHUNKS: usize = 2_500;
const MAX_BYTES: usize = 16 << 20;
/// Of documents that keep their content.
pub const MAX_ENTRIES: usize = 1_000;

#[derive(Default)]
pub struct Batch {
    pub documents: Vec<Document>,
    pub to_embed: usize,
    chunks: usize,
    bytes: usize,
}

impl Batch {
    pub fn is_full(&self) -> bool {
        self.to_embed >= MAX_TO_EMBED || self.chunks >= MAX_CHUNKS || self.bytes >= MAX_BYTES
    }

    pub fn add(&mut self, document: Document) {
        let Content { chunks, tables, original } = &document.content;
        let size = |chunk: &Chunk| chunk.text.len() + 4 * chunk.vector.as_ref().map_or(0, Vec::len);
        self.chunks += chunks.len();
        self.bytes += chunks.iter().map(size).sum::<usize>()
            + tables.iter().map(|table| table.image.len()).sum::<usize>()
            + original.as_ref().map_or(0, Vec::len);
        self.documents.push(document);
    }
}
