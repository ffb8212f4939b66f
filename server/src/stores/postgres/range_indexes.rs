//! A btree for each field of numbers or dates, which a range needs and the GIN index cannot give.

use std::collections::BTreeSet;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::rows::Tables;
use super::sql::Connection;
use crate::model::Document;

const MAX_INDEXES: usize = 16;
/// The fields are those of so many of the newest chunks.
const SAMPLE: usize = 5_000;
/// A btree refuses rows whose value takes 2,700 bytes. This much JSON never does.
const MAX_VALUE_BYTES: usize = 400;

pub fn name(tables: &Tables, field: &str, is_text: bool) -> String {
    let hash = hex::encode(&Sha256::digest(field)[..8]);
    format!("chunks_{}_{}_{hash}", tables.id, if is_text { "text" } else { "number" })
}

/// The names and definitions of those that the collection should have, the commonest field first.
pub fn wanted(connection: &Connection, tables: &Tables) -> Result<Vec<(String, String)>> {
    let chunks = &tables.chunks;
    let select = format!(
        "SELECT key, quote_literal(key), jsonb_typeof(value) = 'string'
        FROM (SELECT metadata FROM {chunks} ORDER BY document DESC LIMIT {SAMPLE}) newest, jsonb_each(metadata)
        WHERE key <> 'source' AND (jsonb_typeof(value) = 'number' OR value::text ~ '^\"[0-9]{{4}}')
        GROUP BY 1, 2, 3 ORDER BY count(*) DESC, 1"
    );
    let fields: Vec<(String, String, bool)> = connection
        .all(&select, &[], |row| Ok((row.try_get(0)?, row.try_get(1)?, row.try_get(2)?)))?;
    let own = format!(
        "SELECT count(*) FROM pg_indexes WHERE schemaname = 'filterc' AND indexname ~ '^chunks_{}_(text|number)_'",
        tables.id
    );
    let mut room =
        MAX_INDEXES.saturating_sub(connection.value::<i64>(&own, &[])?.unwrap_or(0) as usize);

    let mut wanted = Vec::new();
    for (field, literal, is_text) in fields {
        let name = name(tables, &field, is_text);
        let is_long = format!(
            "SELECT true FROM {chunks} WHERE octet_length((metadata -> $1)::text) > {MAX_VALUE_BYTES} LIMIT 1"
        );
        if room > 0
            && !has_index(connection, &name)?
            && connection.value::<bool>(&is_long, &[&field])?.is_none()
        {
            let key = if is_text {
                format!("(metadata ->> {literal}) COLLATE \"C\"")
            } else {
                format!("(metadata -> {literal})")
            };
            wanted.push((name, format!("({key})")));
            room -= 1;
        }
    }
    Ok(wanted)
}

/// The fields whose indexes would refuse one of these documents.
pub fn too_long(documents: &[Document]) -> BTreeSet<&String> {
    let chunks = documents.iter().flat_map(|document| &document.content.chunks);
    let fields = chunks.filter_map(|chunk| chunk.metadata.as_value().as_object()).flatten();
    let long = fields.filter(|(_, value)| {
        (value.is_string() || value.is_array() || value.is_object())
            && value.to_string().len() > MAX_VALUE_BYTES
    });
    long.map(|(field, _)| field).collect()
}

/// A stopped build leaves an invalid one.
pub fn has_index(connection: &Connection, name: &str) -> Result<bool> {
    let select = "SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass('filterc.' || $1)";
    Ok(connection.value(select, &[&name])? == Some(true))
}
