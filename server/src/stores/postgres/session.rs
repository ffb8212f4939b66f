//! A connection to the primary, for locks and for statements that may take long.

use std::ops::Deref;

use anyhow::{Result, ensure};
use filterc_postgres_connect::Connector;

use super::sql::Connection;
use crate::stores::pool::Pooled;

pub struct Session(Connection);

impl Session {
    pub fn new(connector: &Connector) -> Result<Self> {
        let connection = Connection::open(connector)?;
        ensure!(
            keeps_its_backend(&connection, &Connection::open(connector)?)?,
            "this URL leads through a pooler in transaction mode, where locks do not hold; to write, connect directly or in session mode"
        );
        ensure!(
            connection.value("SELECT pg_is_in_recovery()", &[])? == Some(false),
            "this database is a read replica; write to the primary"
        );
        // If this machine goes down, the database should notice and free our locks.
        connection.script("SET statement_timeout = 0; SET tcp_keepalives_idle = 60")?;
        // New terms then enter the GIN index in a few large merges.
        connection.script("SET work_mem = '64MB'; SET gin_pending_list_limit = '32MB'")?;
        connection.script(&format!("SET {}", connection.search_path()?))?;
        Ok(Self(connection))
    }

    /// Takes an advisory lock until the session goes back to its pool, unless another has it.
    pub fn try_lock(&self, lock: i64) -> Result<bool> {
        Ok(self.value("SELECT pg_try_advisory_lock($1)", &[&lock])? == Some(true))
    }
}

/// A pooler in transaction mode gives our backend to the other connection, or another one to us.
fn keeps_its_backend(ours: &Connection, other: &Connection) -> Result<bool> {
    let backend = |connection: &Connection| connection.value::<i32>("SELECT pg_backend_pid()", &[]);
    let first = backend(ours)?;
    for _ in 0..3 {
        if !other.transaction(|| Ok(backend(other)? != first && backend(ours)? == first))? {
            return Ok(false);
        }
    }
    Ok(true)
}

impl Deref for Session {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.0
    }
}

impl Pooled for Session {
    fn reset(&self) -> bool {
        self.script("SELECT pg_advisory_unlock_all()").is_ok()
    }
}
