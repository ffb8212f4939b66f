//! One user's view: a read-only snapshot, in which every query checks the readers.

use std::io::Write;

use anyhow::{Context, Result};
use filterc::Filter;
use serde_json::Value;
use tokio_postgres::Row;

use super::rows::{self, Tables};
use super::sql::{Connection, Param};
use super::{full_text, similarity};
use crate::access::Identity;
use crate::keywords::Coverage;
use crate::model::{ChunkId, Hit};
use crate::store::View;
use crate::store::pool::Lease;
use crate::tables::Dataset;

const IS_TEXT: &str = "NOT EXISTS (SELECT FROM filterc.tables t WHERE t.document = c.document)";

pub struct Snapshot<'a> {
    pub connection: Lease<'a, Connection>,
    pub tables: Tables,
    principals: Vec<String>,
}

impl<'a> Snapshot<'a> {
    pub fn new(connection: Lease<'a, Connection>, name: &str, who: &Identity) -> Result<Self> {
        let mut principals = who.principals();
        principals.retain(|principal| is_storable(principal));
        Ok(Self { tables: Tables::of(&connection, name)?, connection, principals })
    }

    /// Runs `select`, in which `{PERMITTED}` stands for the chunks, as `c`, that may be read and
    /// pass the filter. It ends in a `WHERE` clause, which alone is `{PASSES}`.
    pub fn each_chunk(
        &self,
        select: &str,
        params: &[&dyn Param],
        filter: &Filter,
        visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let (principals, Tables { id, chunks, .. }) = (params.len() + 1, &self.tables);
        let compiler = filterc_sql::Postgres::new("metadata").table("c");
        let (condition, values) =
            compiler.first_parameter(principals + 1).compile(filter).into_parts();
        let passes = format!(
            "EXISTS (SELECT FROM filterc.documents d WHERE d.id = c.document AND d.collection = {id} AND {}) AND ({condition})",
            readable(principals)
        );
        let select = select.replace("{PERMITTED}", &format!("{chunks} c WHERE {{PASSES}}"));
        let mut params = params.to_vec();
        params.push(&self.principals);
        params.extend(values.iter().map(|value| value as &dyn Param));
        self.connection.each(&select.replace("{PASSES}", &passes), &params, visit)
    }

    pub fn chunks<T>(
        &self,
        select: &str,
        params: &[&dyn Param],
        filter: &Filter,
        read: impl Fn(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.each_chunk(select, params, filter, |row| read(row).map(|item| all.push(item)))?;
        Ok(all)
    }

    /// Runs `select`, in which `{READABLE}` is the condition that the user may read the document
    /// `d`. Its own parameters count from `$3`.
    fn documents<T>(
        &self,
        select: &str,
        params: &[&dyn Param],
        read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let select =
            select.replace("{READABLE}", &format!("d.collection = $1 AND {}", readable(2)));
        let params = [&[&self.tables.id as &dyn Param, &self.principals], params].concat();
        self.connection.all(&select, &params, read)
    }
}

/// Whether the user, whose principals are this parameter, may read the document `d`.
fn readable(parameter: usize) -> String {
    format!("d.principals && ${parameter}")
}

/// PostgreSQL refuses U+0000 even to compare, and ingest refuses it in sources and readers.
fn is_storable(text: &str) -> bool {
    !text.contains('\0')
}

fn bigint(count: usize) -> i64 {
    i64::try_from(count).unwrap_or(i64::MAX)
}

impl View for Snapshot<'_> {
    fn by_keywords(
        &self,
        query: &str,
        filter: &Filter,
        limit: usize,
    ) -> Result<Vec<(ChunkId, Coverage)>> {
        full_text::search(self, query, filter, limit)
    }

    fn by_similarity(&self, vector: &[f32], filter: &Filter, limit: usize) -> Result<Vec<ChunkId>> {
        similarity::search(self, vector, filter, limit)
    }

    fn by_metadata(&self, filter: &Filter, offset: usize, limit: usize) -> Result<Vec<ChunkId>> {
        let select = format!(
            "SELECT document, position FROM {{PERMITTED}} AND {IS_TEXT} ORDER BY source, position OFFSET $1 LIMIT $2"
        );
        self.chunks(&select, &[&bigint(offset), &bigint(limit)], filter, rows::chunk_id)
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
        Ok(self
            .documents(select, &[&source], |row| Ok(row.try_get::<_, Option<_>>(0)?))?
            .pop()
            .flatten())
    }

    fn scan_metadata(&self, limit: usize, visit: &mut dyn FnMut(Value)) -> Result<usize> {
        let select = format!(
            "SELECT metadata_text FROM {{PERMITTED}} AND {IS_TEXT} ORDER BY source, position LIMIT $1"
        );
        let mut count = 0;
        self.each_chunk(&select, &[&bigint(limit)], &Filter::default(), |row| {
            count += 1;
            rows::json(row, 0).map(&mut *visit)
        })?;
        Ok(count)
    }

    fn datasets(&self) -> Result<Vec<Dataset>> {
        let select = "SELECT source, position, heading FROM filterc.tables JOIN filterc.documents d ON id = document
            WHERE {READABLE} ORDER BY source, position";
        self.documents(select, &[], |row| {
            Ok(Dataset {
                source: row.try_get(0)?,
                position: row.try_get::<_, i32>(1)?.try_into()?,
                heading: rows::json(row, 2)?,
            })
        })
    }

    fn has_tables(&self, source: &str) -> Result<bool> {
        let select = "SELECT FROM filterc.tables JOIN filterc.documents d ON id = document WHERE {READABLE} AND source = $3";
        Ok(is_storable(source) && !self.documents(select, &[&source], |_| Ok(()))?.is_empty())
    }

    fn copy_table(&self, dataset: &Dataset, output: &mut dyn Write) -> Result<()> {
        let select = "SELECT id, rows FROM filterc.tables JOIN filterc.documents d ON id = document
            WHERE {READABLE} AND source = $3 AND position = $4";
        let position = dataset.position as i32;
        let mut found =
            self.documents(select, &[&dataset.source, &position], |row| Ok(row.clone()))?;
        let row = found.pop().context("the table is gone")?;
        rows::copy_table(
            &self.connection,
            (row.try_get(0)?, position),
            &dataset.heading,
            row.try_get(1)?,
            output,
        )
    }
}
