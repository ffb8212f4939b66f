//! Runs a [`Selection`] on each segment's postings.

use std::sync::Arc;

use filterc::derived::terms;
use filterc::plan::Test;
use tantivy::postings::TermInfo;
use tantivy::query::{ConstScorer, EnableScoring, Explanation, Query, Scorer, Weight};
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocId, DocSet, InvertedIndexReader, Result, Score, SegmentReader, TantivyError};

use crate::doc_bits::DocBits;
use crate::selection::{Selection, terms_of};

#[derive(Clone, Debug)]
pub(crate) struct FilterQuery {
    field: Field,
    selection: Arc<Selection>,
}

impl FilterQuery {
    pub(crate) fn new(field: Field, selection: Selection) -> Self {
        Self { field, selection: Arc::new(selection) }
    }
}

impl Query for FilterQuery {
    fn weight(&self, _: EnableScoring<'_>) -> Result<Box<dyn Weight>> {
        Ok(Box::new(self.clone()))
    }
}

impl Weight for FilterQuery {
    fn scorer(&self, reader: &SegmentReader, _boost: Score) -> Result<Box<dyn Scorer>> {
        let segment =
            Segment { index: reader.inverted_index(self.field)?, max_doc: reader.max_doc() };
        let bits = if let Selection::Terms(test) = &*self.selection {
            let found = segment.find(test)?;
            // One posting list can be skipped through, which a selective text query makes use of.
            if let [only] = found.as_slice() {
                let postings =
                    segment.index.read_postings_from_terminfo(only, IndexRecordOption::Basic)?;
                return Ok(Box::new(ConstScorer::new(postings, 0.0)));
            }
            segment.union(&found)?
        } else {
            segment.select(&self.selection)?
        };
        Ok(Box::new(ConstScorer::new(bits.into_doc_set(), 0.0)))
    }

    fn explain(&self, reader: &SegmentReader, doc: DocId) -> Result<Explanation> {
        let mut scorer = self.scorer(reader, 1.0)?;
        if scorer.doc() > doc || scorer.seek(doc) != doc {
            return Err(TantivyError::InvalidArgument(format!(
                "document {doc} does not pass the filter"
            )));
        }
        Ok(Explanation::new("filter", 0.0))
    }
}

struct Segment {
    index: Arc<InvertedIndexReader>,
    max_doc: DocId,
}

impl Segment {
    /// Deleted documents may be among the result; Tantivy drops them when it collects.
    fn select(&self, selection: &Selection) -> Result<DocBits> {
        let none = DocBits::none(self.max_doc);
        match selection {
            Selection::All(parts) => {
                parts.iter().try_fold(none.inverted(), |all, part| Ok(all.and(&self.select(part)?)))
            }
            Selection::Any(parts) => {
                parts.iter().try_fold(none, |any, part| Ok(any.or(&self.select(part)?)))
            }
            Selection::Encoded => self.encoded(),
            Selection::Not(part) => Ok(self.select(part)?.inverted()),
            Selection::Terms(test) => self.union(&self.find(test)?),
            Selection::TermRanges(ranges) => {
                let mut found = Vec::new();
                for range in ranges {
                    let mut terms =
                        self.index.terms().range().ge(&range.start).lt(&range.end).into_stream()?;
                    while terms.advance() {
                        found.push(terms.value().clone());
                    }
                }
                self.union(&found)
            }
        }
    }

    /// Goes from field to field. Usually one of them is in every document.
    fn encoded(&self) -> Result<DocBits> {
        let dictionary = self.index.terms();
        let mut present = Vec::new();
        let mut next_field = Vec::new();
        loop {
            let mut later = dictionary.range().ge(&next_field).into_stream()?;
            let Some((term, _)) = later.next() else { return self.union(&present) };
            let name = term.split(|byte| *byte == 0).next().unwrap_or_default();
            let presence = dictionary.get(terms::presence(&String::from_utf8_lossy(name)))?;
            if presence.as_ref().is_some_and(|found| found.doc_freq == self.max_doc) {
                return Ok(DocBits::none(self.max_doc).inverted());
            }
            present.extend(presence);
            next_field = [name, &[1]].concat();
        }
    }

    fn find(&self, test: &Test) -> Result<Vec<TermInfo>> {
        let found = terms_of(test).filter_map(|term| self.index.terms().get(term).transpose());
        Ok(found.collect::<std::io::Result<_>>()?)
    }

    fn union(&self, terms: &[TermInfo]) -> Result<DocBits> {
        let mut bits = DocBits::none(self.max_doc);
        for term in terms {
            let mut block =
                self.index.read_block_postings_from_terminfo(term, IndexRecordOption::Basic)?;
            while !block.docs().is_empty() {
                bits.insert_all(block.docs());
                block.advance();
            }
        }
        Ok(bits)
    }
}
