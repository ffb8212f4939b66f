//! Between SQLite rows and our types.

use std::io::Write;

use anyhow::{Context, Result};
use filterc::Canonical;
use rusqlite::{Connection, Params, Row};
use serde::de::DeserializeOwned;

use crate::access::Readers;
use crate::model::{Chunk, Content, Document, Entry, Grant};
use crate::tables::{Name, Table, image};

pub fn all<T>(
    connection: &Connection,
    sql: &str,
    params: impl Params,
    read: impl FnMut(&Row<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    connection.prepare_cached(sql)?.query_and_then(params, read)?.collect()
}

pub fn collection_id(connection: &Connection, name: &str) -> Result<i64> {
    let sql = "SELECT id FROM collections WHERE name = ?1";
    let id = all(connection, sql, [name], |row| Ok(row.get(0)?))?.pop();
    id.with_context(|| format!("there is no collection {name:?}"))
}

pub fn json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Result<T> {
    Ok(serde_json::from_str(&row.get::<_, String>(column)?)?)
}

pub fn id(row: &Row<'_>, column: usize) -> Result<u64> {
    Ok(row.get::<_, i64>(column)?.try_into()?)
}

pub fn readers(row: &Row<'_>, column: usize) -> Result<Readers> {
    Ok(Readers::from_principals(json(row, column)?))
}

pub const ENTRY: &str = "source, principals, own_readers, origin, fingerprint";

pub fn entry(row: &Row<'_>) -> Result<Entry> {
    let grant = Grant { readers: readers(row, 1)?, is_own: row.get(2)? };
    Ok(Entry { source: row.get(0)?, grant, origin: row.get(3)?, fingerprint: row.get(4)? })
}

/// Writes a table's image.
pub fn copy_table(connection: &Connection, key: (i64, u32), output: &mut dyn Write) -> Result<()> {
    let sql =
        "SELECT heading, rows FROM tables WHERE document = ?1 AND position = ?2 AND rows <> ''";
    let convert = |row: &Row<'_>| image::from_json(&json(row, 0)?, row.get_ref(1)?.as_str()?);
    if let Some(image) = all(connection, sql, key, convert)?.pop() {
        return Ok(output.write_all(&image)?);
    }
    let sql = "SELECT bytes FROM table_pieces WHERE document = ?1 AND position = ?2 ORDER BY piece";
    all(connection, sql, key, |row| Ok(output.write_all(row.get_ref(0)?.as_blob()?)?)).map(drop)
}

pub fn entries(connection: &Connection, collection: i64) -> Result<Vec<Entry>> {
    let sql = format!("SELECT {ENTRY} FROM documents WHERE collection = ?1 ORDER BY source");
    all(connection, &sql, [collection], entry)
}

pub fn document(
    connection: &Connection,
    collection: i64,
    source: &str,
    has_names: bool,
) -> Result<Option<Document>> {
    let sql = format!(
        "SELECT {ENTRY}, id, bytes FROM documents LEFT JOIN originals ON document = id WHERE collection = ?1 AND source = ?2"
    );
    let mut found = all(connection, &sql, (collection, source), |row| {
        Ok((entry(row)?, id(row, 5)?, row.get(6)?))
    })?;
    let Some((entry, id, original)) = found.pop() else { return Ok(None) };
    let name = if has_names { "name, rank" } else { "NULL, NULL" };
    let sql = format!(
        "SELECT position, heading, {name} FROM tables WHERE document = ?1 ORDER BY position"
    );
    let tables = all(connection, &sql, [id as i64], |row| {
        let mut image = Vec::new();
        copy_table(connection, (id as i64, row.get(0)?), &mut image)?;
        let name =
            row.get::<_, Option<_>>(2)?.zip(row.get(3)?).map(|(text, rank)| Name { text, rank });
        Ok(Table { heading: json(row, 1)?, image, name })
    })?;
    let chunks = chunks(connection, id)?;
    Ok(Some(Document { entry, content: Content { chunks, tables, original } }))
}

pub fn chunks(connection: &Connection, document: u64) -> Result<Vec<Chunk>> {
    let sql = "SELECT text, metadata, vector FROM chunks WHERE document = ?1 ORDER BY position";
    all(connection, sql, [document as i64], |row| {
        let vector = row.get_ref(2)?.as_blob_or_null()?.map(|bytes| from_bytes(bytes).collect());
        Ok(Chunk { text: row.get(0)?, metadata: Canonical::new(json(row, 1)?)?, vector })
    })
}

/// The index may hold documents that this database does not: those past the last id, and the retired.
pub fn ghosts(connection: &Connection, collection: i64) -> Result<Ghosts> {
    let sql = "SELECT document FROM retired WHERE collection = ?1 ORDER BY document";
    let retired = all(connection, sql, [collection], |row| id(row, 0))?;
    Ok(Ghosts { last_id: last_id(connection)?, retired })
}

pub fn last_id(connection: &Connection) -> Result<u64> {
    let sql = "SELECT seq FROM sqlite_sequence WHERE name = 'documents'";
    Ok(all(connection, sql, [], |row| id(row, 0))?.pop().unwrap_or(0))
}

/// Documents that may be in the index, but not in the database.
pub struct Ghosts {
    pub last_id: u64,
    /// In order.
    pub retired: Vec<u64>,
}

pub fn to_bytes(vector: &[f32]) -> Vec<u8> {
    vector.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn from_bytes(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().map(|value| f32::from_le_bytes(*value))
}
