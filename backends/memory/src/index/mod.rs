//! A collection as immutable segments of consecutive ids, and a short tail of the newest documents.
//!
//! A full tail becomes a segment, and small segments merge into larger ones. That keeps each
//! dictionary sorted, as ranges need, while an insert stays cheap.

mod column;
mod dictionary;
mod segment;
mod size;

use filterc::{Canonical, Filter};

use crate::{Bitset, Prepared, bitset};
use segment::Segment;
use size::bytes;

/// A multiple of 64, so that every segment starts at a word of the bitset.
const TAIL: usize = 128;
const MERGED_AT_ONCE: usize = 16;
/// Rows and value codes then fit `u16`.
const LARGEST_SEGMENT: usize = TAIL * MERGED_AT_ONCE * MERGED_AT_ONCE;

/// A collection's metadata as dictionary-coded columns and postings. It answers a filter with a
/// [`Bitset`], the pre-filter that an in-memory vector store needs.
///
/// It keeps only what filters can see, so documents cannot be read back. It is `Send + Sync`.
#[derive(Clone, Debug, Default)]
pub struct Index {
    segments: Vec<Segment>,
    tail: Vec<Prepared>,
    live: Vec<u64>,
    next_id: usize,
}

impl Index {
    /// An index without documents.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a document and returns its id. Ids count up from 0, and none is used twice.
    pub fn insert(&mut self, document: &Canonical) -> usize {
        let id = self.next_id;
        self.next_id += 1;
        self.live.resize(self.next_id.div_ceil(64), 0);
        bitset::insert(&mut self.live, id);
        self.tail.push(Prepared::new(document));
        if self.tail.len() == TAIL {
            self.seal();
        }
        id
    }

    /// Removes a document, and says whether it was there. To change one, remove and insert it.
    pub fn remove(&mut self, id: usize) -> bool {
        if !bitset::contains(&self.live, id) {
            return false;
        }
        self.live[id / 64] ^= 1 << (id % 64);
        let at = self.segments.partition_point(|segment| segment.ids().end <= id);
        if let Some(segment) = self.segments.get_mut(at) {
            segment.note_removal(&self.live);
        }
        true
    }

    /// How many documents it holds.
    pub fn len(&self) -> usize {
        bitset::count(&self.live)
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The ids of the documents that pass the filter.
    pub fn select(&self, filter: &Filter) -> Bitset {
        let plan = filter.plan();
        let mut words = vec![0; self.live.len()];
        for segment in &self.segments {
            segment.select(plan.root(), &mut words[segment.words()]);
        }
        if !self.tail.is_empty() {
            let matcher = plan.matcher();
            for (id, document) in (self.next_id - self.tail.len()..).zip(&self.tail) {
                if matcher.matches(document) {
                    bitset::insert(&mut words, id);
                }
            }
        }
        bitset::combine(&mut words, &self.live, |passing, live| passing & live);
        Bitset { words }
    }

    /// The bytes that it has allocated, without the allocator's own.
    pub fn memory_usage(&self) -> usize {
        let segments: usize = self.segments.iter().map(Segment::memory_usage).sum();
        let tail: usize = self.tail.iter().map(Prepared::memory_usage).sum();
        segments + tail + bytes(&self.segments) + bytes(&self.tail) + bytes(&self.live)
    }

    fn seal(&mut self) {
        self.segments.push(Segment::of_documents(self.next_id - TAIL, &self.tail));
        self.tail.clear();
        // Sizes only fall from left to right, so the last few are alike if their ends are.
        while let Some(from) = self.segments.len().checked_sub(MERGED_AT_ONCE)
            && let [first, .., last] = &self.segments[from..]
            && first.ids().len() == last.ids().len()
            && first.ids().len() < LARGEST_SEGMENT
        {
            let merged = Segment::merged(&self.segments[from..], &self.live);
            self.segments.splice(from.., [merged]);
        }
    }
}
