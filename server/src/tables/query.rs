//! One SELECT, in a throwaway database that holds nothing but the tables its user may read. This
//! runs in the sandbox, which limits its memory.

use std::collections::HashSet;
use std::io::Read;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use filterc_documents::{Column, Heading};
use parking_lot::Mutex;
use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::Value as Sql;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::tokens::{self, Token};
use super::{dates, image, quoted, umlauts};

const MAX_VALUE_BYTES: i32 = 1 << 20;
const MAX_ANSWER_BYTES: usize = 4 << 20;

#[derive(Serialize, Deserialize)]
pub struct Query {
    /// Their images follow as the job's input. The first is used in place, so it should be the largest.
    pub filled: Vec<(String, Heading)>,
    /// The other tables that the user may read, if the query asks SQLite for its list.
    pub empty: Vec<(String, Heading)>,
    pub sql: String,
    pub limit: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    pub has_more: bool,
    /// Those of the tables and columns that were read, each with what it is about.
    pub notes: Vec<(String, String)>,
}

/// The tables and columns that a statement reads. For `count(*)`, the column's name is empty.
type Reads = Mutex<HashSet<(String, String)>>;

impl crate::sandbox::Job for Query {
    const NAME: &str = "query";
    const SECONDS: u64 = 5;
    const MEBIBYTES: u64 = 2048;
    const NICENESS: i32 = 10;
    type Output = Answer;

    fn work(self, images: &mut dyn Read) -> Result<Answer> {
        run(load(&self, images)?, &self)
    }
}

fn run(mut connection: Connection, request: &Query) -> Result<Answer> {
    // Otherwise a misspelt "column" would silently be a string.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)?;
    umlauts::teach(&connection)?;
    let reads = Arc::<Reads>::default();
    let reported = Arc::clone(&reads);
    connection.authorizer(Some(move |context: AuthContext<'_>| match context.action {
        AuthAction::Function { function_name: name }
            if name.eq_ignore_ascii_case("load_extension") =>
        {
            Authorization::Deny
        }
        AuthAction::Read { table_name, column_name } => {
            reported.lock().insert((table_name.to_lowercase(), column_name.to_owned()));
            Authorization::Allow
        }
        AuthAction::Select | AuthAction::Function { .. } | AuthAction::Recursive => {
            Authorization::Allow
        }
        _ => Authorization::Deny,
    }))?;

    select(&connection, request, &reads).map_err(|error| {
        match error.downcast_ref::<rusqlite::Error>() {
            Some(rusqlite::Error::MultipleStatement) => {
                anyhow!("only one statement can be run at a time")
            }
            Some(cause) if cause.to_string().contains("not authorized") => {
                anyhow!("only SELECT is allowed")
            }
            _ => anyhow!("{:.500}", error.to_string()),
        }
    })
}

fn load(query: &Query, images: &mut dyn Read) -> Result<Connection> {
    let mut connection = Connection::open_in_memory()?;
    let stored = image::NAME;
    for (nth, (name, heading)) in query.filled.iter().enumerate() {
        if nth == 0 {
            image::read(&mut connection, "main", images)?;
            connection
                .execute_batch(&format!("ALTER TABLE {stored} RENAME TO {}", quoted(name)))?;
            continue;
        }
        connection.execute_batch("ATTACH ':memory:' AS part")?;
        image::read(&mut connection, "part", images)?;
        connection.execute(&image::definition(name, heading), [])?;
        let copy = format!("INSERT INTO {} SELECT * FROM part.{stored}; DETACH part", quoted(name));
        connection.execute_batch(&copy)?;
    }
    for (name, heading) in &query.empty {
        connection.execute(&image::definition(name, heading), [])?;
    }
    connection.execute_batch("PRAGMA temp_store = memory; PRAGMA query_only = on")?;
    Ok(connection)
}

/// The notes of what a statement reads. It fails if its dates are not spelt like theirs.
fn doubts(request: &Query, reads: &Reads) -> Result<Vec<(String, String)>> {
    let reads = reads.lock();
    let tokens = tokens::split(&request.sql);
    // SQLite does not report what only such a join reads.
    let joins_by_name =
        ["using", "natural"].iter().any(|word| tokens.contains(&Token::Word((*word).into())));
    let mut notes = Vec::new();
    let mut columns = Vec::new();
    for (name, heading) in &request.filled {
        if !joins_by_name && !reads.iter().any(|(table, _)| table == name) {
            continue;
        }
        let is_read = |column: &&Column| {
            joins_by_name || reads.contains(&(name.clone(), column.name.clone()))
        };
        let read = heading.columns.iter().filter(is_read);
        let own = heading.notes.iter().chain(read.clone().flat_map(|column| &column.notes));
        notes.extend(own.map(|note| (name.clone(), note.clone())));
        columns.extend(read);
    }
    let on_dates = dates::check(&tokens, &columns)?;
    notes.extend(on_dates.into_iter().map(|note| ("the query".to_owned(), note)));
    Ok(notes)
}

fn select(connection: &Connection, request: &Query, reads: &Reads) -> Result<Answer> {
    let mut statement = connection.prepare(&request.sql)?;
    ensure!(statement.readonly() && statement.column_count() > 0, "only SELECT is allowed");
    let columns = statement.column_names().map(str::to_owned).collect();
    let notes = doubts(request, reads)?;
    let mut answer = Answer { columns, rows: Vec::new(), has_more: false, notes };
    let mut rows = statement.query([])?;
    let mut bytes = 0;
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
