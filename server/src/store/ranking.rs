//! The best few chunks by score.

use crate::model::ChunkId;

/// Ties go by id, so the order does not depend on the order of the offers.
pub struct Best {
    limit: usize,
    found: Vec<(f32, ChunkId)>,
}

impl Best {
    pub fn new(limit: usize) -> Self {
        Self { limit, found: Vec::new() }
    }

    pub fn is_full(&self) -> bool {
        self.found.len() >= self.limit
    }

    pub fn offer(&mut self, score: f32, chunk: impl FnOnce() -> ChunkId) {
        if !self.is_full() || self.found.last().is_some_and(|(worst, _)| score >= *worst) {
            let chunk = chunk();
            let at = self
                .found
                .partition_point(|other| other.0 > score || (other.0 == score && other.1 < chunk));
            self.found.insert(at, (score, chunk));
            self.found.truncate(self.limit);
        }
    }

    pub fn chunks(self) -> Vec<ChunkId> {
        self.found.into_iter().map(|(_, chunk)| chunk).collect()
    }
}
