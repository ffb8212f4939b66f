//! The searches and look-ups on a snapshot.

use std::io::Write;

use anyhow::{Context, Result};
use filterc::Filter;
use serde_json::Value;

use super::datasets::Datasets;
use super::snapshot::Snapshot;
use super::sql::is_storable;
use super::{full_text, migrations, rows, similarity};
use crate::model::{ChunkId, Hit};
use crate::stores::{KeywordHit, View};
use crate::tables::{self, Dataset, Selection};

fn bigint(count: usize) -> i64 {
    i64::try_from(count).unwrap_or(i64::MAX)
}

impl View for Snapshot<'_> {
    fn by_keywords(&self, query: &str, filter: &Filter, limit: usize) -> Result<Vec<KeywordHit>> {
        full_text::search(self, query, filter, limit)
    }

    fn by_similarity(&self, vector: &[f32], filter: &Filter, limit: usize) -> Result<Vec<ChunkId>> {
        similarity::search(self, vector, filter, limit)
    }

    fn by_metadata(&self, filter: &Filter, offset: usize, limit: usize) -> Result<Vec<ChunkId>> {
        let select = "SELECT document, position FROM {PERMITTED} ORDER BY source, position OFFSET $1 LIMIT $2";
        self.chunks(select, &[&bigint(offset), &bigint(limit)], filter, rows::chunk_id)
    }

    fn hits(&self, chunks: &[ChunkId]) -> Result<Vec<Hit>> {
        let documents: Vec<_> = chunks.iter().map(|chunk| chunk.document as i64).collect();
        let positions: Vec<_> = chunks.iter().map(|chunk| chunk.position as i32).collect();
        let select = format!(
            "SELECT d.source, c.content, c.metadata_text, d.original IS NOT NULL
            FROM unnest($3, $4) WITH ORDINALITY AS wanted (document, position, rank)
            JOIN {} c USING (document, position) JOIN filterc.documents d ON d.id = c.document
            WHERE {{READABLE}} ORDER BY rank",
            self.tables.chunks
        );
        self.documents(&select, &[&documents, &positions], |row| {
            Ok(Hit {
                source: row.try_get(0)?,
                text: row.try_get(1)?,
                metadata: rows::json(row, 2)?,
                has_original: row.try_get(3)?,
            })
        })
    }

    fn texts(&self, source: &str) -> Result<Vec<String>> {
        if !is_storable(source) {
            return Ok(Vec::new());
        }
        let select = "SELECT content FROM {PERMITTED} AND source = $1 ORDER BY position";
        self.chunks(select, &[&source], &Filter::default(), |row| Ok(row.try_get(0)?))
    }

    fn original(&self, source: &str) -> Result<Option<Vec<u8>>> {
        let select = "SELECT original FROM filterc.documents d WHERE {READABLE} AND source = $3";
        Ok(self.documents(select, &[&source], |row| Ok(row.try_get(0)?))?.pop().flatten())
    }

    fn scan_metadata(&self, limit: usize, visit: &mut dyn FnMut(Value)) -> Result<usize> {
        let select = "SELECT metadata_text FROM {PERMITTED} ORDER BY source, position LIMIT $1";
        let mut count = 0;
        self.each_chunk(select, &[&bigint(limit)], &Filter::default(), |row| {
            count += 1;
            rows::json(row, 0).map(tables::without_pointer).map(&mut *visit)
        })?;
        Ok(count)
    }

    fn has_text(&self) -> Result<bool> {
        let select = "SELECT FROM filterc.documents d WHERE {READABLE}
            AND NOT EXISTS (SELECT FROM filterc.tables WHERE document = d.id) LIMIT 1";
        Ok(!self.documents(select, &[], |_| Ok(()))?.is_empty())
    }

    fn has_tables(&self) -> Result<bool> {
        let select = "SELECT FROM filterc.tables JOIN filterc.documents d ON id = document WHERE {READABLE} LIMIT 1";
        Ok(!self.documents(select, &[], |_| Ok(()))?.is_empty())
    }

    fn datasets(&self, selection: Selection<'_>) -> Result<Vec<Dataset>> {
        let readable = Datasets::readable(&self.connection, self.tables.id, &self.principals);
        if migrations::has_names(&self.connection)? {
            readable.find(selection)
        } else {
            Ok(selection.among(readable.named_anew()?))
        }
    }

    fn copy_table(&self, dataset: &Dataset, output: &mut dyn Write) -> Result<()> {
        let select = "SELECT id FROM filterc.documents d WHERE {READABLE} AND source = $3";
        let id = self.documents(select, &[&dataset.source], |row| Ok(row.try_get(0)?))?.pop();
        let key = (id.context("the table is gone")?, dataset.position as i32);
        rows::copy_table(&self.connection, key, output)
    }
}
