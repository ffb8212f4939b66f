//! Conveniences for `rusqlite`.

use filterc::Canonical;
use rusqlite::{Connection, Result, params};

use super::SideTable;

impl SideTable {
    /// Creates the table and its index, unless they exist. Fails on a table of another version.
    pub fn create(&self, connection: &Connection) -> Result<()> {
        connection.execute_batch(&self.create_sql().join(";"))?;
        connection.prepare_cached(&self.insert_sql()).map(drop)
    }

    /// Indexes a document, replacing whatever was indexed under its id. It does all of that or
    /// nothing, inside a transaction or outside one.
    pub fn put(&self, connection: &Connection, id: i64, document: &Canonical) -> Result<()> {
        let run = |sql| connection.prepare_cached(sql)?.execute([]).map(drop);
        run("SAVEPOINT filterc_put")?;
        let written = self.delete(connection, id).and_then(|()| {
            let mut insert = connection.prepare_cached(&self.insert_sql())?;
            (Self::rows(document).iter()).try_for_each(|row| {
                insert.execute(params![id, row.field, row.kind, row.value]).map(drop)
            })
        });
        let undone = if written.is_err() { run("ROLLBACK TO filterc_put") } else { Ok(()) };
        written.and(undone).and(run("RELEASE filterc_put"))
    }

    /// Removes a document from the index.
    pub fn delete(&self, connection: &Connection, id: i64) -> Result<()> {
        connection.prepare_cached(&self.delete_sql())?.execute([id]).map(drop)
    }
}
