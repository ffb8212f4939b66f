//! One user's view: a SQLite read transaction, and the index as it was when that began.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::Write;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use filterc::Filter;
use serde_json::{Value, json};
use tantivy::query::{Bm25StatisticsProvider, BooleanQuery, EnableScoring, Query, Weight};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocAddress, DocSet, Searcher, Term};

use super::datasets::{Datasets, READABLE};
use super::open_index::OpenIndex;
use super::rows::{self, Ghosts, collection_id};
use super::statistics::Statistics;
use super::{Embedded, index, migrations, segments};
use crate::access::Identity;
use crate::keywords::{self};
use crate::model::{ChunkId, Hit};
use crate::stores::pool::Lease;
use crate::stores::ranking::Best;
use crate::stores::{KeywordHit, View};
use crate::tables::{self, Dataset, Selection};

pub struct Snapshot<'a> {
    connection: Lease<'a, rusqlite::Connection>,
    collection: i64,
    principals: Vec<String>,
    index: Arc<OpenIndex>,
    searcher: Searcher,
    ghosts: Option<Ghosts>,
}

impl Embedded {
    /// It checks the index, and shows no document that is closed to anyone.
    pub(super) fn snapshot(&self, collection: &str) -> Result<Snapshot<'_>> {
        Snapshot::new(self, collection, &Identity::default())
    }
}

impl<'a> Snapshot<'a> {
    pub fn new(store: &'a Embedded, name: &str, who: &Identity) -> Result<Self> {
        for attempt in 0..100 {
            let connection = store.lease()?;
            let collection = collection_id(&connection, name)?;
            let index = store.index(collection);
            let state = match index.state() {
                // `reindex` may be just between the old folder and the new.
                Err(_) if attempt < 5 => {
                    std::thread::sleep(std::time::Duration::from_millis(10));
                    continue;
                }
                state => state.context(index::REPAIR)?,
            };
            let searcher = index.searcher(&state);
            connection.execute_batch("BEGIN")?;
            let ghosts = rows::ghosts(&connection, collection)?;
            // The index holds all that the database does only if the two are of the same moment.
            if !index.state().is_ok_and(|now| now == state) {
                continue;
            }
            let searcher = searcher.context(index::REPAIR)?;
            let checked =
                index.checked.chunks((&searcher, &state), &connection, collection, &ghosts);
            checked.context(index::REPAIR)?;
            let mut has_ghosts = !ghosts.retired.is_empty();
            for segment in searcher.segment_readers() {
                has_ghosts |=
                    segment.fast_fields().u64(index::DOCUMENT)?.max_value() > ghosts.last_id;
            }
            let ghosts = has_ghosts.then_some(ghosts);
            let principals = who.principals();
            return Ok(Self { connection, collection, principals, index, searcher, ghosts });
        }
        bail!("the index changes too fast to be read")
    }

    pub fn has_damaged_vectors(&self) -> bool {
        let segments = self.searcher.segment_readers();
        segments.iter().any(|segment| self.index.vectors.has_damaged_file(segment))
    }

    /// Which of these documents have the term. They must be in order.
    fn holders(&self, term: &Term, docs: &[DocAddress]) -> Result<HashSet<DocAddress>> {
        let mut holders = HashSet::new();
        for docs in docs.chunk_by(|a, b| a.segment_ord == b.segment_ord) {
            let terms =
                self.searcher.segment_reader(docs[0].segment_ord).inverted_index(term.field())?;
            if let Some(mut all) = terms.read_postings(term, IndexRecordOption::Basic)? {
                let mut has_it = |doc| all.doc() <= doc && all.seek(doc) == doc;
                holders.extend(docs.iter().filter(|doc| has_it(doc.doc_id)));
            }
        }
        Ok(holders)
    }

    fn permitted(&self, filter: &Filter) -> Box<dyn Query> {
        self.index.fields.permitted(&self.principals, self.ghosts.as_ref(), filter)
    }

    /// Runs `select`, in which `{READABLE}` stands for that condition and `?3` for `argument`.
    fn select<T>(
        &self,
        select: &str,
        argument: impl rusqlite::ToSql,
        read: impl FnMut(&rusqlite::Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let params = (self.collection, json!(self.principals).to_string(), argument);
        let select = select.replace("{READABLE}", READABLE);
        rows::all(&self.connection, &select, params, read)
    }

    fn unscored(&self, filter: &Filter) -> Result<Box<dyn Weight>> {
        Ok(self.permitted(filter).weight(EnableScoring::disabled_from_searcher(&self.searcher))?)
    }
}

/// Drops the last four bits. They depend on the order of a sum's terms, and that on other chunks.
fn rounded(score: f32) -> f32 {
    f32::from_bits(score.to_bits().saturating_add(8) & !15)
}

impl View for Snapshot<'_> {
    fn by_keywords(&self, query: &str, filter: &Filter, limit: usize) -> Result<Vec<KeywordHit>> {
        let query = keywords::Query::new(query);
        let fields = self.index.fields;
        let both =
            BooleanQuery::intersection(vec![fields.keywords(&query), self.permitted(filter)]);
        let statistics = Statistics::new(&self.searcher, &*self.unscored(&Filter::default())?)?;
        let weight = both
            .weight(EnableScoring::enabled_from_statistics_provider(&statistics, &self.searcher))?;
        let mut best = Best::new(limit);
        for (ordinal, segment) in (0..).zip(self.searcher.segment_readers()) {
            let id = segments::chunk_ids(segment)?;
            weight.for_each(segment, &mut |doc, score| {
                if !segment.is_deleted(doc) {
                    best.offer(rounded(score), || (id(doc), DocAddress::new(ordinal, doc)));
                }
            })?;
        }

        let best = best.with_scores();
        let chunks = statistics.total_num_docs()? as f32;
        let mut docs: Vec<_> = best.iter().map(|(_, (_, doc))| *doc).collect();
        docs.sort_unstable();
        let mut facts = HashMap::new();
        for (kind, text) in query.terms() {
            let term = fields.term(kind, text);
            let count = statistics.doc_freq(&term)? as f32;
            facts.insert((kind, text), (count, self.holders(&term, &docs)?));
        }
        let coverages = query.coverages(
            &best,
            |(_, doc), kind, text| facts.get(&(kind, text)).is_some_and(|own| own.1.contains(doc)),
            |kind, text| facts.get(&(kind, text)).map_or(0.0, |own| own.0),
            chunks,
        );
        Ok(best.into_iter().map(|(_, (chunk, _))| chunk).zip(coverages).collect())
    }

    fn by_similarity(&self, vector: &[f32], filter: &Filter, limit: usize) -> Result<Vec<ChunkId>> {
        let permitted = self.unscored(filter)?;
        let vectors = &self.index.vectors;
        let found = segments::map(&self.searcher, |segment| {
            let id = segments::chunk_ids(segment)?;
            let docs = segments::matches(&*permitted, segment)?;
            let nearest = vectors.get(segment)?.nearest(vector, segment, docs, limit)?;
            Ok(Vec::from_iter(nearest.into_iter().map(|(score, doc)| (score, id(doc)))))
        })?;
        let mut best = Best::new(limit);
        found.into_iter().flatten().for_each(|(score, chunk)| best.offer(score, || chunk));
        Ok(best.items())
    }

    fn by_metadata(&self, filter: &Filter, offset: usize, limit: usize) -> Result<Vec<ChunkId>> {
        let permitted = self.unscored(filter)?;
        let mut positions = BTreeMap::<u64, Vec<u32>>::new();
        for segment in self.searcher.segment_readers() {
            let id = segments::chunk_ids(segment)?;
            let docs = segments::matches(&*permitted, segment)?;
            for ChunkId { document, position } in docs.into_iter().map(id) {
                positions.entry(document).or_default().push(position);
            }
        }
        let by_source = "SELECT d.id FROM json_each(?3) AS found CROSS JOIN documents d ON d.id = found.value WHERE {READABLE} ORDER BY d.source";
        let found = json!(Vec::from_iter(positions.keys())).to_string();
        let documents = self.select(by_source, found, |row| rows::id(row, 0))?;
        let chunks = documents.into_iter().flat_map(|document| {
            let mut positions = positions.remove(&document).unwrap_or_default();
            positions.sort_unstable();
            positions.into_iter().map(move |position| ChunkId { document, position })
        });
        Ok(chunks.skip(offset).take(limit).collect())
    }

    fn hits(&self, chunks: &[ChunkId]) -> Result<Vec<Hit>> {
        let select = "SELECT d.source, c.text, c.metadata, d.id IN (SELECT document FROM originals)
            FROM chunks c JOIN documents d ON d.id = c.document WHERE c.document = ?3 ->> 0 AND c.position = ?3 ->> 1 AND {READABLE}";
        let read = |row: &rusqlite::Row<'_>| {
            let metadata = rows::json(row, 2)?;
            Ok(Hit { source: row.get(0)?, text: row.get(1)?, metadata, has_original: row.get(3)? })
        };
        let hit = |chunk: &ChunkId| {
            let key = json!([chunk.document, chunk.position]).to_string();
            self.select(select, key, read)?.pop().context(index::REPAIR)
        };
        chunks.iter().map(hit).collect()
    }

    fn texts(&self, source: &str) -> Result<Vec<String>> {
        let select = "SELECT c.text FROM documents d JOIN chunks c ON c.document = d.id WHERE d.source = ?3 AND {READABLE} ORDER BY c.position";
        self.select(select, source, |row| Ok(row.get(0)?))
    }

    fn original(&self, source: &str) -> Result<Option<Vec<u8>>> {
        let select = "SELECT o.bytes FROM documents d JOIN originals o ON o.document = d.id WHERE d.source = ?3 AND {READABLE}";
        Ok(self.select(select, source, |row| Ok(row.get(0)?))?.pop())
    }

    fn scan_metadata(&self, limit: usize, visit: &mut dyn FnMut(Value)) -> Result<usize> {
        let select = "SELECT c.metadata FROM documents d CROSS JOIN chunks c ON c.document = d.id WHERE {READABLE} ORDER BY d.source, c.position LIMIT ?3";
        let read = |row: &rusqlite::Row<'_>| {
            rows::json(row, 0).map(tables::without_pointer).map(&mut *visit)
        };
        Ok(self.select(select, limit as i64, read)?.len())
    }

    fn has_text(&self) -> Result<bool> {
        let select = "SELECT 1 FROM documents d WHERE d.id NOT IN (SELECT document FROM tables) AND {READABLE} LIMIT ?3";
        Ok(!self.select(select, 1, |_| Ok(()))?.is_empty())
    }

    fn has_tables(&self) -> Result<bool> {
        let select = "SELECT 1 FROM tables t CROSS JOIN documents d ON d.id = t.document WHERE {READABLE} LIMIT ?3";
        Ok(!self.select(select, 1, |_| Ok(()))?.is_empty())
    }

    fn datasets(&self, selection: Selection<'_>) -> Result<Vec<Dataset>> {
        let readable = Datasets::readable(&self.connection, self.collection, &self.principals);
        if migrations::has_names(&self.connection)? {
            readable.find(selection)
        } else {
            Ok(selection.among(readable.named_anew()?))
        }
    }

    fn copy_table(&self, dataset: &Dataset, output: &mut dyn Write) -> Result<()> {
        let select = "SELECT d.id FROM documents d WHERE d.source = ?3 AND {READABLE}";
        let mut ids = self.select(select, &dataset.source, |row| Ok(row.get(0)?))?;
        let key = (ids.pop().context("the table is gone")?, dataset.position);
        rows::copy_table(&self.connection, key, output)
    }
}
