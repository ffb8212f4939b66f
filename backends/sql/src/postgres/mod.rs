//! PostgreSQL's dialect.

mod columns;
mod containment;
mod json_column;
mod json_field;
mod range_sets;
mod spelling;

use filterc::Scalar;
use filterc::columns::{Column, ColumnType, Place, Rest, narrow};
use filterc::plan::{Check, Refusal, Tree};
use filterc_backend::sql::{Bindings, Placeholders};

use crate::dialect::{Lookup, QualifiedColumn, SqlDialect};
use crate::indexes::Index;
use crate::terms::all;
use json_field::JsonField;

#[derive(Debug)]
pub struct PostgresDialect;

impl SqlDialect for PostgresDialect {
    fn identifier(&self, name: &str) -> String {
        spelling::identifier(name)
    }

    fn prepare(&self, lookups: &mut Tree<Lookup<'_>>) {
        containment::limit_index_scans(lookups);
        range_sets::join_ranges(lookups);
    }

    /// The exact bounds of a decimal have about as many digits as its power of two is far from 0.
    fn query_bytes(&self, _: &QualifiedColumn<'_>, declared: &Column, check: &Check) -> usize {
        if declared.column_type != ColumnType::Decimal {
            return 0;
        }
        let numbers = check.operands().into_iter().filter_map(Scalar::as_number);
        numbers
            .map(|number| 2 * (60 + number.to_f64().abs().log2().abs().min(1_100.0) as usize))
            .sum()
    }

    fn guarded(
        &self,
        column: &QualifiedColumn<'_>,
        declared: &Column,
        mut terms: Vec<String>,
    ) -> String {
        terms.push(columns::guard(&column.sql, declared));
        all(terms)
    }

    fn on_column(
        &self,
        column: &QualifiedColumn<'_>,
        declared: &Column,
        check: &Check,
        holds: bool,
        bindings: &mut Bindings,
    ) -> Result<Option<String>, Refusal> {
        let values = narrow(check, declared.column_type).values();
        Ok(values.map(|values| columns::passes(&column.sql, declared, &values, holds, bindings)))
    }

    fn on_json(
        &self,
        column: &QualifiedColumn<'_>,
        declared: &Rest,
        lookup: &Lookup<'_>,
        bindings: &mut Bindings,
    ) -> Result<String, Refusal> {
        let field = JsonField::new(&column.sql, declared, lookup.test.field());
        Ok(match lookup.range_set.as_slice() {
            [] => json_column::passes(&field, lookup, bindings),
            ranges => range_sets::in_any(&field, ranges, bindings),
        })
    }

    fn index(&self, table: &[String], lookup: &Lookup<'_>, style: Placeholders) -> Option<Index> {
        match lookup.place {
            Place::Column(column) => {
                let values = narrow(lookup.test.check(), column.column_type).values()?;
                columns::index(table, column, &values)
            }
            Place::Rest(rest) => json_column::index(table, rest, lookup, style),
        }
    }
}
