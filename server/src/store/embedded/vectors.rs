//! Each segment's vectors in one block of memory, read when a search first needs them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use tantivy::index::SegmentId;
use tantivy::schema::{Field, Value};
use tantivy::{Searcher, SegmentReader, TantivyDocument};

use super::locked;

pub fn to_bytes(vector: &[f32]) -> Vec<u8> {
    vector.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn from_bytes(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().map(|value| f32::from_le_bytes(*value))
}

/// Segments never change, so neither does a block.
#[derive(Default)]
pub struct Cache(Mutex<HashMap<SegmentId, Arc<Vec<f32>>>>);

impl Cache {
    /// The vectors of a segment, one after the other in the order of its documents.
    pub fn block(
        &self,
        segment: &SegmentReader,
        field: Field,
        dimensions: usize,
    ) -> Result<Arc<Vec<f32>>> {
        // Held while loading, so that many searches do not all load the same block.
        let mut blocks = locked(&self.0);
        if let Some(block) = blocks.get(&segment.segment_id()) {
            return Ok(Arc::clone(block));
        }
        let mut block = Vec::with_capacity(segment.max_doc() as usize * dimensions);
        for document in segment.get_store_reader(0)?.iter::<TantivyDocument>(None) {
            let document = document?;
            let bytes = document
                .get_first(field)
                .and_then(|value| value.as_bytes())
                .filter(|bytes| bytes.len() == 4 * dimensions);
            block.extend(from_bytes(bytes.context(
                "the embedding model gives vectors of another length than those stored",
            )?));
        }
        Ok(Arc::clone(blocks.entry(segment.segment_id()).or_insert(Arc::new(block))))
    }

    pub fn keep_only(&self, searcher: &Searcher) {
        locked(&self.0).retain(|id, _| {
            searcher.segment_readers().iter().any(|segment| segment.segment_id() == *id)
        });
    }
}
