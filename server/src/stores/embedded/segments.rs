//! Going through an index's segments.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Result, anyhow};
use tantivy::query::Weight;
use tantivy::{DocId, Searcher, SegmentReader};

use super::index;
use crate::model::ChunkId;

/// A further thread pays for so many chunks.
const CHUNKS_A_THREAD: u64 = 50_000;
const MAX_THREADS: u64 = 4;

pub fn chunk_ids(segment: &SegmentReader) -> Result<impl Fn(DocId) -> ChunkId> {
    let documents = segment.fast_fields().u64(index::DOCUMENT)?;
    let positions = segment.fast_fields().u64(index::POSITION)?;
    Ok(move |doc| ChunkId {
        document: documents.first(doc).unwrap_or(0),
        position: positions.first(doc).unwrap_or(0) as u32,
    })
}

/// The live ones, in order.
pub fn matches(query: &dyn Weight, segment: &SegmentReader) -> Result<Vec<DocId>> {
    let mut docs = Vec::new();
    query.for_each_no_score(segment, &mut |some| docs.extend_from_slice(some))?;
    if let Some(alive) = segment.alive_bitset() {
        docs.retain(|doc| alive.is_alive(*doc));
    }
    Ok(docs)
}

/// In no particular order. The threads are this call's own, so that it waits behind no other's work.
pub fn map<T: Send>(
    searcher: &Searcher,
    work: impl Fn(&SegmentReader) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let cores = rayon::current_num_threads() as u64;
    let threads = (searcher.num_docs() / CHUNKS_A_THREAD).min(cores).min(MAX_THREADS);
    spread(searcher.segment_readers(), threads, work)
}

fn spread<S: Sync, T: Send>(
    items: &[S],
    threads: u64,
    work: impl Fn(&S) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    let take = || -> Result<Vec<T>> {
        std::iter::from_fn(|| items.get(next.fetch_add(1, Relaxed))).map(&work).collect()
    };
    std::thread::scope(|scope| {
        let helpers = (1..threads).map(|_| std::thread::Builder::new().spawn_scoped(scope, take));
        let helpers: Vec<_> = helpers.flatten().collect();
        let mut all = take()?;
        for helper in helpers {
            all.extend(helper.join().map_err(|_| anyhow!("a thread of the search failed"))??);
        }
        Ok(all)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_of_threads_gives_each_result_once_or_the_failure() {
        let items = Vec::from_iter(0..5_000);
        for threads in 0..=MAX_THREADS {
            let mut all = spread(&items, threads, |item| Ok(*item)).unwrap();
            all.sort_unstable();
            assert_eq!(all, items);
            let fails_once = |item: &i32| if *item == 4_000 { Err(anyhow!("no")) } else { Ok(()) };
            assert!(spread(&items, threads, fails_once).is_err());
        }
    }
}
