//! Rewrites the files in which removed documents linger.

use std::path::Path;

use anyhow::{Result, ensure};
use rusqlite::Connection;
use tantivy::indexer::NoMergePolicy;

use super::index;

/// Tantivy only marks a document as deleted. Its terms go when its segment is merged.
pub fn from_index(folder: &Path) -> Result<()> {
    let index = index::open_to_write(folder)?;
    let mut writer = index::writer(&index)?;
    writer.set_merge_policy(Box::new(NoMergePolicy));
    let segments = index.searchable_segment_metas()?.into_iter();
    let marked: Vec<_> = segments.filter(|meta| meta.has_deletes()).map(|meta| meta.id()).collect();
    for segment in marked {
        writer.merge(&[segment]).wait()?;
    }
    writer.wait_merging_threads()?;
    index::remove_unused_files(folder, &index)
}

/// `secure_delete` would miss the copies that moving rows between pages leaves behind.
pub fn from_database(connection: &Connection) -> Result<()> {
    connection.execute_batch("VACUUM")?;
    let is_blocked: bool =
        connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
    ensure!(
        !is_blocked,
        "a reader kept the removed text from being erased; the next run tries again"
    );
    Ok(())
}
