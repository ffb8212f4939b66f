//! The nearest chunks: by an exact scan where few pass the filter, else through an HNSW index.

use anyhow::Result;
use filterc::Filter;

use super::rows::{self, Tables};
use super::sql::Connection;
use super::view::Snapshot;
use crate::model::ChunkId;
use crate::store::ranking::Best;

/// Up to so many chunks, a scan takes about as long as a filtered walk through the index.
const EXACT_UP_TO: i64 = 20_000;
/// How many chunks the index proposes. Their whole vectors then decide the order.
const CANDIDATES: usize = 200;
const SEARCH_WIDTH: usize = 400;
/// The index holds half-precision vectors, and pgvector has none for longer ones.
const MAX_INDEXED_DIMENSIONS: usize = 4_000;
const DISTANCE: &str = "embedding <#> $1::vector";

fn indexed_type(tables: &Tables) -> Option<String> {
    let dimensions = tables.dimensions.filter(|length| *length <= MAX_INDEXED_DIMENSIONS)?;
    Some(format!("halfvec({dimensions})"))
}

/// The statement for the index, once the collection is large enough to use it. Building it over a
/// whole first load is many times faster than adding chunks one by one.
pub fn missing_index(connection: &Connection, tables: &Tables) -> Result<Option<String>> {
    let Some(halfvec) = indexed_type(tables) else { return Ok(None) };
    let Tables { id, chunks, .. } = tables;
    let is_due = format!(
        "SELECT true FROM {chunks} WHERE NOT EXISTS (
            SELECT FROM pg_index WHERE indexrelid = to_regclass('{chunks}_hnsw') AND indisvalid)
        OFFSET {EXACT_UP_TO} LIMIT 1"
    );
    // Concurrently, so that a revocation need not wait for it.
    let statement = format!(
        "CREATE INDEX CONCURRENTLY chunks_{id}_hnsw ON {chunks} USING hnsw ((embedding::{halfvec}) halfvec_ip_ops)"
    );
    Ok(connection.value::<bool>(&is_due, &[])?.map(|_| statement))
}

pub fn build_index(
    session: &Connection,
    Tables { chunks, .. }: &Tables,
    statement: &str,
) -> Result<()> {
    // A stopped build leaves an invalid index. A parallel one needs as much shared memory as it
    // works with, which containers rarely have.
    session.script(&format!(
        "DROP INDEX IF EXISTS {chunks}_hnsw;
        SELECT set_config(name, greatest(setting::bigint, 512 * 1024)::text, false)
            FROM pg_settings WHERE name = 'maintenance_work_mem';
        SET max_parallel_maintenance_workers = 0"
    ))?;
    session.script(statement)
}

pub fn search(
    view: &Snapshot<'_>,
    vector: &[f32],
    filter: &Filter,
    limit: usize,
) -> Result<Vec<ChunkId>> {
    if let Some(halfvec) = indexed_type(&view.tables) {
        if let Some(found) = scan_if_few(view, vector, filter, limit)? {
            return Ok(found);
        } else if let Some(found) = walk_index(view, &halfvec, vector, filter, limit)? {
            return Ok(found);
        }
    }
    let select = format!(
        "SELECT document, position FROM {{PERMITTED}} ORDER BY {DISTANCE}, document, position LIMIT {limit}"
    );
    view.chunks(&select, &[&vector], filter, rows::chunk_id)
}

/// Counts instead of asking the planner, whose estimates for `jsonb` can be off by far.
fn scan_if_few(
    view: &Snapshot<'_>,
    vector: &[f32],
    filter: &Filter,
    limit: usize,
) -> Result<Option<Vec<ChunkId>>> {
    let select = format!(
        "WITH passing AS MATERIALIZED (
            SELECT document, position, {DISTANCE} AS distance FROM {{PERMITTED}} LIMIT {EXACT_UP_TO} + 1)
        SELECT document, position, (SELECT count(*) <= {EXACT_UP_TO} FROM passing)
        FROM passing ORDER BY distance, document, position LIMIT {limit}"
    );
    let found = view.chunks(&select, &[&vector], filter, |row| {
        Ok(row.try_get::<_, bool>(2)?.then_some(rows::chunk_id(row)?))
    })?;
    Ok(found.into_iter().collect())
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
    let select = format!(
        "SELECT document, position, {DISTANCE} FROM {{PERMITTED}}
        ORDER BY embedding::{halfvec} <#> $1::{halfvec} LIMIT {CANDIDATES}"
    );
    let candidates = view.chunks(&select, &[&vector], filter, |row| {
        Ok((rows::chunk_id(row)?, row.try_get::<_, f64>(2)?))
    })?;
    view.connection.script("ROLLBACK TO walk")?;

    let mut best = Best::new(limit);
    for (chunk, distance) in &candidates {
        best.offer(-distance as f32, || *chunk);
    }
    Ok((candidates.len() == CANDIDATES).then(|| best.chunks()))
}
