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
//! [`Table`] is the one compiler, and a [`SqlDialect`] spells its tests. Every valid filter compiles,
//! unless the table has no place for one of its fields. Write JSON through [`filterc::Canonical`].

mod dialect;
mod duckdb;
mod indexes;
mod json_column;
mod postgres;
mod sqlite;
mod table;
pub mod targets;
pub mod terms;

pub use dialect::{Lookup, QualifiedColumn, SqlDialect};
pub use filterc_backend::sql::{Condition, Fragment, Param, Placeholders};
pub use indexes::Index;
pub use json_column::{JsonColumn, Postgres, Sqlite};
pub use sqlite::{SideRow, SideTable};
pub use table::{Dialect, Table};
