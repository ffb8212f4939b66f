//! The SQL compilers as targets, with their options.

use filterc::columns::Columns;
use filterc::schema::Schema;
use filterc_backend::options::{COLUMNS, CheckedOptions, OptionKind, OptionSpec, SCHEMA, file};
use filterc_backend::sql::Placeholders;
use filterc_backend::{Opened, Spec, Stores};
use serde::Deserialize;

use crate::json_column::only_json;
use crate::{Dialect, SideTable, Table};

/// The target `postgres`.
pub const POSTGRES: Spec = Spec {
    name: "postgres",
    engine: "postgres",
    about: "A jsonb column, or typed columns, in PostgreSQL",
    complete: true,
    stores: Stores::AsIs,
    options: &[SCHEMA, COLUMNS, COLUMN, TABLE, FIRST_PARAMETER, PLACEHOLDERS],
    needs: &[],
    open: |options| open_table(Dialect::Postgres, options),
};

/// The target `duckdb`.
pub const DUCKDB: Spec = Spec {
    name: "duckdb",
    engine: "duckdb",
    about: "A JSON or text column, or typed columns, in DuckDB",
    open: |options| open_table(Dialect::DuckDb, options),
    ..POSTGRES
};

/// The target `sqlite`.
pub const SQLITE: Spec = Spec {
    name: "sqlite",
    engine: "sqlite",
    about: "A JSON column, or typed columns, in SQLite",
    options: &[SCHEMA, COLUMNS, COLUMN, TABLE, FIRST_PARAMETER, PLACEHOLDERS, MODERN],
    open: |options| open_table(Dialect::Sqlite, options),
    ..POSTGRES
};

/// The target `sqlite-indexed`.
pub const SQLITE_INDEXED: Spec = Spec {
    name: "sqlite-indexed",
    about: "A side table of indexed values in SQLite",
    stores: Stores::Apart("value_v1"),
    options: &[SCHEMA, SIDE_TABLE, ID_COLUMN, TABLE, FIRST_PARAMETER, FEW_CANDIDATES],
    open: open_side_table,
    ..SQLITE
};

const COLUMN: OptionSpec = OptionSpec {
    name: "column",
    kind: OptionKind::Name { default: Some("metadata") },
    help: "The JSON column",
};

const TABLE: OptionSpec = OptionSpec {
    name: "table",
    kind: OptionKind::Name { default: None },
    help: "The table name or alias that qualifies the column",
};

const FIRST_PARAMETER: OptionSpec = OptionSpec {
    name: "first_parameter",
    kind: OptionKind::Number { min: 1, max: u16::MAX, default: 1 },
    help: "The number of the first placeholder",
};

const PLACEHOLDERS: OptionSpec = OptionSpec {
    name: "placeholders",
    kind: OptionKind::Choice {
        words: &["numbered", "dollar", "percent", "question", "named", "pyformat"],
    },
    help: "How the driver spells placeholders: the engine's $1 or ?1, $1, %s, ?, :p1 or %(p1)s",
};

const MODERN: OptionSpec = OptionSpec {
    name: "modern",
    kind: OptionKind::Switch,
    help: "Rely on SQLite 3.47, where an index can serve a JSON field of any name",
};

const SIDE_TABLE: OptionSpec = OptionSpec {
    name: "side_table",
    kind: OptionKind::Name { default: Some("metadata_index") },
    help: "The side table",
};

const ID_COLUMN: OptionSpec = OptionSpec {
    name: "id_column",
    kind: OptionKind::Name { default: Some("id") },
    help: "The integer key column of your table",
};

const FEW_CANDIDATES: OptionSpec = OptionSpec {
    name: "few_candidates",
    kind: OptionKind::Switch,
    help: "Test row by row, since the rest of your query leaves few rows",
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct TableOptions {
    #[serde(deserialize_with = "file")]
    schema: Schema,
    #[serde(deserialize_with = "file")]
    columns: Option<Columns>,
    column: String,
    table: Option<String>,
    first_parameter: usize,
    placeholders: Placeholders,
    modern: bool,
}

fn open_table(dialect: Dialect, given: &CheckedOptions) -> Opened {
    if given.has(COLUMNS.name) && given.has(COLUMN.name) {
        return Err(COLUMN.invalid(r#"with columns, name the JSON column there, as "rest""#));
    }
    let options: TableOptions = given.read()?;
    let dialect = if options.modern { Dialect::ModernSqlite } else { dialect };
    let mut table =
        Table::new(dialect, options.columns.unwrap_or_else(|| only_json(options.column)))
            .first_parameter(options.first_parameter)
            .placeholders(options.placeholders)
            .schema(options.schema);
    if let Some(name) = &options.table {
        table = table.table(name);
    }
    Ok(Box::new(table))
}

#[derive(Deserialize)]
struct SideTableOptions {
    side_table: String,
    id_column: String,
    table: Option<String>,
    first_parameter: usize,
    few_candidates: bool,
}

fn open_side_table(given: &CheckedOptions) -> Opened {
    let options: SideTableOptions = given.read()?;
    let mut side = SideTable::new(options.side_table)
        .id_column(options.id_column)
        .first_parameter(options.first_parameter);
    if let Some(name) = options.table {
        side = side.table(name);
    }
    Ok(Box::new(if options.few_candidates { side.few_candidates() } else { side }))
}
