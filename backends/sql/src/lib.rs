//! Compiles [`filterc`] filters to parameterised SQL conditions that select exactly the documents
//! the language says.
//!
//! | Compiler | Runs on | Needs |
//! |---|---|---|
//! | [`Sqlite`] | a JSON column you already have | SQLite 3.47 |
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
//! Every valid filter compiles. Write documents through [`filterc::Canonical`].

mod condition;
mod postgres;
mod sqlite;

pub use condition::Condition;
pub use postgres::{Placeholders, Postgres};
pub use sqlite::{Param, SideRow, SideTable, Sqlite};
