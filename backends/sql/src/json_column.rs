//! Shorthand for a table whose fields all lie in one JSON column.

use std::marker::PhantomData;

use filterc::Filter;
use filterc::columns::{Columns, Rest};
use filterc::schema::Schema;
use filterc_backend::sql::{Condition, Param, Placeholders};

use crate::table::{Dialect, Table};

/// A [`Table`] on which every filter compiles, to parameters of the type `P`.
#[derive(Clone, Debug)]
pub struct JsonColumn<P>(Table, PhantomData<P>);

/// Compiles filters for a PostgreSQL `jsonb` column. Every parameter is text and is cast in the SQL,
/// so no driver can round a number or read a date.
pub type Postgres = JsonColumn<String>;

/// Compiles filters for a SQLite column that holds a JSON object as text or JSONB.
pub type Sqlite = JsonColumn<Param>;

pub fn only_json(column: String) -> Columns {
    let mut columns = Columns::default();
    columns.rest = Some(Rest::new(column, true));
    columns
}

impl Postgres {
    /// A compiler for the column with this name.
    pub fn new(column: impl Into<String>) -> Self {
        Self(Table::new(Dialect::Postgres, only_json(column.into())), PhantomData)
    }
}

impl Sqlite {
    /// A compiler for the column with this name.
    pub fn new(column: impl Into<String>) -> Self {
        Self(Table::new(Dialect::Sqlite, only_json(column.into())), PhantomData)
    }

    /// Relies on SQLite 3.47, where an index can serve a field of any name.
    #[must_use]
    pub fn modern(mut self) -> Self {
        self.0.dialect = Dialect::ModernSqlite.into();
        self
    }
}

impl<P: From<Param>> JsonColumn<P> {
    /// As [`Table::table`].
    #[must_use]
    pub fn table(self, name: impl Into<String>) -> Self {
        Self(self.0.table(&name.into()), PhantomData)
    }

    /// As [`Table::first_parameter`].
    #[must_use]
    pub fn first_parameter(self, number: usize) -> Self {
        Self(self.0.first_parameter(number), PhantomData)
    }

    /// As [`Table::placeholders`].
    #[must_use]
    pub fn placeholders(self, placeholders: Placeholders) -> Self {
        Self(self.0.placeholders(placeholders), PhantomData)
    }

    /// As [`Table::schema`].
    #[must_use]
    pub fn schema(self, schema: Schema) -> Self {
        Self(self.0.schema(schema), PhantomData)
    }

    /// Compiles a filter. Values are bound. Field names are quoted into the SQL, because an
    /// expression index is used only if its key is spelled out.
    #[expect(clippy::expect_used, reason = "only a field without a place is refused")]
    pub fn compile(&self, filter: &Filter) -> Condition<P> {
        self.0.compile(filter).expect("the JSON column has every field").map(P::from)
    }

    /// As [`Table::indexes`].
    pub fn indexes(&self, table: &str, filter: &Filter) -> Vec<String> {
        self.0.indexes(table, filter)
    }
}
