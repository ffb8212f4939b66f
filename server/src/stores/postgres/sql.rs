//! Statements with bound values, and what their errors mean.

use std::cell::{Cell, OnceCell};
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow};
use filterc_postgres_connect::{self as connect, Connector};
use futures_util::TryStreamExt;
use tokio::runtime::Runtime;
use tokio::time::timeout;
use tokio_postgres::types::{FromSqlOwned, ToSql, Type};
use tokio_postgres::{Client, Row};

use crate::stores::Unavailable;
use crate::stores::pool::Pooled;

/// A database that takes longer to begin or end a read is taken for gone.
const PROMPTLY: Duration = Duration::from_secs(3);
/// The database cancels a read after so many seconds. One that hangs cannot, so we leave a bit later.
const READ_SECONDS: u64 = 60;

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

/// It blocks, but unlike those of the crate `postgres` not for ever.
pub struct Connection {
    client: Client,
    /// It drives the socket while a call waits.
    runtime: Runtime,
    /// For each answer. Writes have none.
    time_limit: Cell<Option<Duration>>,
    is_silent: Cell<bool>,
    search_path: OnceCell<String>,
}

impl Connection {
    pub fn open(connector: &Connector) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        // The driver's limit covers only the socket, which a frozen database still opens.
        let connecting = async { timeout(connector.time_limit(), connector.connect()).await };
        let (client, socket) =
            runtime.block_on(connecting).context(Unavailable)?.map_err(|error| match error {
                connect::Error::Tls(cause) => failure(cause).context(connect::TLS_ADVICE),
                connect::Error::Driver(cause) => failure(cause),
                connect::Error::Url(cause) => cause,
            })?;
        runtime.spawn(socket);
        Ok(Self {
            client,
            runtime,
            time_limit: Cell::default(),
            is_silent: Cell::default(),
            search_path: OnceCell::new(),
        })
    }

    /// Whether it has failed to answer in time.
    pub fn is_silent(&self) -> bool {
        self.is_silent.get()
    }

    fn wait<T>(&self, answer: impl Future<Output = Result<T>>) -> Result<T> {
        let limit = self.time_limit.get().unwrap_or(Duration::MAX);
        let Ok(answer) = self.runtime.block_on(async { timeout(limit, answer).await }) else {
            self.is_silent.set(true);
            let cause = anyhow!("it did not answer in {} seconds", limit.as_secs());
            return Err(cause.context(Unavailable));
        };
        answer
    }

    /// The setting by which pgvector is found, in whichever schema the provider has put it.
    pub fn search_path(&self) -> Result<&str> {
        if let Some(known) = self.search_path.get() {
            return Ok(known);
        }
        let select =
            "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'";
        let schema = self.value(select, &[])?.unwrap_or("public".to_owned());
        Ok(self.search_path.get_or_init(|| format!("search_path = {schema}")))
    }

    /// Settings are local to the transaction, which a pooler in front of the database respects.
    /// Compiling a large filter to machine code would take longer than running it.
    pub fn begin_reading(&self) -> Result<()> {
        self.time_limit.set(Some(PROMPTLY));
        self.script(&format!(
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
            SET LOCAL jit = off; SET LOCAL statement_timeout = '{READ_SECONDS}s'; SET LOCAL {}",
            self.search_path()?
        ))?;
        self.time_limit.set(Some(Duration::from_secs(READ_SECONDS) + PROMPTLY));
        Ok(())
    }

    /// Statements without values.
    pub fn script(&self, sql: &str) -> Result<()> {
        self.wait(async { self.client.batch_execute(sql).await.map_err(failure) })
    }

    /// Visits the rows as they arrive. `visit` must not use the connection.
    pub fn each(
        &self,
        sql: &str,
        params: &[&dyn Param],
        mut visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let params = params.iter().map(|param| (*param as &(dyn ToSql + Sync), param.sql_type()));
        self.wait(async {
            let mut rows =
                std::pin::pin!(self.client.query_typed_raw(sql, params).await.map_err(failure)?);
            while let Some(row) = rows.try_next().await.map_err(failure)? {
                visit(&row)?;
            }
            Ok(())
        })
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
    pub fn value<T: FromSqlOwned>(&self, sql: &str, params: &[&dyn Param]) -> Result<Option<T>> {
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
        self.time_limit.set(Some(PROMPTLY));
        !self.is_silent() && self.script("ROLLBACK").is_ok()
    }
}

/// Marks what may pass by itself, and drops the database's details, which can quote rows.
fn failure(error: tokio_postgres::Error) -> Error {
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

/// PostgreSQL refuses U+0000 even to compare, and ingest refuses it in sources and readers.
pub fn is_storable(text: &str) -> bool {
    !text.contains('\0')
}
