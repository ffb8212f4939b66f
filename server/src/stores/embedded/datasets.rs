//! Finds tables by their names, by their sources, or page by page.

use anyhow::Result;
use rusqlite::{Connection, Row};
use serde_json::json;

use super::rows;
use crate::access::Readers;
use crate::tables::names::{self, Unnamed};
use crate::tables::{Dataset, Name, Selection};

/// The documents that the user may read, as `d`. It binds the collection and the principals.
pub const READABLE: &str = "d.collection = ?1 AND EXISTS (
    SELECT 1 FROM json_each(d.principals) WHERE value IN (SELECT value FROM json_each(?2)))";
const ANY: &str = "d.collection = ?1 AND ?2 IS NULL";
const UNNAMED: &str = "d.source, t.position, t.heading, d.principals";

pub struct Datasets<'a> {
    connection: &'a Connection,
    collection: i64,
    condition: &'static str,
    principals: Option<String>,
}

impl<'a> Datasets<'a> {
    pub fn readable(connection: &'a Connection, collection: i64, principals: &[String]) -> Self {
        let principals = Some(json!(principals).to_string());
        Self { connection, collection, condition: READABLE, principals }
    }

    /// Whoever may read them.
    pub fn all(connection: &'a Connection, collection: i64) -> Self {
        Self { connection, collection, condition: ANY, principals: None }
    }

    pub fn find(&self, selection: Selection<'_>) -> Result<Vec<Dataset>> {
        let by_table = "tables t CROSS JOIN documents d ON d.id = t.document";
        let by_document = "documents d CROSS JOIN tables t ON d.id = t.document";
        let (tables, is_selected, argument) = match selection {
            Selection::Named(names) => {
                (by_table, "t.name IN (SELECT value FROM json_each(?3))", names)
            }
            Selection::Of(sources) => {
                (by_document, "d.source IN (SELECT value FROM json_each(?3))", sources)
            }
            Selection::Page { .. } => (by_document, "?3 NOT NULL", &[][..]),
        };
        let (offset, limit) = selection.bounds();
        let sql = format!(
            "SELECT {UNNAMED}, t.name, t.rank FROM {tables} WHERE {} AND {is_selected}
            ORDER BY d.source, t.position LIMIT ?4 OFFSET ?5",
            self.condition
        );
        let params =
            (self.collection, &self.principals, json!(argument).to_string(), limit, offset);
        rows::all(self.connection, &sql, params, |row| {
            let Unnamed { source, position, heading, is_open } = unnamed(row)?;
            let name = Name { text: row.get(4)?, rank: row.get(5)? };
            Ok(Dataset { source, position, heading, name, is_open })
        })
    }

    /// All of them, with the names that a store from before format 4 lacks.
    pub fn named_anew(&self) -> Result<Vec<Dataset>> {
        let sql = format!(
            "SELECT {UNNAMED} FROM tables t CROSS JOIN documents d ON d.id = t.document WHERE {}
            ORDER BY d.source, t.position",
            self.condition
        );
        let params = (self.collection, &self.principals);
        Ok(names::give_all(rows::all(self.connection, &sql, params, unnamed)?))
    }
}

fn unnamed(row: &Row<'_>) -> Result<Unnamed> {
    Ok(Unnamed {
        source: row.get(0)?,
        position: row.get(1)?,
        heading: rows::json(row, 2)?,
        is_open: rows::readers(row, 3)? == Readers::Everyone,
    })
}

/// For the migration to format 4.
pub fn name_all(connection: &Connection) -> Result<()> {
    let update = "UPDATE tables SET name = ?4, rank = ?5
        WHERE document = (SELECT id FROM documents WHERE collection = ?1 AND source = ?2) AND position = ?3";
    for id in rows::all(connection, "SELECT id FROM collections", [], |row| Ok(row.get(0)?))? {
        for Dataset { source, position, name, .. } in Datasets::all(connection, id).named_anew()? {
            connection
                .prepare_cached(update)?
                .execute((id, source, position, name.text, name.rank))?;
        }
    }
    Ok(())
}
