//! A collection's Tantivy index: one index document per chunk, with its terms, readers and vector.

use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Result;
use filterc::Filter;
use filterc_tantivy::FilterField;
use tantivy::query::{
    BooleanQuery, BoostQuery, ConstScoreQuery, Occur, PhraseQuery, Query, RangeQuery, TermQuery,
    TermSetQuery,
};
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, STORED, STRING, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::store::Compressor;
use tantivy::{Index, IndexReader, IndexSettings, ReloadPolicy, Searcher, TantivyDocument, Term};

use super::{locked, vectors};
use crate::access::Readers;
use crate::keywords::{self, Analyzer, Word};
use crate::model::{Chunk, ChunkId};

pub const REPAIR: &str = "the search index cannot be read; `filterc-server reindex` rebuilds it";
pub const DOCUMENT: &str = "document";
pub const POSITION: &str = "position";
/// Above any BM25 score, so that a chunk with the identifier comes first.
const IDENTIFIER_SCORE: f32 = 10_000.0;

#[derive(Clone, Copy)]
pub struct Fields {
    document: Field,
    position: Field,
    principals: Field,
    metadata: FilterField,
    german: Field,
    english: Field,
    grams: Field,
    exact: Field,
    pub vector: Field,
}

/// Documents that may be in the index, but not in the database.
pub struct Ghosts {
    pub last_id: u64,
    pub retired: Vec<u64>,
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
            german: schema.add_text_field("german", terms(IndexRecordOption::WithFreqs)),
            english: schema.add_text_field("english", terms(IndexRecordOption::WithFreqs)),
            grams: schema.add_text_field("grams", terms(IndexRecordOption::WithFreqs)),
            exact: schema.add_text_field("exact", terms(IndexRecordOption::WithFreqsAndPositions)),
            vector: schema.add_bytes_field("vector", STORED),
        };
        (fields, schema.build())
    }

    pub fn document(
        self,
        id: ChunkId,
        readers: &Readers,
        chunk: &Chunk,
        analyzer: &mut Analyzer,
    ) -> TantivyDocument {
        let mut document = TantivyDocument::new();
        document.add_u64(self.document, id.document);
        document.add_u64(self.position, id.position.into());
        readers
            .principals()
            .into_iter()
            .for_each(|principal| document.add_text(self.principals, principal));
        self.metadata.write(&mut document, &chunk.metadata);
        chunk
            .vector
            .iter()
            .for_each(|vector| document.add_bytes(self.vector, &vectors::to_bytes(vector)));

        let title =
            chunk.metadata.as_value()["title"].as_str().filter(|title| !chunk.text.contains(title));
        let tokens = keywords::tokens(&format!("{}\n{}", chunk.text, title.unwrap_or_default()));
        let words = analyzer.words(&tokens);
        let spaced = |terms: fn(&Word) -> &[String]| {
            words.iter().flat_map(terms).map(String::as_str).collect::<Vec<_>>().join(" ")
        };
        document.add_text(self.german, spaced(|word| std::slice::from_ref(&word.german)));
        document.add_text(self.english, spaced(|word| std::slice::from_ref(&word.english)));
        document.add_text(self.grams, spaced(|word| &word.grams));
        document.add_text(self.exact, tokens.join(" "));
        document
    }

    pub fn ghosts(self, ghosts: &Ghosts) -> Box<dyn Query> {
        let id = |id| Term::from_field_u64(self.document, id);
        let unborn = RangeQuery::new(Bound::Excluded(id(ghosts.last_id)), Bound::Unbounded);
        Box::new(BooleanQuery::union(vec![
            Box::new(unborn),
            Box::new(TermSetQuery::new(ghosts.retired.iter().copied().map(id))),
        ]))
    }

    /// The chunks that exist, may be read and pass the filter. It adds nothing to a score.
    pub fn permitted(
        self,
        principals: &[String],
        ghosts: Option<&Ghosts>,
        filter: &Filter,
    ) -> Box<dyn Query> {
        let readable = principals
            .iter()
            .map(|principal| term(self.principals, principal, IndexRecordOption::Basic));
        let mut clauses = vec![
            (Occur::Must, Box::new(BooleanQuery::union(readable.collect())) as _),
            (Occur::Must, self.metadata.compile(filter)),
        ];
        clauses.extend(ghosts.map(|ghosts| (Occur::MustNot, self.ghosts(ghosts))));
        Box::new(ConstScoreQuery::new(Box::new(BooleanQuery::new(clauses)), 0.0))
    }

    /// BM25 over plain words. The two stemmers mostly agree, so each counts half.
    pub fn keywords(self, query: &str) -> Box<dyn Query> {
        let scored = |field, text: &String| term(field, text, IndexRecordOption::WithFreqs);
        let tokens = keywords::tokens(query);
        let mut clauses: Vec<Box<dyn Query>> = Vec::new();
        for word in Analyzer::new().words(&tokens) {
            clauses.extend(
                [(self.german, &word.german), (self.english, &word.english)]
                    .map(|(field, stem)| Box::new(BoostQuery::new(scored(field, stem), 0.5)) as _),
            );
            // A few shared letters are chance; half a word is a part of a compound or a typo.
            let grams: Vec<_> = word.grams.iter().map(|gram| scored(self.grams, gram)).collect();
            let needed = grams.len().div_ceil(2).max(grams.len().min(2));
            clauses.extend((needed > 0).then(|| {
                Box::new(BooleanQuery::union_with_minimum_required_clauses(grams, needed)) as _
            }));
        }
        if clauses.is_empty() {
            clauses.extend(tokens.iter().map(|stop_word| scored(self.exact, stop_word)));
        }
        for identifier in keywords::identifiers(query) {
            let phrase = PhraseQuery::new(
                identifier.iter().map(|token| Term::from_field_text(self.exact, token)).collect(),
            );
            clauses.push(Box::new(ConstScoreQuery::new(Box::new(phrase), IDENTIFIER_SCORE)));
        }
        Box::new(BooleanQuery::union(clauses))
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
    Ok(Index::builder().schema(Fields::new().1).settings(settings).create_in_dir(folder)?)
}

/// An index that is being searched, and that another process may be writing.
pub struct OpenIndex {
    meta_file: PathBuf,
    reader: IndexReader,
    loaded_state: Mutex<Vec<u8>>,
    pub fields: Fields,
    pub vectors: vectors::Cache,
}

impl OpenIndex {
    pub fn open(folder: &Path) -> Result<Self> {
        let reader = Index::open_in_dir(folder)?
            .reader_builder()
            .reload_policy(ReloadPolicy::Manual)
            .try_into()?;
        Ok(Self {
            meta_file: folder.join("meta.json"),
            reader,
            loaded_state: Mutex::default(),
            fields: Fields::new().0,
            vectors: Default::default(),
        })
    }

    /// Changes with every commit and merge.
    pub fn state(&self) -> Result<Vec<u8>> {
        Ok(std::fs::read(&self.meta_file)?)
    }

    /// A searcher for the current state, or a later one, and that state.
    pub fn searcher(&self) -> Result<(Searcher, Vec<u8>)> {
        let mut loaded = locked(&self.loaded_state);
        let state = self.state()?;
        if *loaded != state {
            self.reader.reload()?;
            self.vectors.keep_only(&self.reader.searcher());
            loaded.clone_from(&state);
        }
        Ok((self.reader.searcher(), state))
    }
}
