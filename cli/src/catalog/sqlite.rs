//! A declared type promises little in SQLite, so the rows are read too.

use std::path::{Path, PathBuf};

use filterc::columns::{Column, ColumnType, Rest};
use filterc::schema::TimestampFormat;
use rusqlite::{Connection, OpenFlags};
use serde::Deserialize;

use super::found::{Catalog, Found, is_named_like_metadata};
use crate::exit::{Result, Stop};

/// The kinds of value in the column `v`. An array counts as the kinds of its items.
const CELLS: &str = "
    SELECT DISTINCT CASE
        WHEN j.type IN ('integer', 'real') THEN 'number_item'
        WHEN j.type IN ('true', 'false') THEN 'boolean_item'
        WHEN j.type = 'text' THEN 'text_item'
        WHEN is_array THEN 'list'
        WHEN typeof(v) = 'integer' THEN iif(v IN (0, 1), 'bit', 'integer')
        WHEN typeof(v) = 'blob' THEN iif(json_valid(v, 8) AND length(v) <> 16, 'object', 'blob')
        WHEN typeof(v) <> 'text' THEN typeof(v)
        WHEN v GLOB '[0-9][0-9][0-9][0-9]-*' AND date(v) IS NOT NULL THEN iif(length(v) = 10, 'date', 'time')
        WHEN ltrim(v) GLOB '{*' AND json_valid(v) THEN 'object'
        WHEN v <> 'null' THEN 'text' END
    FROM (SELECT v, ltrim(v) GLOB '[[]*' AND json_valid(v) AS is_array FROM cells WHERE v IS NOT NULL)
    LEFT JOIN json_each(iif(is_array, v, NULL)) AS j ORDER BY 1";

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Cell {
    /// 0 or 1.
    Bit,
    Integer,
    Real,
    Blob,
    Text,
    Date,
    Time,
    Object,
    /// A JSON array that is empty, or has an item without a value.
    List,
    NumberItem,
    BooleanItem,
    TextItem,
}

struct StoredColumn {
    name: String,
    /// Its declared type, in upper case.
    sql_type: String,
    cells: Vec<Cell>,
}

pub struct SqliteTable {
    database: Connection,
    path: PathBuf,
    name: String,
    format: TimestampFormat,
    columns: Vec<StoredColumn>,
}

fn quoted(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

impl SqliteTable {
    pub fn open(path: &Path, table: &str, format: TimestampFormat) -> Result<Self> {
        let unreadable = |error| Stop::in_file(path, error);
        let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)
            .map_err(unreadable)?;
        let columns = read_columns(&database, table).map_err(unreadable)?;
        let encoding: String =
            database.pragma_query_value(None, "encoding", |row| row.get(0)).map_err(unreadable)?;
        if columns.is_empty() {
            return Err(Stop::in_file(path, format!("there is no table `{table}`")));
        } else if encoding != "UTF-8" {
            return Err(Stop::in_file(
                path,
                format!("the database is {encoding}, which orders text otherwise than UTF-8"),
            ));
        }
        Ok(Self { database, path: path.to_owned(), name: table.to_owned(), format, columns })
    }

    fn find(&self, name: &str) -> Option<&StoredColumn> {
        self.columns.iter().find(|column| column.name == name)
    }
}

fn read_columns(database: &Connection, table: &str) -> rusqlite::Result<Vec<StoredColumn>> {
    let mut declared = database
        .prepare("SELECT name, upper(type) FROM pragma_table_xinfo(?1) WHERE hidden <> 1")?;
    let columns = declared.query_map([table], |row| {
        let name: String = row.get(0)?;
        let select = format!(
            "WITH cells (v) AS (SELECT {} FROM main.{}) {CELLS}",
            quoted(&name),
            quoted(table)
        );
        let kinds: Vec<Option<String>> = database
            .prepare(&select)?
            .query_map([], |row| row.get(0))?
            .collect::<rusqlite::Result<_>>()?;
        let cells =
            kinds.into_iter().filter_map(|kind| serde_json::from_value(kind.into()).ok()).collect();
        Ok(StoredColumn { name, sql_type: row.get(1)?, cells })
    })?;
    columns.collect()
}

impl Catalog for SqliteTable {
    fn columns(&self) -> Vec<Found> {
        self.columns.iter().map(|column| column.classify(self.format)).collect()
    }

    fn holds(&self, declared: &Column) -> bool {
        self.find(&declared.name)
            .is_some_and(|column| column.holds(declared.column_type, declared.is_array))
    }

    fn holds_json(&self, declared: &Rest) -> bool {
        self.find(&declared.name).is_some_and(|column| column.has_only(&[Cell::Object]))
    }

    fn hidden_keys(&mut self, rest: &Rest, fields: &[(&String, &Column)]) -> Result<Vec<String>> {
        let mut hidden = Vec::new();
        for (field, column) in fields {
            let cell = format!("t.{}", quoted(&column.name));
            let cell = if column.is_array { format!("json({cell})") } else { cell };
            let select = format!(
                "SELECT EXISTS (SELECT 1 FROM main.{} AS t, json_each(t.{}) AS j WHERE j.key = ?1 AND j.value IS NOT +{cell} COLLATE BINARY)",
                quoted(&self.name),
                quoted(&rest.name),
            );
            let differs = self.database.query_row(&select, [field], |row| row.get(0));
            if differs.map_err(|error| Stop::in_file(&self.path, error))? {
                hidden.push((*field).clone());
            }
        }
        Ok(hidden)
    }
}

impl StoredColumn {
    fn says(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.sql_type.contains(word))
    }

    fn has_only(&self, wanted: &[Cell]) -> bool {
        self.cells.iter().all(|cell| wanted.contains(cell))
    }

    fn holds(&self, column_type: ColumnType, is_array: bool) -> bool {
        use ColumnType::{Boolean, Date, Decimal, Float32, Float64, Int64, Timestamp, Uuid};
        let (single, item): (&[Cell], _) = match column_type {
            Int64 | Float32 | Float64 | Decimal => {
                (&[Cell::Bit, Cell::Integer, Cell::Real], Cell::NumberItem)
            }
            Boolean => (&[Cell::Bit], Cell::BooleanItem),
            Date => (&[Cell::Date], Cell::TextItem),
            Timestamp(_) => (&[Cell::Date, Cell::Time], Cell::TextItem),
            Uuid => (&[Cell::Text, Cell::Blob], Cell::TextItem),
            _ => (&[Cell::Text, Cell::Date, Cell::Time], Cell::TextItem),
        };
        if is_array { self.has_only(&[Cell::List, item]) } else { self.has_only(single) }
    }

    fn classify(&self, format: TimestampFormat) -> Found {
        use ColumnType::{Boolean, Date, Float64, Int64, Text, Timestamp, Uuid};
        let name = self.name.clone();
        let is_empty = self.cells.is_empty();
        let may_be_json =
            self.says(&["JSON"]) || (is_named_like_metadata(&name) && self.says(&["TEXT", "CHAR"]));
        if self.has_only(&[Cell::Object]) && (may_be_json || !is_empty) {
            return Found::Json(Rest::new(name, false));
        }
        // An empty column is what it declares.
        let may_be = |words: &[&str]| self.says(words) || !is_empty;
        let has_times = self.says(&["DATE", "TIMESTAMP"])
            && self.cells.iter().any(|cell| matches!(cell, Cell::Date | Cell::Time));
        let singles = [
            (Boolean, self.says(&["BOOL"])),
            (Uuid, self.says(&["UUID", "GUID"])),
            (Timestamp(format), self.says(&["DATETIME", "TIMESTAMP"])),
            (Date, self.says(&["DATE"])),
            (Timestamp(format), has_times),
            (Int64, may_be(&["INT"]) && !self.cells.contains(&Cell::Real)),
            (Float64, may_be(&["REAL", "FLOA", "DOUB", "NUM", "DEC"])),
            (Text, may_be(&["TEXT", "CHAR", "CLOB"]) && !self.says(&["JSON"]) && !has_times),
        ];
        let single = singles
            .into_iter()
            .find(|&(column_type, is_likely)| is_likely && self.holds(column_type, false));
        if let Some((column_type, _)) = single {
            return Found::Typed(Column::new(name, column_type));
        }
        if let Some(item_type) =
            [Text, Float64, Boolean].into_iter().find(|&item| !is_empty && self.holds(item, true))
        {
            let mut column = Column::new(name, item_type);
            column.is_array = true;
            return Found::Typed(column);
        }
        let reason = match self.cells[..] {
            [] => "it is empty, and its type does not say what it will hold",
            [Cell::Blob] => "filters cannot test a blob",
            _ => "it holds values of several types; give them one, or set the odd ones to NULL",
        };
        Found::Unfit(name, reason.to_owned())
    }
}
