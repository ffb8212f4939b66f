//! A collection's Tantivy index: one index document per chunk, with its terms, readers and vector.

use std::ops::Bound;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use filterc::Filter;
use filterc_tantivy::FilterField;
use tantivy::index::SegmentId;
use tantivy::indexer::{LogMergePolicy, MergePolicy, NoMergePolicy};
use tantivy::query::{
    BooleanQuery, BoostQuery, ConstScoreQuery, Occur, PhraseQuery, Query, RangeQuery, TermQuery,
    TermSetQuery,
};
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, STORED, STRING, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::store::Compressor;
use tantivy::{Index, IndexSettings, IndexWriter, TantivyDocument, Term};

use super::rows::{self, Ghosts};
use super::unmapped::Unmapped;
use crate::keywords::{self, Analyzer, Clause, IDENTIFIER_SCORE, TermKind};
use crate::model::{Chunk, ChunkId, Entry};

pub const REPAIR: &str = "the search index cannot be read; `filterc-server reindex` rebuilds it";
pub const DOCUMENT: &str = "document";
pub const POSITION: &str = "position";
/// Holds the cause, for as long as merges fail.
const FAILED_MERGE: &str = "failed-merge.txt";
const WRITER_MEMORY: usize = 24 << 20;
/// A merge reads each of its segments' vectors into memory, so larger segments stay as they are.
const MERGED_UP_TO: usize = 20_000;

#[derive(Clone, Copy)]
pub struct Fields {
    document: Field,
    position: Field,
    principals: Field,
    metadata: FilterField,
    /// By [`TermKind`].
    terms: [Field; 4],
    pub vector: Field,
}

impl Fields {
    pub fn new() -> (Self, Schema) {
        // The terms arrive ready, with spaces between them.
        let terms = |record| {
            TextOptions::default().set_indexing_options(
                TextFieldIndexing::default().set_tokenizer("whitespace").set_index_option(record),
            )
        };
        let mut schema = Schema::builder();
        let fields = Self {
            document: schema.add_u64_field(DOCUMENT, INDEXED | FAST),
            position: schema.add_u64_field(POSITION, FAST),
            principals: schema.add_text_field("principals", STRING),
            metadata: FilterField::add_to(&mut schema),
            terms: [
                schema.add_text_field("german", terms(IndexRecordOption::WithFreqs)),
                schema.add_text_field("english", terms(IndexRecordOption::WithFreqs)),
                schema.add_text_field("exact", terms(IndexRecordOption::WithFreqsAndPositions)),
                schema.add_text_field("grams", terms(IndexRecordOption::WithFreqs)),
            ],
            vector: schema.add_bytes_field("vector", STORED),
        };
        (fields, schema.build())
    }

    pub fn document(
        self,
        id: ChunkId,
        entry: &Entry,
        chunk: &Chunk,
        analyzer: &mut Analyzer,
    ) -> TantivyDocument {
        let mut document = TantivyDocument::new();
        document.add_u64(self.document, id.document);
        document.add_u64(self.position, id.position.into());
        for principal in entry.grant.readers.principals() {
            document.add_text(self.principals, principal);
        }
        self.metadata.write(&mut document, &chunk.metadata);
        if let Some(vector) = &chunk.vector {
            document.add_bytes(self.vector, &rows::to_bytes(vector));
        }
        for (field, terms) in self.terms.into_iter().zip(analyzer.terms(&entry.source, chunk)) {
            document.add_text(field, terms.join(" "));
        }
        document
    }

    pub fn ghosts(self, ghosts: &Ghosts) -> Box<dyn Query> {
        let id = |id| Term::from_field_u64(self.document, id);
        let unborn = RangeQuery::new(Bound::Excluded(id(ghosts.last_id)), Bound::Unbounded);
        let retired = TermSetQuery::new(ghosts.retired.iter().copied().map(id));
        Box::new(BooleanQuery::union(vec![Box::new(unborn), Box::new(retired)]))
    }

    /// The chunks that exist, may be read and pass the filter. It adds nothing to a score.
    pub fn permitted(
        self,
        principals: &[String],
        ghosts: Option<&Ghosts>,
        filter: &Filter,
    ) -> Box<dyn Query> {
        let readable =
            principals.iter().map(|own| term(self.principals, own, IndexRecordOption::Basic));
        let mut clauses = vec![
            (Occur::Must, Box::new(BooleanQuery::union(readable.collect())) as _),
            (Occur::Must, self.metadata.compile(filter)),
        ];
        clauses.extend(ghosts.map(|ghosts| (Occur::MustNot, self.ghosts(ghosts))));
        Box::new(ConstScoreQuery::new(Box::new(BooleanQuery::new(clauses)), 0.0))
    }

    pub fn term(self, kind: TermKind, text: &str) -> Term {
        Term::from_field_text(self.terms[kind as usize], text)
    }

    /// BM25 over plain words.
    pub fn keywords(self, query: &keywords::Query) -> Box<dyn Query> {
        let scored = query.clauses().map(|&Clause { kind, ref terms, needed, weight }| {
            let field = self.terms[kind as usize];
            let terms = terms.iter().map(|text| term(field, text, IndexRecordOption::WithFreqs));
            let enough = BooleanQuery::union_with_minimum_required_clauses(terms.collect(), needed);
            Box::new(BoostQuery::new(Box::new(enough), weight)) as Box<dyn Query>
        });
        let phrases = query.identifiers.iter().map(|tokens| {
            let exact = |token: &String| self.term(TermKind::Exact, token);
            let phrase = PhraseQuery::new(tokens.iter().map(exact).collect());
            Box::new(ConstScoreQuery::new(Box::new(phrase), IDENTIFIER_SCORE)) as _
        });
        Box::new(BooleanQuery::union(scored.chain(phrases).collect()))
    }
}

fn term(field: Field, text: &str, record: IndexRecordOption) -> Box<dyn Query> {
    Box::new(TermQuery::new(Term::from_field_text(field, text), record))
}

pub fn create(folder: &Path) -> Result<Index> {
    std::fs::create_dir_all(folder)?;
    super::privacy::close(folder)?;
    // Only vectors are stored, and they do not compress.
    let settings =
        IndexSettings { docstore_compression: Compressor::None, ..IndexSettings::default() };
    let builder = Index::builder().schema(Fields::new().1).settings(settings);
    Ok(builder.open_or_create(Unmapped::open(folder)?)?)
}

pub fn open_to_write(folder: &Path) -> Result<Index> {
    Unmapped::open(folder).and_then(|files| Ok(Index::open(files)?)).context(REPAIR)
}

pub fn writer(index: &Index) -> Result<IndexWriter> {
    let writer = index.writer_with_num_threads(1, WRITER_MEMORY)?;
    writer.set_merge_policy(Box::new(merge_policy()));
    // A commit that was killed leaves files under the names that the next one needs.
    writer.garbage_collect_files().wait()?;
    Ok(writer)
}

fn merge_policy() -> LogMergePolicy {
    let mut merges = LogMergePolicy::default();
    merges.set_max_docs_before_merge(MERGED_UP_TO);
    merges
}

/// Waits for the writer's merges. Tantivy keeps their errors to itself, so a merge that is still due
/// afterwards is tried again here.
pub fn finish_merges(writer: IndexWriter, folder: &Path) -> Result<()> {
    let index = writer.index().clone();
    writer.wait_merging_threads()?;
    let merge = || {
        for due in merge_policy().compute_merge_candidates(&index.searchable_segment_metas()?) {
            let mut writer: IndexWriter = index.writer_with_num_threads(1, WRITER_MEMORY)?;
            writer.set_merge_policy(Box::new(NoMergePolicy));
            writer.merge(&due.0).wait()?;
            writer.wait_merging_threads()?;
        }
        anyhow::Ok(())
    };
    match merge() {
        Ok(()) => _ = std::fs::remove_file(folder.join(FAILED_MERGE)),
        Err(cause) => {
            crate::terminal::note(&format!(
                "warning: a merge of the search index failed: {cause:#}"
            ));
            // On a full disk the file may stay empty, which still tells of the failure.
            let _ = std::fs::write(folder.join(FAILED_MERGE), format!("{cause:#}"));
        }
    }
    Ok(())
}

pub fn failed_merge(folder: &Path) -> Option<String> {
    let cause = std::fs::read_to_string(folder.join(FAILED_MERGE)).ok()?;
    Some(format!(
        "a merge of the search index failed, which slows searches; free some disk space and run `filterc-server reindex`: {cause}"
    ))
}

/// Tantivy removes only the files that it has a note of, and that note can be lost.
pub fn remove_unused_files(folder: &Path, index: &Index) -> Result<()> {
    let used = index.load_metas()?.list_segment_files();
    for file in std::fs::read_dir(folder)? {
        let name = PathBuf::from(file?.file_name());
        let prefix = name.to_str().and_then(|name| name.split_once('.')).unwrap_or_default().0;
        if SegmentId::from_uuid_string(prefix).is_ok() && !used.contains(&name) {
            std::fs::remove_file(folder.join(name))?;
        }
    }
    Ok(())
}

/// Commits, with a note of the store's last id.
pub fn commit(writer: &mut IndexWriter, last_id: u64) -> Result<()> {
    let mut commit = writer.prepare_commit()?;
    commit.set_payload(&last_id.to_string());
    Ok(commit.commit().map(drop)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_merge_is_on_record_until_one_succeeds() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        let index = create(folder).unwrap();
        let mut adding = writer(&index).unwrap();
        adding.set_merge_policy(Box::new(NoMergePolicy));
        for id in 0..8_u64 {
            adding.add_document(tantivy::doc!(Fields::new().0.document => id)).unwrap();
            commit(&mut adding, id).unwrap();
        }
        let segment = index.searchable_segment_ids().unwrap()[0].uuid_string();
        let file = folder.join(format!("{segment}.term"));
        std::fs::rename(&file, folder.join("away")).unwrap();
        finish_merges(adding, folder).unwrap();
        assert!(failed_merge(folder).unwrap().contains(&segment));

        std::fs::rename(folder.join("away"), &file).unwrap();
        finish_merges(writer(&index).unwrap(), folder).unwrap();
        assert_eq!(failed_merge(folder), None);
        assert_eq!(index.searchable_segment_ids().unwrap().len(), 1);
    }
}
