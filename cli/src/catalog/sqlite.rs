//! A declared type promises little in SQLite, so the rows are read too.

use std::path::Path;

use filterc::columns::{Column, ColumnType, Rest};
use filterc::schema::TimestampFormat;
use rusqlite::{Connection, OpenFlags};

use super::{Found, is_named_like_metadata};
use crate::exit::{Result, Stop};

/// The kinds of value in the column `v`. An array counts as the kinds of its items.
const KINDS: &str = "
    SELECT DISTINCT CASE
        WHEN j.type IN ('integer', 'real') THEN '[number]'
        WHEN j.type IN ('true', 'false') THEN '[boolean]'
        WHEN j.type = 'text' THEN '[text]'
        WHEN is_array THEN '[]'
        WHEN typeof(v) = 'integer' THEN iif(v IN (0, 1), 'bit', 'integer')
        WHEN typeof(v) = 'blob' THEN iif(json_valid(v, 8) AND length(v) <> 16, 'object', 'blob')
        WHEN typeof(v) <> 'text' THEN typeof(v)
        WHEN v GLOB '[0-9][0-9][0-9][0-9]-*' AND date(v) IS NOT NULL THEN iif(length(v) = 10, 'date', 'time')
        WHEN ltrim(v) GLOB '{*' AND json_valid(v) THEN 'object'
        WHEN v <> 'null' THEN 'text' END
    FROM (SELECT v, ltrim(v) GLOB '[[]*' AND json_valid(v) AS is_array FROM cells WHERE v IS NOT NULL)
    LEFT JOIN json_each(iif(is_array, v, NULL)) AS j ORDER BY 1";

pub fn read(path: &Path, table: &str, format: TimestampFormat) -> Result<Vec<Found>> {
    let read = || -> rusqlite::Result<Vec<Found>> {
        let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        let mut declared = database
            .prepare("SELECT name, upper(type) FROM pragma_table_xinfo(?1) WHERE hidden <> 1")?;
        let found = declared.query_map([table], |row| {
            let (name, declared): (String, String) = (row.get(0)?, row.get(1)?);
            let [column, table] = [&name, table].map(|name| name.replace('`', "``"));
            let select =
                format!("WITH cells (v) AS (SELECT `{column}` FROM main.`{table}`) {KINDS}");
            let kinds: Vec<Option<String>> = database
                .prepare(&select)?
                .query_map([], |row| row.get(0))?
                .collect::<rusqlite::Result<_>>()?;
            let kinds: Vec<_> = kinds.iter().flatten().map(String::as_str).collect();
            Ok(classify(name, &declared, &kinds, format))
        })?;
        found.collect()
    };
    match read().map_err(|error| Stop::in_file(path, error))? {
        none if none.is_empty() => Err(Stop::in_file(path, format!("there is no table `{table}`"))),
        found => Ok(found),
    }
}

fn classify(name: String, declared: &str, kinds: &[&str], format: TimestampFormat) -> Found {
    let says = |words: &[&str]| words.iter().any(|word| declared.contains(word));
    let has_only = |wanted: &[&str]| kinds.iter().all(|kind| wanted.contains(kind));
    let is_text = kinds.iter().all(|kind| !["bit", "integer", "real", "blob"].contains(kind));
    let is_array = !kinds.is_empty() && kinds.iter().all(|kind| kind.starts_with('['));
    let may_be_json = says(&["JSON"]) || (is_named_like_metadata(&name) && says(&["TEXT", "CHAR"]));
    // An empty column is what it declares.
    let is =
        |words: &[&str], wanted: &[&str]| has_only(wanted) && (says(words) || !kinds.is_empty());

    let column_type = if has_only(&["object"]) && (may_be_json || !kinds.is_empty()) {
        return Found::Json(Rest::new(name, false));
    } else if is_array {
        [
            ("[text]", ColumnType::Text),
            ("[number]", ColumnType::Float64),
            ("[boolean]", ColumnType::Boolean),
        ]
        .into_iter()
        .find_map(|(kind, column_type)| has_only(&[kind, "[]"]).then_some(column_type))
    } else if says(&["BOOL"]) && has_only(&["bit"]) {
        Some(ColumnType::Boolean)
    } else if says(&["UUID", "GUID"]) && has_only(&["text", "blob"]) {
        Some(ColumnType::Uuid)
    } else if says(&["DATETIME", "TIMESTAMP"]) && has_only(&["date", "time"]) {
        Some(ColumnType::Timestamp(format))
    } else if says(&["DATE"]) && has_only(&["date"]) {
        Some(ColumnType::Date)
    } else if is(&["INT"], &["bit", "integer"]) {
        Some(ColumnType::Int64)
    } else if is(&["REAL", "FLOA", "DOUB", "NUM", "DEC"], &["bit", "integer", "real"]) {
        Some(ColumnType::Float64)
    } else {
        (is_text && !says(&["JSON"]) && (says(&["TEXT", "CHAR", "CLOB"]) || !kinds.is_empty()))
            .then_some(ColumnType::Text)
    };
    let Some(column_type) = column_type else {
        let reason = match kinds {
            [] => "it is empty, and its type does not say what it will hold",
            ["blob"] => "filters cannot test a blob",
            _ => "it holds values of several types; declare one, and the others count as no value",
        };
        return Found::Unfit(name, reason.to_owned());
    };
    let mut column = Column::new(name, column_type);
    column.is_array = is_array;
    Found::Typed(column)
}
