//! Between PostgreSQL's rows and our types.

use std::io::Write;

use anyhow::{Context, Result};
use filterc::Canonical;
use serde::de::DeserializeOwned;
use tokio_postgres::Row;

use super::sql::{Connection, Param};
use crate::access::Readers;
use crate::embedding::Model;
use crate::model::{Chunk, ChunkId, Content, Document, Entry, Grant};
use crate::tables::{Name, Table, image};

pub const ENTRY: &str = "source, principals, own_readers, origin, fingerprint";

/// Where a collection lies. The names hold its id, and nothing that a user wrote.
pub struct Tables {
    pub id: i64,
    pub chunks: String,
    pub counts: String,
    pub dimensions: Option<usize>,
}

impl Tables {
    pub fn of(connection: &Connection, name: &str) -> Result<Self> {
        let sql = "SELECT id, model FROM filterc.collections WHERE name = $1";
        let mut found = connection.all(sql, &[&name], |row| {
            let id = row.try_get(0)?;
            Ok(Self {
                id,
                chunks: format!("filterc.chunks_{id}"),
                counts: format!("filterc.counts_{id}"),
                dimensions: json::<Option<Model>>(row, 1)?.as_ref().map(Model::dimensions),
            })
        })?;
        found.pop().with_context(|| format!("there is no collection {name:?}"))
    }
}

pub fn json<T: DeserializeOwned>(row: &Row, column: usize) -> Result<T> {
    Ok(serde_json::from_str(row.try_get(column)?)?)
}

pub fn readers(row: &Row, column: usize) -> Result<Readers> {
    Ok(Readers::from_principals(row.try_get::<_, Vec<_>>(column)?.into_iter().collect()))
}

/// From the columns of [`ENTRY`].
pub fn entry(row: &Row) -> Result<Entry> {
    let grant = Grant { readers: readers(row, 1)?, is_own: row.try_get(2)? };
    Ok(Entry {
        source: row.try_get(0)?,
        grant,
        origin: row.try_get(3)?,
        fingerprint: row.try_get(4)?,
    })
}

/// From the columns `document, position`.
pub fn chunk_id(row: &Row) -> Result<ChunkId> {
    let document = row.try_get::<_, i64>(0)?.try_into()?;
    Ok(ChunkId { document, position: row.try_get::<_, i32>(1)?.try_into()? })
}

/// Writes a table's image.
pub fn copy_table(connection: &Connection, key: (i64, i32), output: &mut dyn Write) -> Result<()> {
    let key: [&dyn Param; 2] = [&key.0, &key.1];
    let sql = "SELECT heading, rows FROM filterc.tables WHERE document = $1 AND position = $2 AND rows <> ''";
    let convert = |row: &Row| image::from_json(&json(row, 0)?, row.try_get(1)?);
    if let Some(image) = connection.all(sql, &key, convert)?.pop() {
        return Ok(output.write_all(&image)?);
    }
    let sql = "SELECT bytes FROM filterc.table_pieces WHERE document = $1 AND position = $2 ORDER BY piece";
    connection.each(sql, &key, |row| Ok(output.write_all(row.try_get(0)?)?))
}

pub fn document(
    connection: &Connection,
    tables: &Tables,
    source: &str,
    has_names: bool,
) -> Result<Option<Document>> {
    let sql = format!(
        "SELECT {ENTRY}, id, original FROM filterc.documents WHERE collection = $1 AND source = $2"
    );
    let mut found = connection.all(&sql, &[&tables.id, &source], |row| {
        Ok((entry(row)?, row.try_get::<_, i64>(5)?, row.try_get(6)?))
    })?;
    let Some((entry, id, original)) = found.pop() else { return Ok(None) };

    let sql = format!(
        "SELECT content, metadata_text, embedding::real[] FROM {} WHERE document = $1 ORDER BY position",
        tables.chunks
    );
    let chunks = connection.all(&sql, &[&id], |row| {
        let metadata = Canonical::new(json(row, 1)?)?;
        Ok(Chunk { text: row.try_get(0)?, metadata, vector: row.try_get(2)? })
    })?;
    let name = if has_names { "name, rank" } else { "NULL::text, NULL::integer" };
    let sql = format!(
        "SELECT position, heading, {name} FROM filterc.tables WHERE document = $1 ORDER BY position"
    );
    let mut tables = Vec::new();
    for row in connection.all(&sql, &[&id], |row| Ok(row.clone()))? {
        let mut image = Vec::new();
        copy_table(connection, (id, row.try_get(0)?), &mut image)?;
        let name = row
            .try_get::<_, Option<_>>(2)?
            .zip(row.try_get(3)?)
            .map(|(text, rank)| Name { text, rank });
        tables.push(Table { heading: json(&row, 1)?, image, name });
    }
    Ok(Some(Document { entry, content: Content { chunks, tables, original } }))
}
