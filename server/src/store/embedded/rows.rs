//! Between SQLite rows and our types.

use std::io::Write;

use anyhow::Result;
use filterc::Canonical;
use rusqlite::{Connection, Params, Row};
use serde::de::DeserializeOwned;

use crate::access::Readers;
use crate::model::{Chunk, Content, Document, Entry, Grant};
use crate::tables::{Table, image};
use filterc_documents::Heading;

pub fn all<T>(
    connection: &Connection,
    sql: &str,
    params: impl Params,
    mut read: impl FnMut(&Row<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut statement = connection.prepare_cached(sql)?;
    let (mut rows, mut all) = (statement.query(params)?, Vec::new());
    while let Some(row) = rows.next()? {
        all.push(read(row)?);
    }
    Ok(all)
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

/// From the columns `principals, own_readers`.
pub fn grant(row: &Row<'_>, column: usize) -> Result<Grant> {
    Ok(Grant { readers: readers(row, column)?, is_own: row.get(column + 1)? })
}

pub const ENTRY: &str = "source, principals, own_readers, origin, fingerprint";

pub fn entry(row: &Row<'_>) -> Result<Entry> {
    Ok(Entry {
        source: row.get(0)?,
        grant: grant(row, 1)?,
        origin: row.get(3)?,
        fingerprint: row.get(4)?,
    })
}

/// `json` is the column `rows`.
pub fn copy_table(
    connection: &Connection,
    (document, position): (i64, u32),
    heading: &Heading,
    json: &str,
    output: &mut dyn Write,
) -> Result<()> {
    if !json.is_empty() {
        return Ok(output.write_all(&image::from_json(heading, json)?)?);
    }
    let sql = "SELECT bytes FROM table_pieces WHERE document = ?1 AND position = ?2 ORDER BY piece";
    all(connection, sql, (document, position), |row| {
        Ok(output.write_all(row.get_ref(0)?.as_blob()?)?)
    })
    .map(drop)
}

pub fn entries(connection: &Connection, collection: i64) -> Result<Vec<Entry>> {
    let sql = format!("SELECT {ENTRY} FROM documents WHERE collection = ?1 ORDER BY source");
    all(connection, &sql, [collection], entry)
}

pub fn document(
    connection: &Connection,
    collection: i64,
    source: &str,
) -> Result<Option<Document>> {
    let sql = format!(
        "SELECT {ENTRY}, id, bytes FROM documents LEFT JOIN originals ON document = id WHERE collection = ?1 AND source = ?2"
    );
    let mut found = all(connection, &sql, (collection, source), |row| {
        Ok((entry(row)?, id(row, 5)?, row.get(6)?))
    })?;
    let Some((entry, id, original)) = found.pop() else { return Ok(None) };
    let sql = "SELECT position, heading, rows FROM tables WHERE document = ?1 ORDER BY position";
    let tables = all(connection, sql, [id as i64], |row| {
        let (heading, mut image) = (json(row, 1)?, Vec::new());
        copy_table(
            connection,
            (id as i64, row.get(0)?),
            &heading,
            row.get_ref(2)?.as_str()?,
            &mut image,
        )?;
        Ok(Table { heading, image })
    })?;
    let chunks = chunks(connection, id)?;
    Ok(Some(Document { entry, content: Content { chunks, tables, original } }))
}

pub fn chunks(connection: &Connection, document: u64) -> Result<Vec<Chunk>> {
    all(
        connection,
        "SELECT text, metadata, vector FROM chunks WHERE document = ?1 ORDER BY position",
        [document as i64],
        |row| {
            let vector = row
                .get::<_, Option<Vec<u8>>>(2)?
                .map(|bytes| super::vectors::from_bytes(&bytes).collect());
            Ok(Chunk { text: row.get(0)?, metadata: Canonical::new(json(row, 1)?)?, vector })
        },
    )
}

/// The index may hold documents that this database does not: those past the last id, and the retired.
pub fn ghosts(connection: &Connection, collection: i64) -> Result<super::index::Ghosts> {
    let retired = all(
        connection,
        "SELECT document FROM retired WHERE collection = ?1 ORDER BY document",
        [collection],
        |row| id(row, 0),
    )?;
    Ok(super::index::Ghosts { last_id: last_id(connection)?, retired })
}

pub fn last_id(connection: &Connection) -> Result<u64> {
    let sql = "SELECT seq FROM sqlite_sequence WHERE name = 'documents'";
    Ok(all(connection, sql, [], |row| id(row, 0))?.pop().unwrap_or(0))
}
