use filterc::columns::{Column, ColumnType, Columns, Items};
use filterc_sql::{Condition, Param};
use filterc_targets::{Query, Spec, Step};
use postgres::error::SqlState;
use postgres::types::{ToSql, Type};
use postgres::{Client, Error};
use serde_json::Value;

use super::compiled::Compiled;
use super::harness::{Harness, Row, TABLE, quoted_name, sql};
use super::{Settings, Store};
use crate::Failure;

/// More indexes than this take longer to build than they could show.
const MAX_INDEXES: usize = 4;

struct Session(Client);

pub fn open(spec: &'static Spec, settings: &Settings) -> Result<Box<dyn Store>, Failure> {
    let url = settings.postgres_url.as_deref().unwrap_or_default();
    let client = filterc_postgres_connect::connect(url).map_err(Failure::crashed)?;
    let harness = Session(prepare(client).map_err(Failure::crashed)?);
    Compiled::open(spec, harness, settings)
}

fn prepare(mut client: Client) -> Result<Client, Error> {
    client.batch_execute(&format!("CREATE TEMPORARY TABLE {TABLE} (id bigint, metadata jsonb)"))?;
    client.batch_execute("SET TimeZone = 'Pacific/Chatham'; SET DateStyle = 'German, DMY'")?;
    Ok(client)
}

/// Text ignores case and accents, and timestamps have a zone or not, by turns.
fn sql_type(column: &Column, position: usize) -> String {
    let is_odd = position % 2 == 1;
    let name = match (column.column_type, column.items) {
        (_, Some(Items::Varchar)) => "varchar",
        (_, Some(Items::Smallint)) => "smallint",
        (_, Some(Items::Integer)) => "integer",
        (ColumnType::Enum, _) => &format!("pg_temp.enum{position}"),
        (ColumnType::Int64, _) => "bigint",
        (ColumnType::Float32, _) => "real",
        (ColumnType::Float64, _) => "float8",
        (ColumnType::Decimal, _) => "numeric",
        (ColumnType::Boolean, _) => "boolean",
        (ColumnType::Date, _) => "date",
        (ColumnType::Timestamp(_), _) if is_odd => "timestamp",
        (ColumnType::Timestamp(_), _) => "timestamptz",
        (ColumnType::Uuid, _) => "uuid",
        _ if is_odd && !column.is_array => "varchar",
        _ => "text",
    };
    let collation =
        if column.column_type == ColumnType::Text { " COLLATE pg_temp.loose" } else { "" };
    format!("{name}{}{collation}", if column.is_array { "[]" } else { "" })
}

fn create_table(columns: &Columns) -> String {
    let mut statements = "DISCARD TEMP; CREATE COLLATION pg_temp.loose \
        (provider = icu, locale = 'de-u-ks-level1', deterministic = false);"
        .to_owned();
    let is_jsonb = columns.rest.as_ref().is_some_and(|rest| rest.is_jsonb);
    let mut definitions =
        format!("id bigint, metadata {}", if is_jsonb { "jsonb" } else { "json" });
    for (position, column) in columns.fields.values().enumerate() {
        if column.column_type == ColumnType::Enum {
            let quoted =
                column.labels.iter().map(|label| format!("'{}'", label.replace('\'', "''")));
            let labels = quoted.collect::<Vec<_>>().join(", ");
            statements += &format!("CREATE TYPE pg_temp.enum{position} AS ENUM ({labels});");
        }
        definitions += &format!(", {} {}", quoted_name(column), sql_type(column, position));
    }
    format!("{statements} CREATE TEMPORARY TABLE {TABLE} ({definitions})")
}

/// PostgreSQL calls the year 0000 1 BC.
fn rename_year_zero(cell: &mut Value) {
    match cell {
        Value::String(text) if text.starts_with("0000") => *text = format!("0001{} BC", &text[4..]),
        Value::Array(items) => items.iter_mut().for_each(rename_year_zero),
        _ => {}
    }
}

impl Session {
    fn store_typed(&mut self, rows: Vec<Row>, columns: &Columns) -> Result<(), Error> {
        let record = |(id, Row { document, mut cells, .. }): (usize, _)| {
            for column in columns.fields.values() {
                if let ColumnType::Date | ColumnType::Timestamp(_) = column.column_type {
                    cells.get_mut(&column.name).into_iter().for_each(rename_year_zero);
                }
            }
            cells.extend([("id".into(), id.into()), ("metadata".into(), document)]);
            Value::Object(cells)
        };
        let records = Value::from_iter(rows.into_iter().enumerate().map(record)).to_string();
        self.0.batch_execute(&create_table(columns))?;
        let insert = format!(
            "INSERT INTO pg_temp.{TABLE} SELECT * FROM json_populate_recordset(NULL::pg_temp.{TABLE}, $1::json)"
        );
        self.0.query_typed(&insert, &[(&records, Type::TEXT)]).map(drop)
    }

    fn select(
        &mut self,
        setup: &[Step],
        condition: &Condition<Param>,
    ) -> Result<Vec<usize>, Error> {
        let select = format!("SELECT id FROM pg_temp.{TABLE} WHERE {}", condition.sql());
        let params: Vec<_> = condition.params().iter().map(typed).collect();
        let rows = if setup.is_empty() {
            self.0.query_typed(&select, &params)?
        } else {
            // Rolled back when dropped, and the indexes with it.
            let mut transaction = self.0.transaction()?;
            transaction.batch_execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")?;
            for step in setup.iter().take(MAX_INDEXES) {
                let mut attempt = transaction.transaction()?;
                match attempt.batch_execute(&step.to_string()) {
                    // A btree refuses very long values, as its documentation warns.
                    Err(error) if error.code() == Some(&SqlState::PROGRAM_LIMIT_EXCEEDED) => {}
                    created => created.and_then(|()| attempt.commit())?,
                }
            }
            transaction.query_typed(&select, &params)?
        };
        rows.iter().map(|row| Ok(row.try_get::<_, i64>(0)? as usize)).collect()
    }
}

fn typed(param: &Param) -> (&(dyn ToSql + Sync), Type) {
    match param {
        Param::Integer(integer) => (integer, Type::INT8),
        Param::Real(real) => (real, Type::FLOAT8),
        Param::Text(text) => (text, Type::TEXT),
    }
}

impl Harness for Session {
    fn store(&mut self, rows: Vec<Row>, columns: Option<&Columns>) -> Result<(), Failure> {
        if let Some(columns) = columns {
            return self.store_typed(rows, columns).map_err(Failure::crashed);
        }
        let texts: Vec<_> = rows.iter().map(|row| row.document.to_string()).collect();
        let insert = format!(
            "INSERT INTO pg_temp.{TABLE} SELECT n - 1, line::jsonb FROM unnest($1::text[]) WITH ORDINALITY AS given (line, n)"
        );
        self.0.batch_execute(&format!("TRUNCATE pg_temp.{TABLE}")).map_err(Failure::crashed)?;
        self.0.execute(&insert, &[&texts]).map(drop).map_err(Failure::crashed)
    }

    fn query(&mut self, setup: &[Step], query: &Query) -> Result<Vec<usize>, Failure> {
        self.select(setup, sql(query)?).map_err(Failure::crashed)
    }
}
