//! The store on PostgreSQL with pgvector, in the schema `filterc`.
//!
//! All state is in the database. A view is a read-only snapshot, so it works on a replica, and a
//! commit is one transaction, so every document is whole.

mod connect;
mod full_text;
mod migrations;
mod rows;
mod session;
mod similarity;
mod sql;
mod view;
mod writer;

use anyhow::{Context, Result, ensure};

use super::pool::{Lease, Pool};
use super::{Notes, Store, Turn, View, Writer};
use crate::access::Identity;
use crate::model::{Collection, Document, Entry};
use connect::Connector;
use rows::Tables;
use session::Session;
use sql::Connection;

/// Settings are local to the transaction, which a pooler in front of the database respects.
/// Compiling a large filter to machine code would take longer than running it.
const BEGIN_READING: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
    SET LOCAL jit = off; SET LOCAL statement_timeout = '60s'";
/// An advisory lock: "filterc" in ASCII, then a number.
const TURN: i64 = 0x6669_6c74_6572_6303;
const CANNOT_OPEN: &str = "cannot open the store in PostgreSQL";

pub struct Postgres {
    connector: Connector,
    pool: Pool<Connection>,
    /// A run takes the writer for each commit, and should not connect for each.
    sessions: Pool<Session>,
}

impl Postgres {
    pub fn is_at(url: &str) -> Result<bool> {
        let version = || migrations::version(&Connector::new(url)?.connect()?);
        Ok(version().context(CANNOT_OPEN)? > 0)
    }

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
        if migrations::version(&connection)? == 0 {
            ensure!(
                may_create,
                "there is no store in this database; `filterc-server ingest` makes one"
            );
            migrations::run(&connection)?;
        }
        let pool = Pool::new();
        drop(pool.adopt(connection));
        Ok(Self { connector, pool, sessions: Pool::new() })
    }

    fn session(&self) -> Result<Lease<'_, Session>> {
        while let Some(session) = self.sessions.idle() {
            if session.script("SELECT").is_ok() {
                return Ok(session);
            }
            session.close();
        }
        Ok(self.sessions.adopt(Session::new(self.connector.connect()?)?))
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

    fn notes(&self, collection: &str) -> Result<Notes> {
        let connection = self.read()?;
        let sql = format!(
            "SELECT key, value FROM {} WHERE collection = $1",
            migrations::notes(&connection)?
        );
        let notes = connection.all(&sql, &[&Tables::of(&connection, collection)?.id], |row| {
            Ok((row.try_get(0)?, row.try_get(1)?))
        });
        Ok(notes?.into_iter().collect())
    }

    fn note(&self, collection: &str, key: &str) -> Result<Option<String>> {
        let connection = self.read()?;
        let notes = migrations::notes(&connection)?;
        let sql = format!("SELECT value FROM {notes} WHERE collection = $1 AND key = $2");
        connection.value(&sql, &[&Tables::of(&connection, collection)?.id, &key])
    }

    fn writer(&self) -> Result<Box<dyn Writer + '_>> {
        Ok(Box::new(writer::Exclusive::new(self.session()?)?))
    }

    fn try_turn(&self) -> Result<Option<Turn<'_>>> {
        let session = self.session()?;
        Ok(session.try_lock(TURN)?.then(|| Box::new(session) as Turn<'_>))
    }

    fn tidy(&self, collection: &str) -> Result<()> {
        let mut tables = vec![
            "filterc.documents, filterc.tables, filterc.table_pieces, filterc.notes".to_owned(),
        ];
        if self.collections()?.iter().any(|existing| existing.name == collection) {
            let Tables { chunks, counts, .. } = Tables::of(&*self.read()?, collection)?;
            tables.extend([chunks, counts]);
        }
        // Vacuuming also merges the GIN indexes' pending entries, which every search would scan.
        self.session()?
            .script(&format!("VACUUM (ANALYZE, SKIP_LOCKED, TRUNCATE false) {}", tables.join(", ")))
    }

    fn finish_loading(&self, collection: &str, announce: &dyn Fn(&str)) -> Result<()> {
        let tables = Tables::of(&*self.read()?, collection)?;
        // The reading transaction must be over before the build, which waits for it.
        let missing = similarity::missing_index(&*self.read()?, &tables)?;
        if let Some(statement) = missing {
            announce("Building the vector index.");
            similarity::build_index(&*self.session()?, &tables, &statement)?;
        }
        Ok(())
    }

    fn link_key(&self) -> Result<Vec<u8>> {
        let sql = "SELECT value FROM filterc.settings WHERE name = 'link_key'";
        self.read()?.value(sql, &[])?.context("the store has no key for links")
    }
}
