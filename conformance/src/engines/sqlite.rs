use filterc::schema::Schema;
use filterc::{Canonical, Filter};
use filterc_sql::{Condition, Param, SideTable, Sqlite};
use rusqlite::{Connection, Transaction, params_from_iter};

use super::{EngineError, Settings, Store};
use crate::Failure;

/// More indexes than this take longer to build than they could show.
const MAX_INDEXES: usize = 16;

pub(super) struct JsonColumn {
    connection: Connection,
    indexes: bool,
}

pub(super) struct Indexed {
    connection: Connection,
    side: SideTable,
}

fn connect() -> rusqlite::Result<Connection> {
    let connection = Connection::open_in_memory()?;
    connection.execute_batch("CREATE TABLE documents (id INTEGER PRIMARY KEY, metadata TEXT)")?;
    Ok(connection)
}

fn replace_all(
    connection: &mut Connection,
    clear: &str,
    documents: Vec<Canonical>,
    write: impl Fn(&Transaction<'_>, i64, &Canonical) -> rusqlite::Result<()>,
) -> rusqlite::Result<()> {
    let transaction = connection.transaction()?;
    transaction.execute_batch(clear)?;
    (0..).zip(&documents).try_for_each(|(id, document)| write(&transaction, id, document))?;
    transaction.commit()
}

fn ids(connection: &Connection, condition: &Condition<Param>) -> rusqlite::Result<Vec<usize>> {
    let mut statement =
        connection.prepare(&format!("SELECT id FROM documents WHERE {}", condition.sql()))?;
    statement
        .query_map(params_from_iter(condition.params()), |row| Ok(row.get::<_, u32>(0)? as usize))?
        .collect()
}

impl JsonColumn {
    pub(super) fn open(settings: &Settings) -> Result<Self, Failure> {
        Ok(Self { connection: connect().map_err(Failure::crashed)?, indexes: settings.indexes })
    }
}

impl Store for JsonColumn {
    fn load(&mut self, documents: Vec<Canonical>) -> Result<(), Failure> {
        replace_all(
            &mut self.connection,
            "DELETE FROM documents",
            documents,
            |transaction, id, document| {
                transaction
                    .prepare_cached("INSERT INTO documents VALUES (?1, ?2)")?
                    .execute((id, document.to_string()))
                    .map(drop)
            },
        )
        .map_err(Failure::crashed)
    }

    fn select(&mut self, filter: &Filter, schema: &Schema) -> Result<Vec<usize>, EngineError> {
        let compiler = Sqlite::new("metadata").schema(schema.clone());
        // Rolled back when dropped, and the indexes with it.
        let transaction = self.connection.transaction().map_err(Failure::crashed)?;
        if self.indexes {
            for statement in compiler.indexes("documents", filter).iter().take(MAX_INDEXES) {
                transaction.execute(statement, []).map_err(Failure::crashed)?;
            }
        }
        Ok(ids(&transaction, &compiler.compile(filter)).map_err(Failure::crashed)?)
    }
}

impl Indexed {
    /// This table is always an index, so the setting picks its other way to query instead.
    pub(super) fn open(settings: &Settings) -> Result<Self, Failure> {
        let side = SideTable::new("metadata_index");
        let connection =
            connect().and_then(|connection| side.create(&connection).map(|()| connection));
        Ok(Self {
            connection: connection.map_err(Failure::crashed)?,
            side: if settings.indexes { side.few_candidates() } else { side },
        })
    }
}

impl Store for Indexed {
    fn load(&mut self, documents: Vec<Canonical>) -> Result<(), Failure> {
        let clear = "DELETE FROM documents; DELETE FROM metadata_index";
        replace_all(&mut self.connection, clear, documents, |transaction, id, document| {
            transaction.prepare_cached("INSERT INTO documents (id) VALUES (?1)")?.execute([id])?;
            self.side.put(transaction, id, document)
        })
        .map_err(Failure::crashed)
    }

    fn select(&mut self, filter: &Filter, _: &Schema) -> Result<Vec<usize>, EngineError> {
        Ok(ids(&self.connection, &self.side.compile(filter)).map_err(Failure::crashed)?)
    }
}
