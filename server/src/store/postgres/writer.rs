//! The one writer of a store. Its lock and its writes share a session, so it cannot write on after
//! losing the lock.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::full_text::{self, Counts};
use super::rows::Tables;
use super::similarity;
use super::sql::Connection;
use crate::keywords::Analyzer;
use crate::model::{Collection, Document, Grant};
use crate::store::{WAITING, Writer};
use crate::terminal;

/// An advisory lock: "filterc" in ASCII, then a number.
const WRITING: i64 = 0x6669_6c74_6572_6302;
/// Bounds the size of a statement.
const CHUNKS_AT_ONCE: usize = 200;

pub struct Exclusive {
    connection: Connection,
    changed: BTreeSet<String>,
}

impl Exclusive {
    pub fn new(connection: Connection) -> Result<Self> {
        ensure!(
            connection.value("SELECT pg_is_in_recovery()", &[])? == Some(false),
            "this database is a read replica; write to the primary"
        );
        // Waiting for the lock and building an index may take long. If this machine goes down, the
        // database should notice and free the lock.
        connection.script("SET statement_timeout = 0; SET tcp_keepalives_idle = 60")?;
        if connection.value("SELECT pg_try_advisory_lock($1)", &[&WRITING])? != Some(true) {
            terminal::note(WAITING);
            connection.run("SELECT pg_advisory_lock($1)", &[&WRITING])?;
        }
        Ok(Self { connection, changed: BTreeSet::new() })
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

    fn insert(&self, tables: &Tables, documents: &[Document], counts: &mut Counts) -> Result<()> {
        let mut chunks = Vec::new();
        for document in documents {
            let id = self.insert_document(tables, document)?;
            chunks.extend((0..).zip(&document.content.chunks).map(|(at, chunk)| (id, at, chunk)));
        }
        let embedding = tables.dimensions.map_or("NULL".to_owned(), |length| {
            format!("$7[(nth - 1) * {length} + 1 : nth * {length}]")
        });
        let sql = format!(
            "INSERT INTO {} SELECT document, position, source, principals, metadata::jsonb, {embedding},
                metadata, content, terms::tsvector, lengths::integer[]
            FROM unnest($1, $2, $3, $4, $5, $6) WITH ORDINALITY AS c (document, position, metadata, content, terms, lengths, nth)
            JOIN filterc.documents ON id = document",
            tables.chunks
        );
        let mut analyzer = Analyzer::new();
        for some in chunks.chunks(CHUNKS_AT_ONCE) {
            let (ids, positions, chunks): (Vec<i64>, Vec<i32>, Vec<_>) =
                some.iter().copied().collect();
            let metadata: Vec<_> = chunks.iter().map(|chunk| chunk.metadata.to_string()).collect();
            let texts: Vec<_> = chunks.iter().map(|chunk| chunk.text.as_str()).collect();
            let (terms, lengths): (Vec<_>, Vec<_>) = chunks
                .iter()
                .map(|chunk| full_text::encode(&analyzer.terms(chunk), counts))
                .unzip();
            let vectors: Vec<f32> =
                chunks.iter().flat_map(|chunk| &chunk.vector).flatten().copied().collect();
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
    fn insert_document(
        &self,
        tables: &Tables,
        Document { entry, content }: &Document,
    ) -> Result<i64> {
        let sql = "INSERT INTO filterc.documents VALUES (DEFAULT, $1, $2, $3, $4, $5, $6, $7) RETURNING id";
        let id = self.connection.value(
            sql,
            &[
                &tables.id,
                &entry.source,
                &entry.grant.readers.principals(),
                &entry.grant.is_own,
                &entry.origin,
                &entry.fingerprint,
                &content.original.as_deref(),
            ],
        )?;
        let id: i64 = id.context("the document got no id")?;
        for (position, table) in (0..).zip(&content.tables) {
            let (heading, rows) =
                (serde_json::to_string(&table.heading)?, serde_json::to_string(&table.rows)?);
            let sql = "INSERT INTO filterc.tables VALUES ($1, $2, $3, $4)";
            self.connection.run(sql, &[&id, &position, &heading, &rows])?;
        }
        Ok(id)
    }
}

const REPLACING_GRANT: &str = "ON CONFLICT (collection, source)
    DO UPDATE SET principals = excluded.principals, own_readers = excluded.own_readers";

impl Writer for Exclusive {
    fn save_collection(&mut self, Collection { name, readers, model }: &Collection) -> Result<()> {
        let connection = &self.connection;
        // A rerun then builds an index that a stopped run did not get to.
        self.changed.insert(name.clone());
        connection.transaction(|| {
            let (principals, model) = (readers.principals(), json!(model).to_string());
            let update = "UPDATE filterc.collections SET principals = $2, model = $3 WHERE name = $1 RETURNING id";
            if connection.value::<i64>(update, &[name, &principals, &model])?.is_some() {
                return Ok(());
            }
            let insert = "INSERT INTO filterc.collections VALUES (DEFAULT, $1, $2, $3)";
            connection.run(insert, &[name, &principals, &model])?;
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
        self.changed.remove(collection);
        self.connection.script(&format!(
            "DELETE FROM filterc.collections WHERE id = {id}; DROP TABLE {chunks}, {counts}"
        ))
    }

    fn commit(
        &mut self,
        collection: &str,
        documents: &[Document],
        removed: &[String],
    ) -> Result<()> {
        self.changed.insert(collection.to_owned());
        let (connection, tables) = (&self.connection, Tables::of(&self.connection, collection)?);
        let removed: Vec<_> = removed.iter().map(String::as_str).collect();
        let added: Vec<_> =
            documents.iter().map(|document| document.entry.source.as_str()).collect();
        connection.transaction(|| {
            let remember = format!(
                "INSERT INTO filterc.former_grants SELECT collection, source, principals, own_readers FROM filterc.documents
                WHERE collection = $1 AND source = ANY ($2) AND (own_readers OR principals <> '{{everyone}}') {REPLACING_GRANT}"
            );
            connection.run(&remember, &[&tables.id, &removed])?;
            let forget = "DELETE FROM filterc.former_grants WHERE collection = $1 AND source = ANY ($2)";
            connection.run(forget, &[&tables.id, &added])?;

            let mut counts = Counts::default();
            self.delete(&tables, [removed, added].concat(), &mut counts)?;
            self.insert(&tables, documents, &mut counts)?;
            counts.save(connection, &tables)
        })
    }

    fn save_former_grants(
        &mut self,
        collection: &str,
        grants: &BTreeMap<String, Grant>,
    ) -> Result<()> {
        let (connection, id) = (&self.connection, Tables::of(&self.connection, collection)?.id);
        let sql =
            format!("INSERT INTO filterc.former_grants VALUES ($1, $2, $3, $4) {REPLACING_GRANT}");
        connection.transaction(|| {
            grants.iter().try_for_each(|(source, grant)| {
                connection.run(&sql, &[&id, source, &grant.readers.principals(), &grant.is_own])
            })
        })
    }

    fn reindex(&mut self, collection: &str) -> Result<()> {
        self.changed.insert(collection.to_owned());
        let Tables { chunks, .. } = Tables::of(&self.connection, collection)?;
        self.connection.script(&format!("REINDEX TABLE CONCURRENTLY {chunks}"))
    }

    fn finish(self: Box<Self>) -> Result<()> {
        for collection in &self.changed {
            let tables = Tables::of(&self.connection, collection)?;
            similarity::ensure_index(&self.connection, &tables)?;
            // Vacuuming also merges the GIN indexes' pending entries, which every search would scan.
            self.connection.script(&format!(
                "VACUUM (ANALYZE, SKIP_LOCKED, TRUNCATE false) {}, {}, filterc.documents",
                tables.chunks, tables.counts
            ))?;
        }
        Ok(())
    }
}
