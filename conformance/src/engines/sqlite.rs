use filterc::columns::{Column, ColumnType, Columns};
use filterc_sql::SideTable;
use filterc_targets::{Options, Query, Spec, Step, Stores};
use rusqlite::types::Value as Stored;
use rusqlite::{Connection, params_from_iter};
use serde_json::Value;

use super::compiled::Compiled;
use super::harness::{Harness, Row, TABLE, quoted_name, sql};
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
        // Only so does an index serve every field.
        Stores::AsIs => Options::new().with("modern", settings.indexes),
        // The side table is always an index, so the setting picks its other way to query instead.
        _ => Options::new().with("side_table", SIDE_TABLE).with("few_candidates", settings.indexes),
    };
    let harness = InMemory { connection: connect().map_err(Failure::crashed)?, options };
    Compiled::open(spec, harness, settings)
}

fn connect() -> rusqlite::Result<Connection> {
    let connection = Connection::open_in_memory()?;
    connection
        .execute_batch(&format!("CREATE TABLE {TABLE} (id INTEGER PRIMARY KEY, metadata TEXT)"))?;
    SideTable::new(SIDE_TABLE).create(&connection)?;
    Ok(connection)
}

fn definition(column: &Column) -> String {
    let declared = match column.column_type {
        _ if column.is_array => "TEXT",
        ColumnType::Int64 | ColumnType::Boolean => "INTEGER",
        ColumnType::Float32 | ColumnType::Float64 => "REAL",
        ColumnType::Decimal | ColumnType::Date | ColumnType::Timestamp(_) => "NUMERIC",
        _ => "TEXT COLLATE NOCASE",
    };
    format!(", {} {declared}", quoted_name(column))
}

/// The JSON value that a cell's text stands for.
fn value(cell: &Value, column_type: ColumnType) -> Value {
    use ColumnType::{Boolean, Decimal, Float32, Float64, Int64};
    match (cell, column_type) {
        (Value::Array(items), _) => items.iter().map(|item| value(item, column_type)).collect(),
        (Value::String(text), Boolean | Decimal | Float32 | Float64 | Int64) => {
            text.parse().unwrap_or_else(|_| cell.clone())
        }
        _ => cell.clone(),
    }
}

fn stored(value: Value) -> Stored {
    match value {
        Value::Null => Stored::Null,
        Value::Bool(value) => value.into(),
        Value::Number(number) => number.as_i64().map_or(number.as_f64().into(), Stored::Integer),
        Value::String(text) => text.into(),
        json => json.to_string().into(),
    }
}

impl InMemory {
    fn replace_typed(&mut self, rows: Vec<Row>, columns: &Columns) -> rusqlite::Result<()> {
        let definitions: String = columns.fields.values().map(definition).collect();
        let transaction = self.connection.transaction()?;
        transaction.execute_batch(&format!(
            "DROP TABLE {TABLE}; CREATE TABLE {TABLE} (id INTEGER PRIMARY KEY, metadata TEXT{definitions})"
        ))?;
        let insert =
            format!("INSERT INTO {TABLE} VALUES (?, ?{})", ", ?".repeat(columns.fields.len()));
        for (id, Row { document, cells, .. }) in rows.into_iter().enumerate() {
            let cell = |column: &Column| {
                cells.get(&column.name).map(|cell| value(cell, column.column_type))
            };
            let typed = columns.fields.values().map(|column| cell(column).unwrap_or_default());
            let row = [id.into(), document].into_iter().chain(typed).map(stored);
            transaction.prepare_cached(&insert)?.execute(params_from_iter(row))?;
        }
        transaction.commit()
    }

    fn replace(&mut self, rows: Vec<Row>) -> rusqlite::Result<()> {
        let transaction = self.connection.transaction()?;
        transaction.execute_batch(&format!("DELETE FROM {TABLE}; DELETE FROM {SIDE_TABLE}"))?;
        let mut insert = transaction.prepare(&format!("INSERT INTO {TABLE} VALUES (?1, ?2)"))?;
        let mut index = transaction.prepare(&SideTable::new(SIDE_TABLE).insert_sql())?;
        for (id, Row { document, derived, .. }) in (0_i64..).zip(rows) {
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

    fn store(&mut self, rows: Vec<Row>, columns: Option<&Columns>) -> Result<(), Failure> {
        match columns {
            Some(columns) => self.replace_typed(rows, columns),
            None => self.replace(rows),
        }
        .map_err(Failure::crashed)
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
