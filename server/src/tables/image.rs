//! A table as the bytes of a SQLite database, which a query can use as they are.

use std::io::Read;

use anyhow::{Context, Result};
use filterc_documents::{Column, Heading};
use rusqlite::types::Value as Sql;
use rusqlite::{Connection, MAIN_DB, params_from_iter};
use serde_json::Value;

use super::{quoted, sql_type};

/// The table's name in its image. Those that users see never start with an underscore.
pub const NAME: &str = "_table";
/// A store keeps an image in pieces of this size, so that no one holds all of it to pass it on.
pub const PIECE_BYTES: usize = 1 << 20;

pub fn definition(name: &str, heading: &Heading) -> String {
    let column = |column: &Column| format!("{} {}", quoted(&column.name), sql_type(column.kind));
    let columns: Vec<_> = heading.columns.iter().map(column).collect();
    format!("CREATE TABLE {} ({})", quoted(name), columns.join(", "))
}

pub fn write(heading: &Heading, rows: impl IntoIterator<Item = Vec<Value>>) -> Result<Vec<u8>> {
    let cell = |value: Value| match value {
        Value::String(text) => Sql::Text(text),
        Value::Number(number) => number.as_i64().map_or(number.as_f64().into(), Sql::Integer),
        _ => Sql::Null,
    };
    let mut connection = Connection::open_in_memory()?;
    connection.execute_batch(&format!("BEGIN; {}", definition(NAME, heading)))?;
    let values = vec!["?"; heading.columns.len()].join(", ");
    let mut insert = connection.prepare(&format!("INSERT INTO {NAME} VALUES ({values})"))?;
    for row in rows {
        insert.execute(params_from_iter(row.into_iter().map(cell)))?;
    }
    drop(insert);
    connection.execute_batch("COMMIT")?;
    Ok(connection.serialize(MAIN_DB)?.to_vec())
}

/// Stores of format 1 hold the rows as JSON, until their file is read again.
pub fn from_json(heading: &Heading, rows: &str) -> Result<Vec<u8>> {
    write(heading, serde_json::from_str::<Vec<_>>(rows)?)
}

/// Makes the next image of the input the database `schema`.
pub fn read(connection: &mut Connection, schema: &str, input: &mut dyn Read) -> Result<()> {
    let mut header = [0; 32];
    input.read_exact(&mut header).context("a table was cut short")?;
    let page_bytes = u16::from_be_bytes([header[16], header[17]]);
    let pages = u32::from_be_bytes([header[28], header[29], header[30], header[31]]);
    let size = usize::from(page_bytes) * pages as usize;
    Ok(connection.deserialize_read_exact(schema, header.chain(input), size, false)?)
}
