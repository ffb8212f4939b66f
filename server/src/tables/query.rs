//! One SELECT, in a throwaway database that holds nothing but the tables its user may read. This
//! runs in the sandbox, which limits its memory.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::Value as Sql;
use rusqlite::{Connection, ErrorCode, params_from_iter};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Table, quoted};

const TIME_LIMIT: Duration = Duration::from_secs(5);
const MAX_VALUE_BYTES: i32 = 1 << 20;
const MAX_ANSWER_BYTES: usize = 4 << 20;

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub tables: Vec<(String, Table)>,
    pub sql: String,
    pub limit: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    pub has_more: bool,
}

/// Runs the [`Request`] that comes as the payload.
#[derive(Serialize, Deserialize)]
pub struct Query;

impl crate::sandbox::Job for Query {
    const NAME: &str = "query";
    const SECONDS: u64 = 30;
    const MEBIBYTES: u64 = 2048;
    type Output = Answer;

    fn work(self, request: Vec<u8>) -> Result<Answer> {
        run(&serde_json::from_slice(&request)?)
    }
}

fn run(request: &Request) -> Result<Answer> {
    let mut connection = load(&request.tables)?;
    // Otherwise a misspelt "column" would silently be a string.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)?;
    connection.authorizer(Some(|context: AuthContext<'_>| match context.action {
        AuthAction::Function { function_name }
            if function_name.eq_ignore_ascii_case("load_extension") =>
        {
            Authorization::Deny
        }
        AuthAction::Select
        | AuthAction::Read { .. }
        | AuthAction::Function { .. }
        | AuthAction::Recursive => Authorization::Allow,
        _ => Authorization::Deny,
    }))?;
    let deadline = Instant::now() + TIME_LIMIT;
    connection.progress_handler(1000, Some(move || Instant::now() > deadline))?;

    select(&connection, request).map_err(|error| match error.downcast_ref::<rusqlite::Error>() {
        Some(rusqlite::Error::MultipleStatement) => {
            anyhow!("only one statement can be run at a time")
        }
        Some(cause) if cause.sqlite_error_code() == Some(ErrorCode::OperationInterrupted) => {
            anyhow!("it takes more than {} seconds", TIME_LIMIT.as_secs())
        }
        Some(cause) if cause.to_string().contains("not authorized") => {
            anyhow!("only SELECT is allowed")
        }
        _ => anyhow!("{:.500}", error.to_string()),
    })
}

fn load(tables: &[(String, Table)]) -> Result<Connection> {
    let connection = Connection::open_in_memory()?;
    connection.execute_batch("PRAGMA temp_store = memory; BEGIN")?;
    for (name, table) in tables {
        let columns: Vec<_> = table
            .heading
            .columns
            .iter()
            .map(|column| format!("{} {}", quoted(&column.name), column.kind.sql()))
            .collect();
        connection
            .execute(&format!("CREATE TABLE {} ({})", quoted(name), columns.join(", ")), [])?;
        let mut insert = connection.prepare(&format!(
            "INSERT INTO {} VALUES ({})",
            quoted(name),
            vec!["?"; columns.len()].join(", ")
        ))?;
        let cell = |value: &Value| match value {
            Value::String(text) => Sql::Text(text.clone()),
            other => other
                .as_i64()
                .map(Sql::Integer)
                .or(other.as_f64().map(Sql::Real))
                .unwrap_or(Sql::Null),
        };
        table
            .rows
            .iter()
            .try_for_each(|row| insert.execute(params_from_iter(row.iter().map(cell))).map(drop))?;
    }
    connection.execute_batch("COMMIT; PRAGMA query_only = on")?;
    Ok(connection)
}

fn select(connection: &Connection, request: &Request) -> Result<Answer> {
    let mut statement = connection.prepare(&request.sql)?;
    ensure!(statement.readonly() && statement.column_count() > 0, "only SELECT is allowed");
    let mut answer = Answer {
        columns: statement.column_names().map(str::to_owned).collect(),
        rows: Vec::new(),
        has_more: false,
    };
    let (mut rows, mut bytes) = (statement.query([])?, 0);
    while let Some(row) = rows.next()? {
        let value = |column| {
            Ok(match row.get(column)? {
                Sql::Null => Value::Null,
                Sql::Integer(number) => number.into(),
                Sql::Real(number) => number.into(),
                Sql::Text(text) => text.into(),
                Sql::Blob(bytes) => hex::encode(bytes).into(),
            })
        };
        let values = (0..answer.columns.len()).map(value).collect::<Result<Vec<Value>>>()?;
        bytes += values.iter().map(|value| value.as_str().map_or(8, str::len)).sum::<usize>();
        answer.has_more = answer.rows.len() == request.limit || bytes > MAX_ANSWER_BYTES;
        if answer.has_more {
            break;
        }
        answer.rows.push(values);
    }
    Ok(answer)
}
