//! A table as the bytes of a SQLite database, which a query can use as they are.

use std::io::Read;

use anyhow::{Context, Result};
use rusqlite::types::Value as Sql;
use rusqlite::{Connection, MAIN_DB, Statement, params_from_iter};
use serde_json::Value;

use super::{Heading, quoted};

/// The table's name in its image. Those that users see never start with an underscore.
pub const NAME: &str = "_table";
/// A store keeps an image in pieces of this size, so that no one holds all of it to pass it on.
pub const PIECE_BYTES: usize = 1 << 20;

pub fn definition(name: &str, heading: &Heading) -> String {
    let columns = heading.columns.iter();
    let columns: Vec<_> =
        columns.map(|column| format!("{} {}", quoted(&column.name), column.kind.sql())).collect();
    format!("CREATE TABLE {} ({})", quoted(name), columns.join(", "))
}

/// `fill` runs the statement once for each row.
pub fn write(
    heading: &Heading,
    fill: impl FnOnce(&mut Statement<'_>) -> Result<()>,
) -> Result<Vec<u8>> {
    let mut connection = Connection::open_in_memory()?;
    connection.execute_batch(&format!("BEGIN; {}", definition(NAME, heading)))?;
    let values = vec!["?"; heading.columns.len()].join(", ");
    fill(&mut connection.prepare(&format!("INSERT INTO {NAME} VALUES ({values})"))?)?;
    connection.execute_batch("COMMIT")?;
    Ok(connection.serialize(MAIN_DB)?.to_vec())
}

/// Stores of format 1 hold the rows as JSON, until their file is read again.
pub fn from_json(heading: &Heading, rows: &str) -> Result<Vec<u8>> {
    let cell = |value: Value| match value {
        Value::String(text) => Sql::Text(text),
        other => {
            other.as_i64().map(Sql::Integer).or(other.as_f64().map(Sql::Real)).unwrap_or(Sql::Null)
        }
    };
    write(heading, |insert| {
        for row in serde_json::from_str::<Vec<Vec<Value>>>(rows)? {
            insert.execute(params_from_iter(row.into_iter().map(cell)))?;
        }
        Ok(())
    })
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
