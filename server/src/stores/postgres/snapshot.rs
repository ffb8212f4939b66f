//! One user's view: a read-only snapshot, in which every query checks the readers.

use anyhow::Result;
use filterc::Filter;
use tokio_postgres::Row;

use super::rows::Tables;
use super::sql::{Connection, Param, is_storable};
use crate::access::Identity;
use crate::stores::pool::Lease;

pub struct Snapshot<'a> {
    pub connection: Lease<'a, Connection>,
    pub tables: Tables,
    pub principals: Vec<String>,
}

impl<'a> Snapshot<'a> {
    pub fn new(connection: Lease<'a, Connection>, name: &str, who: &Identity) -> Result<Self> {
        let mut principals = who.principals();
        principals.retain(|principal| is_storable(principal));
        Ok(Self { tables: Tables::of(&connection, name)?, connection, principals })
    }

    /// Runs `select`, in which `{PERMITTED}` stands for the chunks, as `c`, that may be read and
    /// pass the filter. It ends in a `WHERE` clause, which alone is `{PASSES}`.
    pub fn each_chunk(
        &self,
        select: &str,
        params: &[&dyn Param],
        filter: &Filter,
        visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let principals = params.len() + 1;
        let Tables { id, chunks, .. } = &self.tables;
        let compiler = filterc_sql::Postgres::new("metadata").table("c");
        let (condition, values) =
            compiler.first_parameter(principals + 1).compile(filter).into_parts();
        let passes = format!(
            "EXISTS (SELECT FROM filterc.documents d WHERE d.id = c.document AND d.collection = {id} AND {}) AND ({condition})",
            readable(principals)
        );
        let select = select.replace("{PERMITTED}", &format!("{chunks} c WHERE {{PASSES}}"));
        let mut params = params.to_vec();
        params.push(&self.principals);
        params.extend(values.iter().map(|value| value as &dyn Param));
        self.connection.each(&select.replace("{PASSES}", &passes), &params, visit)
    }

    pub fn chunks<T>(
        &self,
        select: &str,
        params: &[&dyn Param],
        filter: &Filter,
        read: impl Fn(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.each_chunk(select, params, filter, |row| read(row).map(|item| all.push(item)))?;
        Ok(all)
    }

    /// How many of the collection's documents the user may read, and how many not.
    pub fn readable_and_closed(&self) -> Result<(i64, i64)> {
        let readable = readable(2);
        let select = format!(
            "SELECT count(*) FILTER (WHERE {readable}), count(*) FILTER (WHERE NOT {readable})
            FROM filterc.documents d WHERE d.collection = $1"
        );
        let counts = self.documents(&select, &[], |row| Ok((row.try_get(0)?, row.try_get(1)?)))?;
        Ok(counts.into_iter().next().unwrap_or_default())
    }

    /// Runs `select`, in which `{READABLE}` is the condition that the user may read the document
    /// `d`. Its own parameters count from `$3`.
    pub fn documents<T>(
        &self,
        select: &str,
        params: &[&dyn Param],
        read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let select =
            select.replace("{READABLE}", &format!("d.collection = $1 AND {}", readable(2)));
        let params = [&[&self.tables.id as &dyn Param, &self.principals], params].concat();
        self.connection.all(&select, &params, read)
    }
}

/// Whether the user, whose principals are this parameter, may read the document `d`.
fn readable(parameter: usize) -> String {
    format!("d.principals && ${parameter}")
}
