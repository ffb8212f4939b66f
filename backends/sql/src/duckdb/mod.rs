//! DuckDB's dialect.

mod columns;
mod json_column;
mod values;

use filterc::columns::{Column, Rest};
use filterc::plan::{Check, Refusal};
use filterc_backend::sql::{Bindings, PlaceholderSigns};

use crate::dialect::{Lookup, QualifiedColumn, SqlDialect};

#[derive(Debug)]
pub struct DuckDbDialect;

impl SqlDialect for DuckDbDialect {
    fn placeholder_signs(&self) -> PlaceholderSigns {
        PlaceholderSigns { numbered: '$', named: '$' }
    }

    fn guarded(
        &self,
        column: &QualifiedColumn<'_>,
        declared: &Column,
        terms: Vec<String>,
    ) -> String {
        columns::guarded(column, declared, terms)
    }

    fn on_column(
        &self,
        column: &QualifiedColumn<'_>,
        declared: &Column,
        check: &Check,
        _holds: bool,
        bindings: &mut Bindings,
    ) -> Result<Option<String>, Refusal> {
        Ok(columns::passes(&column.sql, declared, check, bindings))
    }

    fn on_json(
        &self,
        column: &QualifiedColumn<'_>,
        _: &Rest,
        lookup: &Lookup<'_>,
        bindings: &mut Bindings,
    ) -> Result<String, Refusal> {
        Ok(json_column::passes(column, lookup, bindings))
    }
}
