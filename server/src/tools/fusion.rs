//! Reciprocal rank fusion: one ranking from those by keywords and by similarity.

use crate::keywords::Coverage;
use crate::model::ChunkId;

/// How deep each ranking is read.
pub const DEPTH: usize = 100;
/// So much of a query is found in chunks that have nothing to do with it.
const CHANCE: f32 = 0.3;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Fusion {
    /// A keyword hit counts by how much of the query it has
    Weighted,
    /// Both rankings count alike, with the usual constant of 60
    Plain,
}

impl Fusion {
    fn share(self, rank: u32) -> f32 {
        let constant = match self {
            Self::Weighted => 2.0,
            Self::Plain => 60.0,
        };
        1.0 / (constant + rank as f32)
    }

    /// Of a keyword hit, where one by similarity has 1.
    fn weight(self, coverage: Coverage) -> f32 {
        match (self, coverage) {
            (Self::Plain, _) => 1.0,
            (Self::Weighted, Coverage::Words(share)) => 4.0 * (share - CHANCE).max(0.0),
            // Enough to keep it above all that lack it.
            (Self::Weighted, Coverage::Identifier) => 100.0,
        }
    }

    /// Ties go to the keyword ranking, since an exact word is the surer sign.
    pub fn fuse(
        self,
        by_keywords: Vec<(ChunkId, Coverage)>,
        by_similarity: Vec<ChunkId>,
        limit: usize,
    ) -> Vec<ChunkId> {
        let vote = |(rank, (chunk, coverage))| (chunk, self.weight(coverage) * self.share(rank));
        let mut scores: Vec<_> = (1..).zip(by_keywords).map(vote).collect();
        for (rank, chunk) in (1..).zip(by_similarity) {
            match scores.iter_mut().find(|(known, _)| *known == chunk) {
                Some((_, score)) => *score += self.share(rank),
                None => scores.push((chunk, self.share(rank))),
            }
        }
        scores.sort_by(|a, b| b.1.total_cmp(&a.1));
        scores.into_iter().take(limit).map(|(chunk, _)| chunk).collect()
    }
}
