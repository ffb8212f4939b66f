//! The store that needs no other service: a SQLite database, and a Tantivy index per collection.
//!
//! SQLite holds the truth, and the index holds at least that. A writer indexes new documents
//! first, then swaps them in with one SQLite transaction, and drops the old ones from the index
//! last. A view hides what its SQLite snapshot lacks. So after a crash at any point, and during any
//! ingest, every document is whole.

mod erasure;
mod index;
mod migrations;
mod rows;
mod segments;
mod soundness;
mod unmapped;
mod vectors;
mod view;
mod writer;

use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, OptionalExtension};

use super::pool::{Lease, Pool, Pooled};
use super::{Notes, Store, Turn, View, Writer};
use crate::access::Identity;
use crate::keywords;
use crate::locks::locked;
use crate::model::{Collection, Document, Entry};
use index::OpenIndex;

const DATABASE: &str = "store.sqlite";

pub struct Embedded {
    folder: PathBuf,
    pool: Pool<Connection>,
    indexes: Mutex<HashMap<i64, Arc<OpenIndex>>>,
}

impl Embedded {
    pub fn is_in(folder: &Path) -> bool {
        folder.join(DATABASE).is_file()
    }

    pub fn open(folder: &Path) -> Result<Self> {
        ensure!(
            Self::is_in(folder),
            "there is no store in {}; `filterc-server ingest` makes one",
            folder.display()
        );
        Self::create(folder)
    }

    /// Opens the store, making it first if there is none.
    pub fn create(folder: &Path) -> Result<Self> {
        let store =
            Self { folder: folder.to_owned(), pool: Pool::new(), indexes: Mutex::default() };
        store
            .initialise()
            .with_context(|| format!("cannot open the store in {}", folder.display()))?;
        Ok(store)
    }

    fn initialise(&self) -> Result<()> {
        let mut folder = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.folder)?;

        if !Self::is_in(&self.folder) {
            migrations::create(&self.folder.join(DATABASE))?;
        }
        // A database gets its name only when it is whole, so this one has lost its content.
        ensure!(
            migrations::version(&self.connect()?)? > 0,
            "{DATABASE} is empty; restore it from a backup, or delete the folder and ingest again"
        );
        Ok(())
    }

    fn connect(&self) -> Result<Connection> {
        let connection = Connection::open_with_flags(
            self.folder.join(DATABASE),
            OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE,
        )?;
        // Otherwise SQLite plans a cached statement anew for each set of values.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        connection.busy_timeout(Duration::from_secs(60))?;
        connection
            .execute_batch("PRAGMA foreign_keys = on; PRAGMA journal_size_limit = 67108864")?;
        Ok(connection)
    }

    fn lease(&self) -> Result<Lease<'_, Connection>> {
        self.pool.idle().map_or_else(|| Ok(self.pool.adopt(self.connect()?)), Ok)
    }

    fn index_folder(&self, collection: i64) -> PathBuf {
        self.folder.join(format!("index-{collection}"))
    }

    fn index(&self, collection: i64) -> Arc<OpenIndex> {
        let mut indexes = locked(&self.indexes);
        if !indexes.contains_key(&collection) {
            indexes.retain(|id, _| self.index_folder(*id).exists());
        }
        let open = || Arc::new(OpenIndex::new(&self.index_folder(collection)));
        Arc::clone(indexes.entry(collection).or_insert_with(open))
    }

    /// It checks the index, and shows no document that is closed to anyone.
    fn snapshot(&self, collection: &str) -> Result<view::Snapshot<'_>> {
        view::Snapshot::new(self, collection, &Identity::default())
    }
}

impl Store for Embedded {
    fn collections(&self) -> Result<Vec<Collection>> {
        rows::all(
            &*self.lease()?,
            "SELECT name, principals, model FROM collections ORDER BY name",
            [],
            |row| {
                Ok(Collection {
                    name: row.get(0)?,
                    readers: rows::readers(row, 1)?,
                    model: rows::json(row, 2)?,
                })
            },
        )
    }

    fn view(&self, collection: &str, who: &Identity) -> Result<Box<dyn View + '_>> {
        Ok(Box::new(view::Snapshot::new(self, collection, who)?))
    }

    fn entries(&self, collection: &str) -> Result<Vec<Entry>> {
        let connection = self.lease()?;
        rows::entries(&connection, collection_id(&connection, collection)?)
    }

    fn document(&self, collection: &str, source: &str) -> Result<Option<Document>> {
        let connection = self.lease()?;
        connection.execute_batch("BEGIN")?;
        rows::document(&connection, collection_id(&connection, collection)?, source)
    }

    fn notes(&self, collection: &str) -> Result<Notes> {
        let connection = self.lease()?;
        let sql = format!(
            "SELECT key, value FROM {} WHERE collection = ?1",
            migrations::notes(&connection)?
        );
        let notes =
            rows::all(&connection, &sql, [collection_id(&connection, collection)?], |row| {
                Ok((row.get(0)?, row.get(1)?))
            });
        Ok(notes?.into_iter().collect())
    }

    fn note(&self, collection: &str, key: &str) -> Result<Option<String>> {
        let connection = self.lease()?;
        let notes = migrations::notes(&connection)?;
        let sql = format!("SELECT value FROM {notes} WHERE collection = ?1 AND key = ?2");
        let params = (collection_id(&connection, collection)?, key);
        Ok(connection.query_row(&sql, params, |row| row.get(0)).optional()?)
    }

    fn writer(&self) -> Result<Box<dyn Writer + '_>> {
        Ok(Box::new(writer::Exclusive::new(self)?))
    }

    fn try_turn(&self) -> Result<Option<Turn<'_>>> {
        let lock = File::create(self.folder.join("turn.lock"))?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(Box::new(lock))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    fn tidy(&self, collection: &str) -> Result<()> {
        writer::Exclusive::new(self)?.tidy(collection)
    }

    fn finish_loading(&self, collection: &str, announce: &dyn Fn(&str)) -> Result<()> {
        let mut writer = writer::Exclusive::new(self)?;
        let sql = "SELECT terms FROM collections WHERE name = ?1";
        let terms: i32 = self.lease()?.query_row(sql, [collection], |row| row.get(0))?;
        if terms < keywords::VERSION || self.snapshot(collection).is_err() {
            announce("Building the search index anew, since it is damaged or has older terms.");
            writer.reindex(collection)?;
        }
        Ok(())
    }

    fn probe(&self, collection: &str) -> Result<()> {
        self.snapshot(collection).map(drop)
    }

    fn check(&self, collection: &str) -> Result<Vec<String>> {
        let verdict =
            self.lease()?.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0));
        let verdict = verdict.unwrap_or_else(|error| error.to_string());
        Ok(Vec::from_iter(match self.snapshot(collection) {
            _ if verdict != "ok" => Some(format!("{DATABASE} is damaged; restore it from a backup, or ingest into a new folder: {verdict}")),
            Err(error) => Some(format!("{error:#}")),
            Ok(snapshot) => snapshot.has_damaged_vectors().then(|| {
                "a file of vectors is damaged, which makes searches start slowly; `filterc-server reindex` rebuilds it".into()
            }),
        }))
    }

    fn link_key(&self) -> Result<Vec<u8>> {
        Ok(self.lease()?.query_row(
            "SELECT value FROM settings WHERE name = 'link_key'",
            [],
            |row| row.get(0),
        )?)
    }
}

fn collection_id(connection: &Connection, name: &str) -> Result<i64> {
    let id = connection
        .prepare_cached("SELECT id FROM collections WHERE name = ?1")?
        .query_row([name], |row| row.get(0));
    id.optional()?.with_context(|| format!("there is no collection {name:?}"))
}

impl Pooled for Connection {
    fn reset(&self) -> bool {
        self.is_autocommit() || self.execute_batch("ROLLBACK").is_ok()
    }
}
