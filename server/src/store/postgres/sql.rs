//! Statements with bound values, and what their errors mean.

use std::cell::RefCell;

use anyhow::{Error, Result, anyhow};
use postgres::fallible_iterator::FallibleIterator;
use postgres::types::{ToSql, Type};
use postgres::{Client, Row};

use crate::store::Unavailable;
use crate::store::pool::Pooled;

/// A value with its type, which saves the round trip that prepares a statement.
pub trait Param: ToSql + Sync {
    fn sql_type(&self) -> Type;
}

macro_rules! params {
    ($($rust:ty => $sql:ident),*) => {
        $(impl Param for $rust {
            fn sql_type(&self) -> Type {
                Type::$sql
            }
        })*
    };
}

params! {
    bool => BOOL, i32 => INT4, i64 => INT8, &str => TEXT, String => TEXT, Option<&[u8]> => BYTEA,
    &[f32] => FLOAT4_ARRAY, Vec<i32> => INT4_ARRAY, Vec<i64> => INT8_ARRAY,
    Vec<&str> => TEXT_ARRAY, Vec<String> => TEXT_ARRAY
}

pub struct Connection(RefCell<Client>);

impl Connection {
    pub fn new(client: Client) -> Self {
        Self(RefCell::new(client))
    }

    /// Statements without values.
    pub fn script(&self, sql: &str) -> Result<()> {
        self.0.borrow_mut().batch_execute(sql).map_err(failure)
    }

    /// Visits the rows as they arrive. `visit` must not use the connection.
    pub fn each(
        &self,
        sql: &str,
        params: &[&dyn Param],
        mut visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let params = params.iter().map(|param| (*param as &(dyn ToSql + Sync), param.sql_type()));
        let mut client = self.0.borrow_mut();
        let mut rows = client.query_typed_raw(sql, params).map_err(failure)?;
        while let Some(row) = rows.next().map_err(failure)? {
            visit(&row)?;
        }
        Ok(())
    }

    pub fn all<T>(
        &self,
        sql: &str,
        params: &[&dyn Param],
        mut read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.each(sql, params, |row| read(row).map(|item| all.push(item)))?;
        Ok(all)
    }

    /// The first column of the only row, if there is one.
    pub fn value<T>(&self, sql: &str, params: &[&dyn Param]) -> Result<Option<T>>
    where
        T: postgres::types::FromSqlOwned,
    {
        Ok(self.all(sql, params, |row| Ok(row.try_get::<_, Option<T>>(0)?))?.pop().flatten())
    }

    pub fn run(&self, sql: &str, params: &[&dyn Param]) -> Result<()> {
        self.each(sql, params, |_| Ok(()))
    }

    /// All of `work` or nothing.
    pub fn transaction<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.script("BEGIN")?;
        let result = work().inspect_err(|_| drop(self.script("ROLLBACK")))?;
        self.script("COMMIT")?;
        Ok(result)
    }
}

impl Pooled for Connection {
    fn reset(&self) -> bool {
        self.script("ROLLBACK").is_ok()
    }
}

/// Marks what may pass by itself, and drops the database's details, which can quote rows.
pub fn failure(error: postgres::Error) -> Error {
    let Some(reported) = error.as_db_error() else {
        let is_io =
            std::error::Error::source(&error).is_some_and(|cause| cause.is::<std::io::Error>());
        let is_lost = error.is_closed() || is_io;
        return if is_lost { Error::new(error).context(Unavailable) } else { error.into() };
    };
    let code = reported.code().code();
    let error = anyhow!("{} (SQLSTATE {code})", reported.message());
    // A lost connection, a conflict with a replica's recovery, too many clients, or a shutdown.
    let passes = ["08", "40", "53300", "57P"].iter().any(|class| code.starts_with(class));
    if passes { error.context(Unavailable) } else { error }
}
