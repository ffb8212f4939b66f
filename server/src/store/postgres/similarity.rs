//! The nearest chunks: by an exact scan where few pass the filter, else through an HNSW index.

use anyhow::Result;
use filterc::Filter;

use super::rows::{self, Tables};
use super::view::Snapshot;
use crate::model::ChunkId;
use crate::store::ranking::Best;

/// Up to so many chunks, a scan takes about as long as a filtered walk through the index.
pub const EXACT_UP_TO: i64 = 5_000;
/// The index proposes so many more chunks than are wanted. Their whole vectors then decide the order.
const SPARE_CANDIDATES: usize = 50;
const SEARCH_WIDTH: usize = 100;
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
        && are_many(view, filter)?
        && let Some(found) = walk_index(view, &halfvec, vector, filter, limit)?
    {
        return Ok(found);
    }
    let select = format!(
        "SELECT document, position FROM {{PERMITTED}} ORDER BY {DISTANCE}, document, position LIMIT {limit}"
    );
    view.chunks(&select, &[&vector], filter, rows::chunk_id)
}

/// Counts instead of asking the planner, whose estimates for `jsonb` can be off by far.
fn are_many(view: &Snapshot<'_>, filter: &Filter) -> Result<bool> {
    let select = format!("SELECT FROM {{PERMITTED}} OFFSET {EXACT_UP_TO} LIMIT 1");
    Ok(!view.chunks(&select, &[], filter, |_| Ok(()))?.is_empty())
}

/// `None` if the walk gave up early, as it does when the chunks that pass lie far from the query.
fn walk_index(
    view: &Snapshot<'_>,
    halfvec: &str,
    vector: &[f32],
    filter: &Filter,
    limit: usize,
) -> Result<Option<Vec<ChunkId>>> {
    view.connection.script(&format!(
        "SAVEPOINT walk; SET LOCAL enable_sort = off;
        SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL hnsw.ef_search = {SEARCH_WIDTH}"
    ))?;
    let wanted = limit + SPARE_CANDIDATES;
    let select = format!(
        "SELECT document, position, {DISTANCE} FROM {{PERMITTED}}
        ORDER BY embedding::{halfvec} <#> $1::{halfvec} LIMIT {wanted}"
    );
    let candidates = view.chunks(&select, &[&vector], filter, |row| {
        Ok((rows::chunk_id(row)?, row.try_get::<_, f64>(2)?))
    })?;
    view.connection.script("ROLLBACK TO walk")?;

    let mut best = Best::new(limit);
    for (chunk, distance) in &candidates {
        best.offer(-distance as f32, || *chunk);
    }
    Ok((candidates.len() == wanted).then(|| best.items()))
}
