use filterc_sql::SideTable;
use filterc_targets::{Options, Query, Spec, Step, Stores};
use rusqlite::{Connection, params_from_iter};

use super::compiled::{Compiled, Harness, Row, TABLE, sql};
use super::{Settings, Store};
use crate::Failure;

/// More indexes than this take longer to build than they could show.
const MAX_INDEXES: usize = 16;
const SIDE_TABLE: &str = "metadata_index";

struct InMemory {
    connection: Connection,
    options: Options,
}

pub fn open(spec: &'static Spec, settings: &Settings) -> Result<Box<dyn Store>, Failure> {
    let options = match spec.stores {
        Stores::AsIs => Options::new(),
        // The side table is always an index, so the setting picks its other way to query instead.
        _ => Options::new().with("side_table", SIDE_TABLE).with("few_candidates", settings.indexes),
    };
    let harness = InMemory { connection: connect().map_err(Failure::crashed)?, options };
    Ok(Box::new(Compiled::new(spec, Box::new(harness), settings.indexes)?))
}

fn connect() -> rusqlite::Result<Connection> {
    let connection = Connection::open_in_memory()?;
    connection
        .execute_batch(&format!("CREATE TABLE {TABLE} (id INTEGER PRIMARY KEY, metadata TEXT)"))?;
    SideTable::new(SIDE_TABLE).create(&connection)?;
    Ok(connection)
}

impl InMemory {
    fn replace(&mut self, rows: Vec<Row>) -> rusqlite::Result<()> {
        let transaction = self.connection.transaction()?;
        transaction.execute_batch(&format!("DELETE FROM {TABLE}; DELETE FROM {SIDE_TABLE}"))?;
        let mut insert = transaction.prepare(&format!("INSERT INTO {TABLE} VALUES (?1, ?2)"))?;
        let mut index = transaction.prepare(&SideTable::new(SIDE_TABLE).insert_sql())?;
        for (id, Row { document, derived }) in (0_i64..).zip(rows) {
            insert.execute((id, document.to_string()))?;
            for side in derived.iter().filter_map(|derived| derived["rows"].as_array()).flatten() {
                index.execute((
                    id,
                    side["field"].as_str(),
                    side["kind"].as_i64(),
                    side["value"].as_str(),
                ))?;
            }
        }
        drop((insert, index));
        transaction.commit()
    }
}

impl Harness for InMemory {
    fn options(&self) -> Options {
        self.options.clone()
    }

    fn store(&mut self, rows: Vec<Row>) -> Result<(), Failure> {
        self.replace(rows).map_err(Failure::crashed)
    }

    fn query(&mut self, setup: &[Step], query: &Query) -> Result<Vec<usize>, Failure> {
        let condition = sql(query)?;
        let mut run = || -> rusqlite::Result<Vec<usize>> {
            // Rolled back when dropped, and the indexes with it.
            let transaction = self.connection.transaction()?;
            for step in setup.iter().take(MAX_INDEXES) {
                transaction.execute(&step.to_string(), [])?;
            }
            let mut select = transaction
                .prepare(&format!("SELECT id FROM {TABLE} WHERE {}", condition.sql()))?;
            select
                .query_map(params_from_iter(condition.params()), |row| {
                    Ok(row.get::<_, u32>(0)? as usize)
                })?
                .collect()
        };
        run().map_err(Failure::crashed)
    }
}
