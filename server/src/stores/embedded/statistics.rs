//! What BM25 needs, counted over the chunks that one user may read. Counted over all, the order of
//! the hits would tell which words a closed document has.

use anyhow::Result;
use tantivy::query::{Bm25StatisticsProvider, Weight};
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocId, DocSet, Searcher, SegmentReader, TERMINATED, Term};

use super::segments;

pub struct Statistics<'a> {
    segments: Vec<Readable<'a>>,
    /// Each field's total length, once it was asked for.
    lengths: parking_lot::Mutex<std::collections::HashMap<Field, u64>>,
}

struct Readable<'a> {
    segment: &'a SegmentReader,
    docs: Vec<DocId>,
    /// By document.
    is_readable: Vec<bool>,
}

impl<'a> Statistics<'a> {
    pub fn new(searcher: &'a Searcher, readable: &dyn Weight) -> Result<Self> {
        let mut segments = Vec::new();
        for segment in searcher.segment_readers() {
            let docs = segments::matches(readable, segment)?;
            let mut is_readable = vec![false; segment.max_doc() as usize];
            docs.iter().for_each(|doc| is_readable[*doc as usize] = true);
            segments.push(Readable { segment, docs, is_readable });
        }
        Ok(Self { segments, lengths: Default::default() })
    }
}

impl Bm25StatisticsProvider for Statistics<'_> {
    fn total_num_tokens(&self, field: Field) -> tantivy::Result<u64> {
        let mut lengths = self.lengths.lock();
        if let Some(known) = lengths.get(&field) {
            return Ok(*known);
        }
        let mut total = 0;
        for Readable { segment, docs, .. } in &self.segments {
            if let Some(norms) = segment.fieldnorms_readers().get_field(field)? {
                total += docs.iter().map(|doc| u64::from(norms.fieldnorm(*doc))).sum::<u64>();
            }
        }
        lengths.insert(field, total);
        Ok(total)
    }

    fn total_num_docs(&self) -> tantivy::Result<u64> {
        Ok(self.segments.iter().map(|readable| readable.docs.len() as u64).sum())
    }

    fn doc_freq(&self, term: &Term) -> tantivy::Result<u64> {
        let mut count = 0;
        for Readable { segment, docs, is_readable } in &self.segments {
            let terms = segment.inverted_index(term.field())?;
            if docs.len() == is_readable.len() {
                count += u64::from(terms.doc_freq(term)?);
            } else if let Some(mut holders) = terms.read_postings(term, IndexRecordOption::Basic)? {
                while holders.doc() != TERMINATED {
                    count += u64::from(is_readable[holders.doc() as usize]);
                    holders.advance();
                }
            }
        }
        Ok(count)
    }
}
