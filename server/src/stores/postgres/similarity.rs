//! The nearest chunks: by an exact scan where few pass the filter, else through an HNSW index.

use anyhow::Result;
use filterc::Filter;

use super::lexemes::Counts;
use super::rows::{self, Tables};
use super::snapshot::Snapshot;
use crate::model::ChunkId;
use crate::stores::ranking::Best;

/// A collection with more chunks gets indexes for vectors and ranges.
pub const INDEXED_FROM: i64 = 5_000;
/// Up to so many chunks, a scan takes about as long as a filtered walk through the index.
const EXACT_UP_TO: f64 = 4_500.0;
/// So many chunks tell what share of all passes a filter.
const SAMPLE: f64 = 600.0;
/// The index must propose so many more chunks than are wanted. Their whole vectors decide the order.
const SPARE: usize = 10;
/// The least width of a walk, and the most that pgvector takes.
const WIDTHS: [f64; 2] = [100.0, 1_000.0];
/// Far from the query, the index finds the nearest less surely, and must propose more.
const FAR_WIDTH: usize = 400;
const FAR_SPARE: usize = 200;
/// The index holds half-precision vectors, and pgvector has none for longer ones.
const MAX_INDEXED_DIMENSIONS: usize = 4_000;
const DISTANCE: &str = "embedding <#> $1::vector";

fn indexed_type(tables: &Tables) -> Option<String> {
    let dimensions = tables.dimensions.filter(|length| *length <= MAX_INDEXED_DIMENSIONS)?;
    Some(format!("halfvec({dimensions})"))
}

/// Its name and definition.
pub fn index(tables: &Tables) -> Option<(String, String)> {
    let definition = format!("USING hnsw ((embedding::{}) halfvec_ip_ops)", indexed_type(tables)?);
    Some((format!("chunks_{}_hnsw", tables.id), definition))
}

pub fn search(
    view: &Snapshot<'_>,
    vector: &[f32],
    filter: &Filter,
    limit: usize,
) -> Result<Vec<ChunkId>> {
    if let Some(halfvec) = indexed_type(&view.tables)
        && let Some(share) = share_if_many(view, filter)?
    {
        let walk = Walk { view, halfvec, vector, filter, limit };
        let width = (1.5 * (limit + SPARE) as f64 / share).max(WIDTHS[0]);
        if width <= WIDTHS[1]
            && let Some(found) = walk.take(width as usize, "off", SPARE)?
        {
            return Ok(found);
        } else if let Some(found) = walk.take(FAR_WIDTH, "relaxed_order", FAR_SPARE)? {
            return Ok(found);
        }
    }
    let select = format!(
        "SELECT document, position FROM {{PERMITTED}} ORDER BY {DISTANCE}, document, position LIMIT {limit}"
    );
    view.chunks(&select, &[&vector], filter, rows::chunk_id)
}

/// The share of the chunks that pass, if they are too many for a scan. It comes from a sample, since
/// the planner's estimates for `jsonb` can be off by far.
fn share_if_many(view: &Snapshot<'_>, filter: &Filter) -> Result<Option<f64>> {
    let chunks = Counts::load(&view.connection, &view.tables, std::iter::empty())?.chunks();
    if chunks <= INDEXED_FROM {
        return Ok(None);
    }
    let table = &view.tables.chunks;
    let percent = 100.0 * SAMPLE / chunks as f64;
    let select = format!(
        "SELECT count(*) FROM {table} c TABLESAMPLE SYSTEM ({percent}) REPEATABLE (1) WHERE {{PASSES}}"
    );
    let passing = view.chunks(&select, &[], filter, |row| Ok(row.try_get::<_, i64>(0)?))?;
    let share = passing.iter().sum::<i64>() as f64 / SAMPLE;
    Ok((share * chunks as f64 > EXACT_UP_TO).then_some(share))
}

struct Walk<'a> {
    view: &'a Snapshot<'a>,
    halfvec: String,
    vector: &'a [f32],
    filter: &'a Filter,
    limit: usize,
}

impl Walk<'_> {
    /// `None` if too few of the chunks on its way pass, as when those lie far from the query.
    fn take(&self, width: usize, iteration: &str, spare: usize) -> Result<Option<Vec<ChunkId>>> {
        let Self { view, halfvec, vector, filter, limit } = self;
        view.connection.script(&format!(
            "SAVEPOINT walk; SET LOCAL enable_sort = off;
            SET LOCAL hnsw.iterative_scan = {iteration}; SET LOCAL hnsw.ef_search = {width}"
        ))?;
        let select = format!(
            "SELECT document, position, {DISTANCE} FROM {{PERMITTED}}
            ORDER BY embedding::{halfvec} <#> $1::{halfvec} LIMIT {limit} + {spare}"
        );
        let candidates = view.chunks(&select, &[vector], filter, |row| {
            Ok((rows::chunk_id(row)?, row.try_get::<_, f64>(2)?))
        })?;
        view.connection.script("ROLLBACK TO walk")?;

        let mut best = Best::new(*limit);
        for (chunk, distance) in &candidates {
            best.offer(-distance as f32, || *chunk);
        }
        Ok((candidates.len() == limit + spare).then(|| best.items()))
    }
}
