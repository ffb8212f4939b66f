//! From a database's own description of a table to a columns file, and back to check one.

mod check;
mod describe;
mod found;
mod postgres;
mod sqlite;

pub use check::check;
pub use describe::describe;
pub use found::Catalog;
pub use postgres::PostgresTable;
pub use sqlite::SqliteTable;
