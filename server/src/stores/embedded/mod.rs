//! The store that needs no other service: a SQLite database, and a Tantivy index per collection.
//!
//! SQLite holds the truth, and the index holds at least that. A writer indexes new documents
//! first, then swaps them in with one SQLite transaction, and drops the old ones from the index
//! last. A view hides what its SQLite snapshot lacks. So after a crash at any point, and during any
//! ingest, every document is whole.

mod datasets;
mod erasure;
mod folder;
mod index;
mod migrations;
mod open_index;
mod privacy;
mod rows;
mod segments;
mod soundness;
mod statistics;
mod unmapped;
mod vectors;
mod view;
mod writer;

use std::fs::{File, TryLockError};

use anyhow::Result;
use rusqlite::OptionalExtension;

use super::{Notes, Store, Turn, View, Writer};
use crate::access::Identity;
use crate::keywords;
use crate::model::{Collection, Document, Entry};
use crate::terminal;
use folder::DATABASE;
pub use folder::Embedded;
use rows::collection_id;
use view::Snapshot;

const DAMAGED_VECTORS: &str = "a file of vectors is damaged, which makes searches start slowly; `filterc-server reindex` rebuilds it";

impl Store for Embedded {
    fn collections(&self) -> Result<Vec<Collection>> {
        let sql = "SELECT name, principals, model FROM collections ORDER BY name";
        rows::all(&*self.lease()?, sql, [], |row| {
            let readers = rows::readers(row, 1)?;
            Ok(Collection { name: row.get(0)?, readers, model: rows::json(row, 2)? })
        })
    }

    fn view(&self, collection: &str, who: &Identity) -> Result<Box<dyn View + '_>> {
        Ok(Box::new(Snapshot::new(self, collection, who)?))
    }

    fn entries(&self, collection: &str) -> Result<Vec<Entry>> {
        let connection = self.lease()?;
        rows::entries(&connection, collection_id(&connection, collection)?)
    }

    fn document(&self, collection: &str, source: &str) -> Result<Option<Document>> {
        let connection = self.lease()?;
        connection.execute_batch("BEGIN")?;
        let has_names = migrations::has_names(&connection)?;
        rows::document(&connection, collection_id(&connection, collection)?, source, has_names)
    }

    fn notes(&self, collection: &str) -> Result<Notes> {
        let connection = self.lease()?;
        let id = collection_id(&connection, collection)?;
        let notes = migrations::notes(&connection)?;
        let sql = format!("SELECT key, value FROM {notes} WHERE collection = ?1");
        let note = |row: &rusqlite::Row<'_>| Ok((row.get(0)?, row.get(1)?));
        Ok(rows::all(&connection, &sql, [id], note)?.into_iter().collect())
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

    fn finish_loading(&self, collection: &str) -> Result<()> {
        let mut writer = writer::Exclusive::new(self)?;
        let sql = "SELECT terms FROM collections WHERE name = ?1";
        let terms: i32 = self.lease()?.query_row(sql, [collection], |row| row.get(0))?;
        if terms < keywords::VERSION || self.snapshot(collection).is_err() {
            terminal::note(
                "Building the search index anew, since it is damaged or has older terms.",
            );
            writer.reindex(collection)?;
        }
        Ok(())
    }

    fn probe(&self, collection: &str) -> Result<()> {
        self.snapshot(collection).map(drop)
    }

    fn warning(&self, collection: &str) -> Result<Option<String>> {
        Ok(index::failed_merge(&self.index_folder(collection_id(&*self.lease()?, collection)?)))
    }

    fn check(&self, collection: &str) -> Result<Vec<String>> {
        let verdict =
            self.lease()?.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0));
        let verdict = verdict.unwrap_or_else(|error| error.to_string());
        let fault = if verdict != "ok" {
            format!(
                "{DATABASE} is damaged; restore it from a backup, or ingest into a new folder: {verdict}"
            )
        } else {
            match self.snapshot(collection) {
                Err(error) => format!("{error:#}"),
                Ok(snapshot) if snapshot.has_damaged_vectors() => DAMAGED_VECTORS.into(),
                Ok(_) => return Ok(Vec::from_iter(self.warning(collection)?)),
            }
        };
        Ok(vec![fault])
    }

    fn link_key(&self) -> Result<Vec<u8>> {
        let sql = "SELECT value FROM settings WHERE name = 'link_key'";
        Ok(self.lease()?.query_row(sql, [], |row| row.get(0))?)
    }
}
