//! The store on PostgreSQL with pgvector, in the schema `filterc`.
//!
//! All state is in the database. A view is a read-only snapshot, so it works on a replica, and a
//! commit is one transaction, so every document is whole.

mod connect;
mod full_text;
mod migrations;
mod rows;
mod similarity;
mod sql;
mod view;
mod writer;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::pool::{Lease, Pool};
use super::{Store, View, Writer};
use crate::access::Identity;
use crate::model::{Collection, Document, Entry, Grant};
use connect::Connector;
use rows::Tables;
use sql::Connection;

/// Settings are local to the transaction, which a pooler in front of the database respects.
/// Compiling a large filter to machine code would take longer than running it.
const BEGIN_READING: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
    SET LOCAL jit = off; SET LOCAL statement_timeout = '60s'";
const CANNOT_OPEN: &str = "cannot open the store in PostgreSQL";

pub struct Postgres {
    connector: Connector,
    pool: Pool<Connection>,
}

impl Postgres {
    pub fn open(url: &str) -> Result<Self> {
        Self::connect(url, false).context(CANNOT_OPEN)
    }

    /// Opens the store, making it first if there is none.
    pub fn create(url: &str) -> Result<Self> {
        Self::connect(url, true).context(CANNOT_OPEN)
    }

    fn connect(url: &str, may_create: bool) -> Result<Self> {
        let connector = Connector::new(url)?;
        let connection = connector.connect()?;
        ensure!(
            may_create || migrations::version(&connection)? > 0,
            "there is no store in this database; `filterc-server ingest` makes one"
        );
        migrations::run(&connection)?;
        Ok(Self { connector, pool: Pool::new() })
    }

    /// A connection in a read transaction. Those that a restart has cut are dropped on the way.
    fn read(&self) -> Result<Lease<'_, Connection>> {
        while let Some(connection) = self.pool.idle() {
            if connection.script(BEGIN_READING).is_ok() {
                return Ok(connection);
            }
            connection.close();
        }
        let connection = self.pool.adopt(self.connector.connect()?);
        connection.script(BEGIN_READING)?;
        Ok(connection)
    }
}

impl Store for Postgres {
    fn collections(&self) -> Result<Vec<Collection>> {
        let sql = "SELECT name, principals, model FROM filterc.collections ORDER BY name";
        self.read()?.all(sql, &[], |row| {
            Ok(Collection {
                name: row.try_get(0)?,
                readers: rows::readers(row, 1)?,
                model: rows::json(row, 2)?,
            })
        })
    }

    fn view(&self, collection: &str, who: &Identity) -> Result<Box<dyn View + '_>> {
        Ok(Box::new(view::Snapshot::new(self.read()?, collection, who)?))
    }

    fn entries(&self, collection: &str) -> Result<Vec<Entry>> {
        let connection = self.read()?;
        let sql = format!(
            "SELECT {} FROM filterc.documents WHERE collection = $1 ORDER BY source",
            rows::ENTRY
        );
        connection.all(&sql, &[&Tables::of(&connection, collection)?.id], rows::entry)
    }

    fn document(&self, collection: &str, source: &str) -> Result<Option<Document>> {
        let connection = self.read()?;
        rows::document(&connection, &Tables::of(&connection, collection)?, source)
    }

    fn former_grants(&self, collection: &str) -> Result<BTreeMap<String, Grant>> {
        let connection = self.read()?;
        let sql = "SELECT source, principals, own_readers FROM filterc.former_grants WHERE collection = $1";
        let grants = connection.all(sql, &[&Tables::of(&connection, collection)?.id], |row| {
            Ok((row.try_get(0)?, rows::grant(row, 1)?))
        });
        Ok(grants?.into_iter().collect())
    }

    fn writer(&self) -> Result<Box<dyn Writer + '_>> {
        Ok(Box::new(writer::Exclusive::new(self.connector.connect()?)?))
    }

    fn link_key(&self) -> Result<Vec<u8>> {
        let sql = "SELECT value FROM filterc.settings WHERE name = 'link_key'";
        self.read()?.value(sql, &[])?.context("the store has no key for links")
    }
}
