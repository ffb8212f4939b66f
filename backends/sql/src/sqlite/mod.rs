//! SQLite's dialect, and a side table of indexed values.

mod columns;
#[cfg(feature = "rusqlite")]
mod driver;
mod json_column;
mod json_value;
mod misread;
mod side_table;
mod spelling;

use filterc::columns::{Column, Place, Rest};
use filterc::plan::{Check, Refusal};
use filterc_backend::sql::{Bindings, PlaceholderSigns, Placeholders};

use crate::dialect::{Lookup, QualifiedColumn, SqlDialect};
use crate::indexes::Index;
use json_column::JsonSource;
pub use side_table::{SideRow, SideTable};

#[derive(Debug)]
pub struct SqliteDialect {
    /// Whether it is 3.47 or later.
    pub is_modern: bool,
}

impl SqlDialect for SqliteDialect {
    fn identifier(&self, name: &str) -> String {
        spelling::identifier(name)
    }

    fn placeholder_signs(&self) -> PlaceholderSigns {
        spelling::SIGNS
    }

    fn on_column(
        &self,
        column: &QualifiedColumn<'_>,
        declared: &Column,
        check: &Check,
        holds: bool,
        bindings: &mut Bindings,
    ) -> Result<Option<String>, Refusal> {
        Ok(if declared.is_array {
            columns::in_array(&JsonSource::new(column, self.is_modern), declared, check, bindings)
        } else {
            columns::passes(&column.sql, declared, check, holds, bindings)
        })
    }

    fn on_json(
        &self,
        column: &QualifiedColumn<'_>,
        _: &Rest,
        lookup: &Lookup<'_>,
        bindings: &mut Bindings,
    ) -> Result<String, Refusal> {
        Ok(JsonSource::new(column, self.is_modern).passes(lookup, bindings))
    }

    fn index(&self, table: &[String], lookup: &Lookup<'_>, _: Placeholders) -> Option<Index> {
        match lookup.place {
            Place::Column(column) => columns::index(table, column, lookup.test.check()),
            Place::Rest(rest) => json_column::index(table, &rest.name, lookup, self.is_modern),
        }
    }
}
