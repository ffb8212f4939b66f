//! Compiles [`filterc`] filters to parameterised SQL conditions that select exactly the documents
//! the language says.
//!
//! | Compiler | Runs on | Needs |
//! |---|---|---|
//! | [`Table`] | typed columns, with or without a JSON column | SQLite 3.37, PostgreSQL 14 or DuckDB 1.3 |
//! | [`Sqlite`] | a JSON column you already have | SQLite 3.37 |
//! | [`SideTable`] | a table of indexed values beside yours | SQLite 3.41 |
//! | [`Postgres`] | a `jsonb` column you already have | PostgreSQL 12 |
//!
//! ```
//! let filter = filterc::Filter::parse("pages >= 10")?;
//! let condition = filterc_sql::Postgres::new("metadata").table("c").first_parameter(2).compile(&filter);
//! let query = format!("SELECT id FROM chunks c WHERE c.collection = $1 AND {}", condition.sql());
//! assert_eq!(condition.params()[0], "10");
//! # Ok::<(), filterc::Error>(())
//! ```
//!
//! Every valid filter compiles, unless a [`Table`] has no place for one of its fields. Write JSON
//! through [`filterc::Canonical`].

mod condition;
mod duckdb;
mod indexes;
mod parameters;
mod postgres;
mod shape;
mod sqlite;
mod table;
mod terms;

pub use condition::{Condition, Fragment};
pub use parameters::{Param, Placeholders};
pub use postgres::Postgres;
pub use sqlite::{SideRow, SideTable, Sqlite};
pub use table::Table;

/// An engine's SQL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "they are named for their engines")]
pub enum Dialect {
    Postgres,
    Sqlite,
    DuckDb,
}
