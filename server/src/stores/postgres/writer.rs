//! The one writer of a store. Its lock and its writes share a session, so it cannot write on after
//! losing the lock.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::datasets::Datasets;
use super::lexemes::{self, Counts};
use super::rows::Tables;
use super::session::Session;
use super::{migrations, rows};
use crate::keywords::{self, Analyzer};
use crate::model::{Chunk, Collection, Document, Entry};
use crate::stores::pool::Lease;
use crate::stores::{Commit, NoteChanges, Writer};
use crate::tables::{Name, image, names};

/// An advisory lock: "filterc" in ASCII, then a number.
const WRITING: i64 = 0x6669_6c74_6572_6302;
/// Bounds the size of a statement.
const CHUNKS_AT_ONCE: usize = 200;

pub struct Exclusive<'a> {
    connection: Lease<'a, Session>,
}

impl<'a> Exclusive<'a> {
    pub fn new(connection: Lease<'a, Session>) -> Result<Self> {
        // A statement that waited for the lock would hold up a concurrent index build.
        while !connection.try_lock(WRITING)? {
            std::thread::sleep(Duration::from_millis(10));
        }
        migrations::run(&connection)?;
        Ok(Self { connection })
    }

    /// Gives some chunks, from those of the document `first` on, today's terms. Says where to go on.
    /// A run that is stopped starts again from the beginning, and the counts are right throughout.
    pub fn renew_terms(&self, tables: &Tables, first: i64) -> Result<Option<i64>> {
        let connection = &self.connection;
        let chunks = &tables.chunks;
        let select = format!(
            "SELECT document, position, source, content, metadata_text, tsvector_to_array(terms), lengths FROM {chunks}
            WHERE document IN (SELECT document FROM {chunks} WHERE document >= $1 ORDER BY document LIMIT 5000)"
        );
        let mut counts = Counts::default();
        let mut analyzer = Analyzer::new();
        let renewed = connection.all(&select, &[&first], |row| {
            counts.add(row.try_get::<_, Vec<_>>(5)?, &row.try_get::<_, Vec<_>>(6)?, -1);
            let metadata = filterc::Canonical::new(rows::json(row, 4)?)?;
            let chunk = Chunk { text: row.try_get(3)?, metadata, vector: None };
            let (terms, lengths) =
                lexemes::encode(&analyzer.terms(row.try_get(2)?, &chunk), &mut counts);
            Ok((row.try_get::<_, i64>(0)?, row.try_get::<_, i32>(1)?, terms, lengths))
        })?;
        let (ids, positions, terms, lengths): (Vec<i64>, Vec<i32>, Vec<String>, Vec<String>) =
            renewed.into_iter().collect();
        let update = format!(
            "UPDATE {chunks} c SET terms = new.terms::tsvector, lengths = new.lengths::integer[]
            FROM unnest($1, $2, $3, $4) AS new (document, position, terms, lengths)
            WHERE (c.document, c.position) = (new.document, new.position)"
        );
        connection.transaction(|| {
            connection.run(&update, &[&ids, &positions, &terms, &lengths])?;
            counts.save(connection, tables)
        })?;
        if ids.is_empty() {
            let update = "UPDATE filterc.collections SET terms = $2 WHERE id = $1";
            connection.run(update, &[&tables.id, &keywords::VERSION])?;
        }
        Ok(ids.into_iter().max().map(|last| last + 1))
    }

    fn save_notes(&self, tables: &Tables, notes: &NoteChanges) -> Result<()> {
        let keys: Vec<_> = notes.keys().map(String::as_str).collect();
        let clear = "DELETE FROM filterc.notes WHERE collection = $1 AND key = ANY ($2)";
        self.connection.run(clear, &[&tables.id, &keys])?;
        let (keys, values): (Vec<_>, Vec<_>) =
            notes.iter().filter_map(|(key, value)| Some((key.as_str(), value.as_deref()?))).unzip();
        let insert = "INSERT INTO filterc.notes SELECT $1, * FROM unnest($2, $3)";
        self.connection.run(insert, &[&tables.id, &keys, &values])
    }

    fn delete(&self, tables: &Tables, sources: Vec<&str>, counts: &mut Counts) -> Result<()> {
        let chunks = format!(
            "DELETE FROM {} WHERE source = ANY ($1) RETURNING tsvector_to_array(terms), lengths",
            tables.chunks
        );
        self.connection.each(&chunks, &[&sources], |row| {
            counts.add(row.try_get::<_, Vec<_>>(0)?, &row.try_get::<_, Vec<_>>(1)?, -1);
            Ok(())
        })?;
        let documents = "DELETE FROM filterc.documents WHERE collection = $1 AND source = ANY ($2)";
        self.connection.run(documents, &[&tables.id, &sources])
    }

    fn insert(
        &self,
        tables: &Tables,
        documents: &[Document],
        names: &[Vec<Name>],
        counts: &mut Counts,
    ) -> Result<()> {
        let mut chunks = Vec::new();
        for (document, names) in documents.iter().zip(names) {
            let id = self.insert_document(tables, document, names)?;
            for (position, chunk) in (0..).zip(&document.content.chunks) {
                chunks.push((id, position, (&document.entry.source, chunk)));
            }
        }
        let embedding = tables.dimensions.map_or("NULL".to_owned(), |length| {
            format!("$7[(nth - 1) * {length} + 1 : nth * {length}]")
        });
        let sql = format!(
            "INSERT INTO {} SELECT document, position, source, metadata::jsonb, {embedding},
                metadata, content, terms::tsvector, lengths::integer[]
            FROM unnest($1, $2, $3, $4, $5, $6) WITH ORDINALITY AS c (document, position, metadata, content, terms, lengths, nth)
            JOIN filterc.documents ON id = document",
            tables.chunks
        );
        let mut analyzer = Analyzer::new();
        for some in chunks.chunks(CHUNKS_AT_ONCE) {
            let (ids, positions, chunks): (Vec<i64>, Vec<i32>, Vec<_>) =
                some.iter().copied().collect();
            let metadata: Vec<_> =
                chunks.iter().map(|(_, chunk)| chunk.metadata.to_string()).collect();
            let texts: Vec<_> = chunks.iter().map(|(_, chunk)| chunk.text.as_str()).collect();
            let (terms, lengths): (Vec<_>, Vec<_>) = chunks
                .iter()
                .map(|(source, chunk)| lexemes::encode(&analyzer.terms(source, chunk), counts))
                .unzip();
            let vectors: Vec<f32> =
                chunks.iter().flat_map(|(_, chunk)| &chunk.vector).flatten().copied().collect();
            ensure!(
                vectors.len() == chunks.len() * tables.dimensions.unwrap_or(0),
                "the vectors do not fit the collection's model"
            );
            self.connection.run(
                &sql,
                &[&ids, &positions, &metadata, &texts, &terms, &lengths, &&vectors[..]],
            )?;
        }
        Ok(())
    }

    /// All but its chunks. Returns its id.
    fn insert_document(&self, tables: &Tables, document: &Document, names: &[Name]) -> Result<i64> {
        let Document { entry: Entry { source, grant, origin, fingerprint }, content } = document;
        let principals = grant.readers.principals();
        let original = content.original.as_deref();
        let sql = "INSERT INTO filterc.documents VALUES (DEFAULT, $1, $2, $3, $4, $5, $6, $7) RETURNING id";
        let id = self.connection.value(
            sql,
            &[&tables.id, source, &principals, &grant.is_own, origin, fingerprint, &original],
        )?;
        let id: i64 = id.context("the document got no id")?;
        for ((position, table), name) in (0..).zip(&content.tables).zip(names) {
            let sql = "INSERT INTO filterc.tables VALUES ($1, $2, $3, '', $4, $5)";
            let heading = serde_json::to_string(&table.heading)?;
            self.connection.run(sql, &[&id, &position, &heading, &name.text, &name.rank])?;
            for (piece, bytes) in (0..).zip(table.image.chunks(image::PIECE_BYTES)) {
                let sql = "INSERT INTO filterc.table_pieces VALUES ($1, $2, $3, $4)";
                self.connection.run(sql, &[&id, &position, &piece, &Some(bytes)])?;
            }
        }
        Ok(id)
    }
}

impl Writer for Exclusive<'_> {
    fn save_collection(&mut self, Collection { name, readers, model }: &Collection) -> Result<()> {
        let connection = &self.connection;
        connection.transaction(|| {
let principals = readers.principals();
let model = json!(model).to_string();
            let update = "UPDATE filterc.collections SET principals = $2, model = $3 WHERE name = $1 RETURNING id";
            if connection.value::<i64>(update, &[name, &principals, &model])?.is_some() {
                return Ok(());
            }
            let insert = "INSERT INTO filterc.collections VALUES (DEFAULT, $1, $2, $3, $4)";
            connection.run(insert, &[name, &principals, &model, &keywords::VERSION])?;
            let Tables { chunks, counts, dimensions, .. } = Tables::of(connection, name)?;
            let vector = dimensions.map_or("vector".to_owned(), |length| format!("vector({length})"));
            connection.script(
                &include_str!("collection.sql")
                    .replace("{chunks}", &chunks)
                    .replace("{counts}", &counts)
                    .replace("{vector}", &vector),
            )
        })
    }

    fn delete_collection(&mut self, collection: &str) -> Result<()> {
        let Tables { id, chunks, counts, .. } = Tables::of(&self.connection, collection)?;
        self.connection.script(&format!(
            "DELETE FROM filterc.collections WHERE id = {id}; DROP TABLE {chunks}, {counts}"
        ))
    }

    fn commit(&mut self, collection: &str, commit: &Commit) -> Result<()> {
        let connection = &self.connection;
        let tables = Tables::of(&self.connection, collection)?;
        let replaced = commit.documents.iter().map(|document| &document.entry.source);
        let leaving = commit.removed.iter().chain(replaced).map(String::as_str).collect();
        connection.transaction(|| {
            for Entry { source, grant, origin, fingerprint } in &commit.entries {
                let update = "UPDATE filterc.documents SET (principals, own_readers, origin, fingerprint) = ($3, $4, $5, $6)
                    WHERE collection = $1 AND source = $2";
                connection.run(update, &[&tables.id, source, &grant.readers.principals(), &grant.is_own, origin, fingerprint])?;
            }
            let stored = Datasets::all(connection, tables.id);
            let names = names::give(&commit.documents, &|selection| stored.find(selection))?;
            let mut counts = Counts::default();
            self.delete(&tables, leaving, &mut counts)?;
            self.insert(&tables, &commit.documents, &names, &mut counts)?;
            counts.save(connection, &tables)?;
            self.save_notes(&tables, &commit.notes)
        })
    }

    fn reindex(&mut self, collection: &str) -> Result<()> {
        let Tables { chunks, .. } = Tables::of(&self.connection, collection)?;
        self.connection.script(&format!("REINDEX TABLE CONCURRENTLY {chunks}"))
    }
}
