//! The one writer of a store. The order of its steps is explained in the parent module.

use std::collections::{BTreeMap, btree_map};
use std::fs::{self, File};

use anyhow::Result;
use rusqlite::{Connection, Params};
use serde_json::json;
use tantivy::IndexWriter;

use super::datasets::Datasets;
use super::index::{self, Fields};
use super::rows::{self, collection_id};
use super::{Embedded, erasure, migrations};
use crate::keywords::{self, Analyzer};
use crate::model::{Chunk, ChunkId, Collection, Content, Document, Entry};
use crate::stores::{Commit, Writer};
use crate::tables::{Name, image, names};

/// The folders in which `reindex` works.
const BUILDING: &str = "index-building";
const REPLACED: &str = "index-replaced";

pub struct Exclusive<'a> {
    store: &'a Embedded,
    connection: Connection,
    /// By collection.
    indexes: BTreeMap<i64, IndexWriter>,
    /// The system releases it when we end, however we do.
    _lock: File,
}

impl<'a> Exclusive<'a> {
    pub fn new(store: &'a Embedded) -> Result<Self> {
        let lock = File::create(store.folder.join("write.lock"))?;
        lock.lock()?;
        let mut connection = store.connect()?;
        migrations::run(&mut connection)?;
        Ok(Self { store, connection, indexes: BTreeMap::new(), _lock: lock })
    }

    /// Also does what a run that was stopped has left undone.
    pub fn tidy(mut self, name: &str) -> Result<()> {
        let ids = |sql| rows::all(&self.connection, sql, [], |row| Ok(row.get::<_, i64>(0)?));
        let retiring = ids("SELECT DISTINCT collection FROM retired")?;
        let erasing = ids("SELECT collection FROM erasures_due")?;
        let existing = self.collections()?;
        for (id, own) in &existing {
            if own != name && !retiring.contains(id) && !erasing.contains(id) {
                continue;
            }
            self.repair(own)?;
            if retiring.contains(id) {
                self.update_index(*id, &[], &[])?;
                self.connection.execute("DELETE FROM retired WHERE collection = ?1", [id])?;
                self.close_indexes()?;
            }
            if erasing.contains(id) {
                erasure::from_index(&self.store.index_folder(*id))?;
            }
            let index = index::open_to_write(&self.store.index_folder(*id))?;
            self.store.index(*id).vectors.save(&index)?;
        }
        for deleted in erasing.iter().filter(|id| !existing.iter().any(|(own, _)| own == *id)) {
            self.remove_index(*deleted)?;
        }
        if !erasing.is_empty() {
            for left_over in [BUILDING, REPLACED] {
                let _ = fs::remove_dir_all(self.store.folder.join(left_over));
            }
            erasure::from_database(&self.connection)?;
            self.connection.execute("DELETE FROM erasures_due", [])?;
        }
        Ok(())
    }

    fn collections(&self) -> Result<Vec<(i64, String)>> {
        let sql = "SELECT id, name FROM collections";
        rows::all(&self.connection, sql, [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// After an older database was restored, indexes hold ids that it is about to give out again.
    fn free_next_ids(&mut self) -> Result<()> {
        for (id, name) in self.collections()? {
            if self.store.index(id).last_id() > Some(rows::last_id(&self.connection)?) {
                self.repair(&name)?;
                self.update_index(id, &[], &[])?;
            }
        }
        Ok(())
    }

    /// Nothing is added to a damaged index, and a revocation must not fail for one.
    fn repair(&mut self, collection: &str) -> Result<()> {
        if self.store.snapshot(collection).is_err() { self.reindex(collection) } else { Ok(()) }
    }

    fn close_indexes(&mut self) -> Result<()> {
        for (collection, writer) in std::mem::take(&mut self.indexes) {
            index::finish_merges(writer, &self.store.index_folder(collection))?;
        }
        Ok(())
    }

    /// Indexes `documents` and then those that are `kept` under the next ids, and drops what the
    /// database no longer has.
    fn update_index(
        &mut self,
        collection: i64,
        documents: &[Document],
        kept: &[(u64, &Entry)],
    ) -> Result<u64> {
        let folder = self.store.index_folder(collection);
        let writer = match self.indexes.entry(collection) {
            btree_map::Entry::Occupied(open) => open.into_mut(),
            closed => closed.or_insert(index::writer(&index::open_to_write(&folder)?)?),
        };
        let ghosts = rows::ghosts(&self.connection, collection)?;
        reserve(&mut self.connection, collection, ghosts.last_id, documents.len() + kept.len())?;
        writer.delete_query(Fields::new().0.ghosts(&ghosts))?;
        let first_id = ghosts.last_id + 1;
        let mut analyzer = Analyzer::new();
        for (id, document) in (first_id..).zip(documents) {
            add(writer, &mut analyzer, id, &document.entry, &document.content.chunks)?;
        }
        for (id, (old_id, entry)) in (first_id + documents.len() as u64..).zip(kept) {
            add(writer, &mut analyzer, id, entry, &rows::chunks(&self.connection, *old_id)?)?;
        }
        index::commit(writer, rows::last_id(&self.connection)?)?;
        Ok(first_id)
    }

    fn remove_index(&mut self, collection: i64) -> Result<()> {
        self.indexes.remove(&collection);
        let folder = self.store.index_folder(collection);
        Ok(if folder.exists() { fs::remove_dir_all(folder) } else { Ok(()) }?)
    }
}

/// A merge must end before the lock is released. One that fails loses nothing.
impl Drop for Exclusive<'_> {
    fn drop(&mut self) {
        let _ = self.close_indexes();
    }
}

/// The ids after `last_id` count as retired until their commit. Otherwise, after a kill, another
/// collection could take them, and what this one's index has under them would count as stored.
fn reserve(connection: &mut Connection, collection: i64, last_id: u64, count: usize) -> Result<()> {
    let transaction = connection.transaction()?;
    let end = last_id as i64 + count as i64;
    for id in last_id as i64 + 1..=end {
        execute(&transaction, "INSERT INTO retired VALUES (?1, ?2)", [id, collection])?;
    }
    transaction.execute("DELETE FROM sqlite_sequence WHERE name = 'documents'", [])?;
    transaction.execute("INSERT INTO sqlite_sequence VALUES ('documents', ?1)", [end])?;
    Ok(transaction.commit()?)
}

fn execute(connection: &Connection, sql: &str, params: impl Params) -> Result<()> {
    Ok(connection.prepare_cached(sql)?.execute(params).map(drop)?)
}

fn erase_later(connection: &Connection, collection: i64) -> Result<()> {
    execute(connection, "INSERT OR IGNORE INTO erasures_due VALUES (?1)", [collection])
}

fn add(
    writer: &IndexWriter,
    analyzer: &mut Analyzer,
    document: u64,
    entry: &Entry,
    chunks: &[Chunk],
) -> Result<()> {
    let fields = Fields::new().0;
    for (position, chunk) in (0..).zip(chunks) {
        let id = ChunkId { document, position };
        writer.add_document(fields.document(id, entry, chunk, analyzer))?;
    }
    Ok(())
}

fn retire(database: &Connection, collection: i64, source: &str) -> Result<()> {
    let document = "FROM documents WHERE collection = ?1 AND source = ?2";
    let note = format!("INSERT INTO retired SELECT id, collection {document}");
    execute(database, &note, (collection, source))?;
    execute(database, &format!("DELETE {document}"), (collection, source))
}

/// Takes the place of any document with its source.
fn put_entry(database: &Connection, collection: i64, id: i64, entry: &Entry) -> Result<()> {
    let Entry { source, grant, origin, fingerprint } = entry;
    retire(database, collection, source)?;
    let principals = json!(grant.readers.principals()).to_string();
    let sql = "INSERT INTO documents VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)";
    execute(database, sql, (id, collection, source, principals, grant.is_own, origin, fingerprint))
}

/// The index knows a document's readers by its id, so new readers need a new one.
fn move_content(database: &Connection, old_id: u64, id: i64) -> Result<()> {
    for table in ["chunks", "tables", "table_pieces", "originals"] {
        let sql = format!("UPDATE {table} SET document = ?2 WHERE document = ?1");
        execute(database, &sql, (old_id as i64, id))?;
    }
    Ok(())
}

fn insert_content(database: &Connection, id: i64, content: &Content, names: &[Name]) -> Result<()> {
    for (position, chunk) in (0..).zip(&content.chunks) {
        let vector = chunk.vector.as_deref().map(rows::to_bytes);
        let sql = "INSERT INTO chunks VALUES (?1, ?2, ?3, ?4, ?5)";
        execute(database, sql, (id, position, chunk.metadata.to_string(), &chunk.text, vector))?;
    }
    for ((position, table), name) in (0..).zip(&content.tables).zip(names) {
        let heading = serde_json::to_string(&table.heading)?;
        let sql = "INSERT INTO tables VALUES (?1, ?2, ?3, '', ?4, ?5)";
        execute(database, sql, (id, position, heading, &name.text, name.rank))?;
        for (piece, bytes) in (0..).zip(table.image.chunks(image::PIECE_BYTES)) {
            let sql = "INSERT INTO table_pieces VALUES (?1, ?2, ?3, ?4)";
            execute(database, sql, (id, position, piece, bytes))?;
        }
    }
    if let Some(bytes) = &content.original {
        // Bound as a value, it would be copied twice.
        let sql = "INSERT INTO originals VALUES (?1, zeroblob(?2))";
        execute(database, sql, (id, bytes.len() as i64))?;
        let mut blob = database.blob_open(rusqlite::MAIN_DB, "originals", "bytes", id, false)?;
        blob.write_at(bytes, 0)?;
    }
    Ok(())
}

impl Writer for Exclusive<'_> {
    fn save_collection(&mut self, Collection { name, readers, model }: &Collection) -> Result<()> {
        let principals = json!(readers.principals()).to_string();
        let model = json!(model).to_string();
        let transaction = self.connection.transaction()?;
        let update = "UPDATE collections SET principals = ?2, model = ?3 WHERE name = ?1";
        if transaction.execute(update, (name, &principals, &model))? == 0 {
            let insert =
                "INSERT INTO collections (name, principals, model, terms) VALUES (?1, ?2, ?3, ?4)";
            transaction.execute(insert, (name, principals, model, keywords::VERSION))?;
            // The index first, so that no collection is without one. A crash may have left a start.
            let folder = self.store.index_folder(transaction.last_insert_rowid());
            let _ = fs::remove_dir_all(&folder);
            index::create(&folder)?;
        }
        Ok(transaction.commit()?)
    }

    fn delete_collection(&mut self, collection: &str) -> Result<()> {
        let id = collection_id(&self.connection, collection)?;
        let transaction = self.connection.transaction()?;
        transaction.execute("DELETE FROM collections WHERE id = ?1", [id])?;
        erase_later(&transaction, id)?;
        transaction.commit()?;
        self.remove_index(id)
    }

    fn commit(&mut self, name: &str, commit: &Commit) -> Result<()> {
        let Commit { documents, entries, removed, notes, erases } = commit;
        let collection = collection_id(&self.connection, name)?;
        let mut kept = Vec::new();
        for entry in entries {
            let sql = "SELECT id FROM documents WHERE collection = ?1 AND source = ?2";
            kept.extend(rows::all(&self.connection, sql, (collection, &entry.source), |row| {
                Ok((rows::id(row, 0)?, entry))
            })?);
        }
        let mut first_id = None;
        if !documents.is_empty() || !kept.is_empty() {
            self.free_next_ids()?;
            self.repair(name)?;
            first_id = Some(self.update_index(collection, documents, &kept)?);
        }

        let transaction = self.connection.transaction()?;
        if let Some(first_id) = first_id {
            transaction.execute("DELETE FROM retired WHERE collection = ?1", [collection])?;
            let stored = Datasets::all(&transaction, collection);
            let names = names::give(documents, &|selection| stored.find(selection))?;
            for ((id, document), names) in (first_id as i64..).zip(documents).zip(&names) {
                put_entry(&transaction, collection, id, &document.entry)?;
                insert_content(&transaction, id, &document.content, names)?;
            }
            transaction.execute_batch("PRAGMA defer_foreign_keys = on")?;
            for (id, (old_id, entry)) in (first_id as i64 + documents.len() as i64..).zip(kept) {
                move_content(&transaction, old_id, id)?;
                put_entry(&transaction, collection, id, entry)?;
            }
        }
        for source in removed {
            retire(&transaction, collection, source)?;
        }
        let set = "INSERT OR REPLACE INTO notes VALUES (?1, ?2, ?3)";
        let clear = "DELETE FROM notes WHERE collection = ?1 AND key = ?2";
        for (key, value) in notes {
            match value {
                Some(value) => execute(&transaction, set, (collection, key, value))?,
                None => execute(&transaction, clear, (collection, key))?,
            }
        }
        if *erases {
            erase_later(&transaction, collection)?;
        }
        Ok(transaction.commit()?)
    }

    fn reindex(&mut self, collection: &str) -> Result<()> {
        let collection = collection_id(&self.connection, collection)?;
        let building = self.store.folder.join(BUILDING);
        let _ = fs::remove_dir_all(&building);
        let mut writer = index::writer(&index::create(&building)?)?;
        let mut analyzer = Analyzer::new();
        let sql = format!("SELECT {}, id FROM documents WHERE collection = ?1", rows::ENTRY);
        rows::all(&self.connection, &sql, [collection], |row| {
            let id = rows::id(row, 5)?;
            let chunks = rows::chunks(&self.connection, id)?;
            add(&writer, &mut analyzer, id, &rows::entry(row)?, &chunks)
        })?;
        index::commit(&mut writer, rows::last_id(&self.connection)?)?;
        index::finish_merges(writer, &building)?;
        // Renaming is quick, and searches wait only a moment for the new folder.
        let folder = self.store.index_folder(collection);
        let old = self.store.folder.join(REPLACED);
        self.indexes.remove(&collection);
        let _ = fs::remove_dir_all(&old);
        let _ = fs::rename(&folder, &old);
        fs::rename(building, folder)?;
        let _ = fs::remove_dir_all(old);
        let sql = "UPDATE collections SET terms = ?2 WHERE id = ?1";
        Ok(self.connection.execute(sql, (collection, keywords::VERSION)).map(drop)?)
    }
}
