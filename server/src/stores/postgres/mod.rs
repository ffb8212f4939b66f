//! The store on PostgreSQL with pgvector, in the schema `filterc`.
//!
//! All state is in the database. A view is a read-only snapshot, so it works on a replica, and a
//! commit is one transaction, so every document is whole.

mod datasets;
mod full_text;
mod lexemes;
mod migrations;
mod range_indexes;
mod rows;
mod session;
mod similarity;
mod snapshot;
mod sql;
mod view;
mod writer;

use anyhow::{Context, Result, ensure};
use filterc_postgres_connect::{Connector, is_url};

use super::pool::{Lease, Pool};
use super::{Notes, Store, Turn, View, Writer};
use crate::access::Identity;
use crate::keywords;
use crate::model::{Collection, Document, Entry};
use crate::terminal;
use range_indexes::has_index;
use rows::{ENTRY, Tables};
use session::Session;
use similarity::INDEXED_FROM;
use sql::Connection;

/// An advisory lock: "filterc" in ASCII, then a number.
const TURN: i64 = 0x6669_6c74_6572_6303;
const CANNOT_OPEN: &str = "cannot open the store in PostgreSQL";

/// The faults that `check` counts.
const LOST_CHUNKS: &str = "documents have lost their chunks; delete them, and ingest them again";
const MISCOUNTED: &str = "chunks are miscounted for keyword search; copy the collection to a folder, delete it, and copy it back";
const UNFINISHED: &str = "indexes are unfinished, unless an ingest is building them; `filterc-server reindex` finishes them";

pub struct Postgres {
    connector: Connector,
    pool: Pool<Connection>,
    /// A run takes the writer for each commit, and should not connect for each.
    sessions: Pool<Session>,
}

impl Postgres {
    pub fn is_at(url: &str) -> Result<bool> {
        let version = || migrations::version(&Connection::open(&connector(url)?)?);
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
        let connector = connector(url)?;
        let connection = Connection::open(&connector)?;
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
        Ok(self.sessions.adopt(Session::new(&self.connector)?))
    }

    /// A connection in a read transaction. Those that a restart has cut are dropped on the way.
    fn read(&self) -> Result<Lease<'_, Connection>> {
        while let Some(connection) = self.pool.idle() {
            match connection.begin_reading() {
                Ok(()) => return Ok(connection),
                // The others would keep us waiting just as long.
                Err(error) if connection.is_silent() => return Err(error),
                Err(_) => connection.close(),
            }
        }
        let connection = self.pool.adopt(Connection::open(&self.connector)?);
        connection.begin_reading()?;
        Ok(connection)
    }

    /// Builds the indexes that a collection lacks, once it is large enough to use them. Building
    /// them over a whole first load is many times faster than adding to them.
    fn build_indexes(&self, tables: &Tables) -> Result<()> {
        let session = self.session()?;
        let chunks = &tables.chunks;
        let is_large = format!("SELECT true FROM {chunks} OFFSET {INDEXED_FROM} LIMIT 1");
        if session.value::<bool>(&is_large, &[])?.is_none() {
            return Ok(());
        }
        let build = |(name, definition): (String, String)| {
            drop_index(&session, &name)?;
            // A parallel build needs as much shared memory as it works with, which containers rarely have.
            session.script(
                "SELECT set_config(name, greatest(setting::bigint, 512 * 1024)::text, false)
                    FROM pg_settings WHERE name = 'maintenance_work_mem';
                SET max_parallel_maintenance_workers = 0",
            )?;
            // Concurrently, so that a revocation need not wait for it.
            session.script(&format!("CREATE INDEX CONCURRENTLY {name} ON {chunks} {definition}"))
        };
        range_indexes::wanted(&session, tables)?.into_iter().try_for_each(build)?;
        if let Some((name, definition)) = similarity::index(tables)
            && !has_index(&session, &name)?
        {
            terminal::note("Building the vector index.");
            build((name, definition))?;
        }
        Ok(())
    }
}

fn connector(url: &str) -> Result<Connector> {
    ensure!(is_url(url), "a store's URL has the form postgres://USER:PASSWORD@HOST:PORT/DATABASE");
    Connector::new(url, "filterc-server")
}

/// A plain `DROP` would wait for a backup, and all searches would wait behind it.
fn drop_index(session: &Session, name: &str) -> Result<()> {
    session.script(&format!("DROP INDEX CONCURRENTLY IF EXISTS filterc.{name}"))
}

impl Store for Postgres {
    fn collections(&self) -> Result<Vec<Collection>> {
        let sql = "SELECT name, principals, model FROM filterc.collections ORDER BY name";
        self.read()?.all(sql, &[], |row| {
            let readers = rows::readers(row, 1)?;
            Ok(Collection { name: row.try_get(0)?, readers, model: rows::json(row, 2)? })
        })
    }

    fn view(&self, collection: &str, who: &Identity) -> Result<Box<dyn View + '_>> {
        Ok(Box::new(snapshot::Snapshot::new(self.read()?, collection, who)?))
    }

    fn entries(&self, collection: &str) -> Result<Vec<Entry>> {
        let connection = self.read()?;
        let sql =
            format!("SELECT {ENTRY} FROM filterc.documents WHERE collection = $1 ORDER BY source");
        connection.all(&sql, &[&Tables::of(&connection, collection)?.id], rows::entry)
    }

    fn document(&self, collection: &str, source: &str) -> Result<Option<Document>> {
        let connection = self.read()?;
        let has_names = migrations::has_names(&connection)?;
        rows::document(&connection, &Tables::of(&connection, collection)?, source, has_names)
    }

    fn notes(&self, collection: &str) -> Result<Notes> {
        let connection = self.read()?;
        let id = Tables::of(&connection, collection)?.id;
        let notes = migrations::notes(&connection)?;
        let sql = format!("SELECT key, value FROM {notes} WHERE collection = $1");
        let notes = connection.all(&sql, &[&id], |row| Ok((row.try_get(0)?, row.try_get(1)?)))?;
        Ok(notes.into_iter().collect())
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

    fn make_way(&self, collection: &str, documents: &[Document]) -> Result<()> {
        for field in range_indexes::too_long(documents) {
            let session = self.session()?;
            let tables = Tables::of(&session, collection)?;
            for is_text in [true, false] {
                drop_index(&session, &range_indexes::name(&tables, field, is_text))?;
            }
        }
        Ok(())
    }

    fn try_turn(&self) -> Result<Option<Turn<'_>>> {
        let session = self.session()?;
        Ok(session.try_lock(TURN)?.then(|| Box::new(session) as Turn<'_>))
    }

    fn tidy(&self, collection: &str) -> Result<()> {
        let shared = "filterc.documents, filterc.tables, filterc.table_pieces, filterc.notes";
        let mut tables = vec![shared.to_owned()];
        if self.collection(collection)?.is_some() {
            let Tables { chunks, counts, .. } = Tables::of(&*self.read()?, collection)?;
            tables.extend([chunks, counts]);
        }
        // Vacuuming also merges the GIN indexes' pending entries, which every search would scan.
        self.session()?
            .script(&format!("VACUUM (ANALYZE, SKIP_LOCKED, TRUNCATE false) {}", tables.join(", ")))
    }

    fn finish_loading(&self, collection: &str) -> Result<()> {
        let tables = Tables::of(&*self.read()?, collection)?;
        let select = "SELECT terms < $2 FROM filterc.collections WHERE id = $1";
        if self.read()?.value(select, &[&tables.id, &keywords::VERSION])? == Some(true) {
            terminal::note("Renewing the search terms.");
            // Each new row would go into it one by one, which takes far longer than building it again.
            if let Some((name, _)) = similarity::index(&tables) {
                drop_index(&*self.session()?, &name)?;
            }
            let mut next = Some(0);
            while let Some(first) = next {
                next = writer::Exclusive::new(self.session()?)?.renew_terms(&tables, first)?;
            }
        }
        self.build_indexes(&tables)
    }

    fn probe(&self, collection: &str) -> Result<()> {
        let connection = self.read()?;
        let Tables { chunks, counts, .. } = Tables::of(&connection, collection)?;
        // It needs every table, and pgvector's operators.
        connection.script(&format!("SELECT embedding <#> '[1]'::vector FROM {chunks}, {counts}, filterc.documents, filterc.tables LIMIT 0"))
    }

    fn check(&self, collection: &str) -> Result<Vec<String>> {
        if let Err(error) = self.probe(collection) {
            return Ok(vec![format!(
                "{error:#}; grant this role SELECT on the tables and USAGE on pgvector's schema"
            )]);
        }
        let connection = self.read()?;
        let Tables { id, chunks, counts, .. } = Tables::of(&connection, collection)?;
        let mut faults = Vec::new();
        let mut count = |select: &str, fault| {
            if let Some(count @ 1..) = connection.value::<i64>(select, &[])? {
                faults.push(format!("{count} {fault}"));
            }
            anyhow::Ok(())
        };
        let without_content = format!(
            "SELECT count(*) FROM filterc.documents d WHERE collection = {id}
                AND NOT EXISTS (SELECT FROM {chunks} WHERE document = d.id)
                AND NOT EXISTS (SELECT FROM filterc.tables WHERE document = d.id)"
        );
        count(&without_content, LOST_CHUNKS)?;
        let noted = format!("coalesce((SELECT count FROM {counts} WHERE key = ''), 0)");
        count(&format!("SELECT abs(count(*) - {noted}) FROM {chunks}"), MISCOUNTED)?;
        let indexes = format!("pg_index WHERE indrelid = '{chunks}'::regclass");
        count(&format!("SELECT count(*) FROM {indexes} AND NOT indisvalid"), UNFINISHED)?;
        Ok(faults)
    }

    fn link_key(&self) -> Result<Vec<u8>> {
        let sql = "SELECT value FROM filterc.settings WHERE name = 'link_key'";
        self.read()?.value(sql, &[])?.context("the store has no key for links")
    }
}
