use filterc::columns::{Column, ColumnType, Items, Rest};
use filterc::schema::TimestampFormat;
use filterc_conformance::Failure;
use postgres::types::{Kind, Type};

use super::Found;
use crate::exit::Result;
use crate::output;

/// The name as it is, or else as SQL reads it.
const RESOLVE: &str = "SELECT (CASE WHEN to_regclass(quote_ident($1)) IS NULL THEN $1 \
                       ELSE quote_ident($1) END)::regclass::text";

pub fn read(url: &str, table: &str, format: TimestampFormat) -> Result<Vec<Found>> {
    let mut client = filterc_postgres_connect::connect(url).map_err(Failure::crashed)?;
    let name: String = client
        .query_one(RESOLVE, &[&table])
        .and_then(|row| row.try_get(0))
        .map_err(Failure::crashed)?;
    let select = client.prepare(&format!("SELECT * FROM {name}")).map_err(Failure::crashed)?;
    Ok(select
        .columns()
        .iter()
        .map(|column| classify(column.name(), column.type_(), format))
        .collect())
}

fn classify(name: &str, sql_type: &Type, format: TimestampFormat) -> Found {
    let (item, is_array) = match sql_type.kind() {
        Kind::Array(item) => (item, true),
        _ => (sql_type, false),
    };
    let (column_type, items) = match (item.name(), item.kind()) {
        (_, Kind::Enum(_)) => (ColumnType::Enum, None),
        ("json" | "jsonb", _) if !is_array => {
            return Found::Json(Rest::new(name, *item == Type::JSONB));
        }
        ("text" | "bpchar" | "citext" | "name", _) => (ColumnType::Text, None),
        ("varchar", _) => (ColumnType::Text, Some(Items::Varchar)),
        ("int2", _) => (ColumnType::Int64, Some(Items::Smallint)),
        ("int4", _) => (ColumnType::Int64, Some(Items::Integer)),
        ("int8", _) => (ColumnType::Int64, None),
        ("float4", _) => (ColumnType::Float32, None),
        ("float8", _) => (ColumnType::Float64, None),
        ("numeric", _) => (ColumnType::Decimal, None),
        ("bool", _) => (ColumnType::Boolean, None),
        ("date", _) => (ColumnType::Date, None),
        ("timestamp" | "timestamptz", _) => (ColumnType::Timestamp(format), None),
        ("uuid", _) => (ColumnType::Uuid, None),
        (other, _) => {
            let brackets = if is_array { "[]" } else { "" };
            return Found::Unfit(
                name.to_owned(),
                format!("filters cannot test the type {other}{brackets}"),
            );
        }
    };
    if *item == Type::TIMESTAMP {
        output::note(&format!("`{name}` has no time zone, and is read as UTC"));
    }
    let mut column = Column::new(name, column_type);
    (column.is_array, column.items) = (is_array, items.filter(|_| is_array));
    if let Kind::Enum(labels) = item.kind() {
        column.labels.clone_from(labels);
    }
    Found::Typed(column)
}
