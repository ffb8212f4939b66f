//! The compilers, as the command line chooses and sets them up.

use clap::{Args, ValueEnum};
use filterc::Filter;
use filterc::schema::Schema;
use filterc_qdrant::{Derived, Native, PayloadIndex, QdrantFilter};
use filterc_sql::{Condition, Param, Placeholders, Postgres, SideTable, Sqlite};
use serde::Serialize;
use serde_json::Value;

use crate::arguments::SchemaOption;
use crate::exit::{Result, Stop};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    /// A JSON column in SQLite
    Sqlite,
    /// A side table of indexed values in SQLite
    SqliteIndexed,
    /// A jsonb column in PostgreSQL
    Postgres,
    /// An indexed field in Tantivy
    Tantivy,
    /// A derived payload in Qdrant
    Qdrant,
    /// An unchanged Qdrant collection; needs --schema
    QdrantNative,
}

#[derive(Clone, Copy, ValueEnum)]
enum PlaceholderStyle {
    /// $1: rust-postgres, sqlx, node-postgres
    Dollar,
    /// %s: psycopg
    Percent,
}

#[derive(Args)]
pub struct LayoutOptions {
    #[command(flatten)]
    pub schema: SchemaOption,
    /// qdrant: the longest string that a range may have as a bound
    #[arg(long, value_name = "N", default_value_t = Derived::DEFAULT_BOUND_BYTES as u16, value_parser = clap::value_parser!(u16).range(..=256))]
    max_bound_bytes: u16,
}

#[derive(Args)]
#[command(next_help_heading = "Target options")]
pub struct TargetOptions {
    #[command(flatten)]
    pub layout: LayoutOptions,
    /// The JSON column
    #[arg(long, value_name = "NAME", default_value = "metadata")]
    column: String,
    /// The table name or alias that qualifies the column
    #[arg(long, value_name = "NAME", visible_alias = "alias")]
    table: Option<String>,
    /// The number of the first placeholder
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    first_parameter: u16,
    /// postgres: how the driver spells placeholders
    #[arg(long, value_name = "STYLE", default_value = "dollar")]
    placeholders: PlaceholderStyle,
    /// sqlite-indexed: the side table
    #[arg(long, value_name = "NAME", default_value = "metadata_index")]
    side_table: String,
    /// sqlite-indexed: the integer key column of your table
    #[arg(long, value_name = "NAME", default_value = "id")]
    id_column: String,
    /// qdrant-native: the payload key that the metadata lies under
    #[arg(long, value_name = "KEY")]
    payload_key: Option<String>,
}

/// What a target runs. It serialises to the output of `filterc compile`.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Query {
    Sqlite(Condition<Param>),
    Postgres(Condition<String>),
    Tantivy(Value),
    Qdrant(QdrantFilter),
}

#[derive(Serialize)]
pub struct Compiled {
    pub query: Query,
    /// Statements or requests that make the store serve the query from indexes.
    pub setup: Vec<String>,
    pub note: Option<&'static str>,
}

impl Target {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}

impl LayoutOptions {
    pub fn derived(&self) -> Derived {
        Derived::new().max_bound_bytes(self.max_bound_bytes.into())
    }
}

impl TargetOptions {
    pub fn compile(
        &self,
        target: Target,
        filter: &Filter,
        declared: Option<&Schema>,
    ) -> Result<Compiled> {
        let schema = declared.cloned().unwrap_or_default();
        let (first, table) =
            (self.first_parameter.into(), self.table.as_deref().unwrap_or("documents"));
        let requests =
            |indexes: Vec<PayloadIndex>| indexes.iter().map(crate::output::json).collect();
        let (query, setup) = match target {
            Target::Sqlite => {
                let compiler = Sqlite::new(&self.column).first_parameter(first).schema(schema);
                let compiler = self.table.iter().fold(compiler, Sqlite::table);
                (Query::Sqlite(compiler.compile(filter)), compiler.indexes(table, filter))
            }
            Target::SqliteIndexed => {
                let side = SideTable::new(&self.side_table)
                    .id_column(&self.id_column)
                    .first_parameter(first);
                let side = self.table.iter().fold(side, SideTable::table);
                (Query::Sqlite(side.compile(filter)), side.create_sql().into())
            }
            Target::Postgres => {
                let placeholders = match self.placeholders {
                    PlaceholderStyle::Dollar => Placeholders::Dollar,
                    PlaceholderStyle::Percent => Placeholders::Percent,
                };
                let compiler = Postgres::new(&self.column)
                    .first_parameter(first)
                    .placeholders(placeholders)
                    .schema(schema);
                let compiler = self.table.iter().fold(compiler, Postgres::table);
                (Query::Postgres(compiler.compile(filter)), compiler.indexes(table, filter))
            }
            Target::Tantivy => (Query::Tantivy(filterc_tantivy::query_tree(filter)), Vec::new()),
            Target::Qdrant => {
                let layout = self.layout.derived().schema(schema);
                (Query::Qdrant(layout.compile(filter)?), requests(layout.indexes_for(filter)))
            }
            Target::QdrantNative if declared.is_none() => return Err(needs_schema()),
            Target::QdrantNative => {
                let native = self.payload_key.iter().fold(Native::new(schema), Native::under);
                (Query::Qdrant(native.compile(filter)?), requests(native.indexes(filter.fields())))
            }
        };
        let has_btree = target == Target::Postgres
            && setup.iter().any(|statement| !statement.contains(" USING gin "));
        let note = "A btree index refuses rows whose field is longer than about 2,700 bytes. Leave it out where values can be so long.";
        Ok(Compiled { query, setup, note: has_btree.then_some(note) })
    }
}

pub fn needs_schema() -> Stop {
    Stop::Input(
        "qdrant-native needs --schema FILE; `filterc schema documents.jsonl` infers one".into(),
    )
}
