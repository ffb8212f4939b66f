//! A collection's Tantivy index: one index document per chunk, with its terms, readers and vector.

use std::ops::Bound;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use filterc::Filter;
use filterc_tantivy::FilterField;
use tantivy::index::SegmentId;
use tantivy::indexer::LogMergePolicy;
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
    let mut merges = LogMergePolicy::default();
    merges.set_max_docs_before_merge(MERGED_UP_TO);
    writer.set_merge_policy(Box::new(merges));
    // A commit that was killed leaves files under the names that the next one needs.
    writer.garbage_collect_files().wait()?;
    Ok(writer)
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
