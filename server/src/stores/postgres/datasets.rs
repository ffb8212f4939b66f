//! Finds tables by their names, by their sources, or page by page.

use anyhow::Result;
use tokio_postgres::Row;

use super::rows;
use super::sql::{Connection, Param, is_storable};
use crate::access::Readers;
use crate::tables::names::{self, Unnamed};
use crate::tables::{Dataset, Name, Selection};

const UNNAMED: &str = "d.source, t.position, t.heading, d.principals";
const TABLES: &str = "filterc.tables t JOIN filterc.documents d ON d.id = t.document";

pub struct Datasets<'a> {
    connection: &'a Connection,
    collection: i64,
    condition: &'static str,
    principals: Vec<String>,
}

impl<'a> Datasets<'a> {
    pub fn readable(connection: &'a Connection, collection: i64, principals: &[String]) -> Self {
        let condition = "d.collection = $1 AND d.principals && $2";
        Self { connection, collection, condition, principals: principals.to_vec() }
    }

    /// Whoever may read them.
    pub fn all(connection: &'a Connection, collection: i64) -> Self {
        Self { connection, collection, condition: "d.collection = $1", principals: Vec::new() }
    }

    pub fn find(&self, selection: Selection<'_>) -> Result<Vec<Dataset>> {
        let (is_selected, argument) = match selection {
            Selection::Named(names) => ("t.name = ANY ($3)", names),
            Selection::Of(sources) => ("d.source = ANY ($3)", sources),
            Selection::Page { .. } => ("true", &[][..]),
        };
        let argument: Vec<_> = argument.iter().filter(|own| is_storable(own)).cloned().collect();
        let (offset, limit) = selection.bounds();
        let sql = format!(
            "SELECT {UNNAMED}, t.name, t.rank FROM {TABLES} WHERE {} AND {is_selected}
            ORDER BY d.source, t.position LIMIT $4 OFFSET $5",
            self.condition
        );
        let params: [&dyn Param; 5] =
            [&self.collection, &self.principals, &argument, &limit, &offset];
        self.connection.all(&sql, &params, |row| {
            let Unnamed { source, position, heading, is_open } = unnamed(row)?;
            let name = Name { text: row.try_get(4)?, rank: row.try_get(5)? };
            Ok(Dataset { source, position, heading, name, is_open })
        })
    }

    /// All of them, with the names that a store from before format 4 lacks.
    pub fn named_anew(&self) -> Result<Vec<Dataset>> {
        let condition = self.condition;
        let sql = format!(
            "SELECT {UNNAMED} FROM {TABLES} WHERE {condition} ORDER BY d.source, t.position"
        );
        let params: [&dyn Param; 2] = [&self.collection, &self.principals];
        Ok(names::give_all(self.connection.all(&sql, &params, unnamed)?))
    }
}

fn unnamed(row: &Row) -> Result<Unnamed> {
    Ok(Unnamed {
        source: row.try_get(0)?,
        position: row.try_get::<_, i32>(1)?.try_into()?,
        heading: rows::json(row, 2)?,
        is_open: rows::readers(row, 3)? == Readers::Everyone,
    })
}

/// For the migration to format 4.
pub fn name_all(connection: &Connection) -> Result<()> {
    let update = "UPDATE filterc.tables SET name = $4, rank = $5
        WHERE document = (SELECT id FROM filterc.documents WHERE collection = $1 AND source = $2) AND position = $3";
    for id in
        connection.all("SELECT id FROM filterc.collections", &[], |row| Ok(row.try_get(0)?))?
    {
        for Dataset { source, position, name, .. } in Datasets::all(connection, id).named_anew()? {
            connection.run(update, &[&id, &source, &(position as i32), &name.text, &name.rank])?;
        }
    }
    Ok(())
}
