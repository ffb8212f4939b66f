use filterc::columns::{Column, ColumnType, Items, Rest};
use filterc::schema::TimestampFormat;
use filterc_conformance::Failure;
use postgres::Client;
use postgres::types::{Kind, Type};

use super::found::{Catalog, Found};
use crate::exit::Result;
use crate::output;

/// The name as it is, or else as SQL reads it.
const RESOLVE: &str = "SELECT (CASE WHEN to_regclass(quote_ident($1)) IS NULL THEN $1 \
                       ELSE quote_ident($1) END)::regclass::text";

pub struct PostgresTable {
    client: Client,
    /// As SQL spells it.
    name: String,
    columns: Vec<Found>,
}

impl PostgresTable {
    pub fn open(url: &str, table: &str, format: TimestampFormat) -> Result<Self> {
        let mut client = filterc_postgres_connect::connect(url).map_err(Failure::crashed)?;
        let resolved = client.query_one(RESOLVE, &[&table]).and_then(|row| row.try_get(0));
        let name: String = resolved.map_err(Failure::crashed)?;
        let select = client.prepare(&format!("SELECT * FROM {name}")).map_err(Failure::crashed)?;
        let columns = select
            .columns()
            .iter()
            .map(|column| classify(column.name(), column.type_(), format))
            .collect();
        Ok(Self { client, name, columns })
    }

    fn find(&self, name: &str) -> Option<&Found> {
        self.columns.iter().find(|column| column.name() == name)
    }
}

impl Catalog for PostgresTable {
    fn columns(&self) -> Vec<Found> {
        self.columns.clone()
    }

    fn holds(&self, declared: &Column) -> bool {
        use ColumnType::{Decimal, Int64, Timestamp};
        let Some(Found::Typed(found)) = self.find(&declared.name) else { return false };
        let has_type = found.column_type == declared.column_type
            || matches!(
                (found.column_type, declared.column_type),
                (Timestamp(_), Timestamp(_)) | (Int64, Decimal)
            );
        let has_labels = declared.labels.iter().all(|label| found.labels.contains(label));
        has_type && has_labels && found.is_array == declared.is_array
    }

    fn holds_json(&self, declared: &Rest) -> bool {
        match self.find(&declared.name) {
            Some(Found::Json(found)) => found.is_jsonb || !declared.is_jsonb,
            _ => !declared.is_jsonb && self.holds(&Column::new(&declared.name, ColumnType::Text)),
        }
    }

    fn hidden_keys(&mut self, rest: &Rest, fields: &[(&String, &Column)]) -> Result<Vec<String>> {
        let quoted = |name: &str| format!("t.\"{}\"", name.replace('"', "\"\""));
        let cells: Vec<_> = fields
            .iter()
            .map(|(_, column)| format!("to_jsonb({})", quoted(&column.name)))
            .collect();
        let select = format!(
            "SELECT DISTINCT field FROM {} AS t, unnest($1::text[], ARRAY[{}]::jsonb[]) AS cells (field, cell), \
             LATERAL (SELECT {}::jsonb OFFSET 0) AS rest (keys) WHERE keys -> field <> COALESCE(cell, 'null')",
            self.name,
            cells.join(", "),
            quoted(&rest.name),
        );
        let names: Vec<_> = fields.iter().map(|(field, _)| field).collect();
        let rows = self.client.query(&select, &[&names]).map_err(Failure::crashed)?;
        Ok(rows
            .iter()
            .map(|row| row.try_get(0))
            .collect::<std::result::Result<_, _>>()
            .map_err(Failure::crashed)?)
    }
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
        ("text" | "citext", _) => (ColumnType::Text, None),
        ("bpchar", _) => (ColumnType::Text, Some(Items::Char)),
        ("name", _) => (ColumnType::Text, Some(Items::Name)),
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
    column.is_array = is_array;
    column.items = items.filter(|_| is_array);
    column.is_citext = item.name() == "citext";
    if let Kind::Enum(labels) = item.kind() {
        column.labels.clone_from(labels);
    }
    Found::Typed(column)
}
