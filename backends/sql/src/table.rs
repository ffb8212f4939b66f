//! A table as it is: each test goes to the typed column or the JSON column that has its field.

use std::borrow::Cow;

use filterc::columns::{Column, Columns, Place, Rest, narrow};
use filterc::plan::{Check, Test};
use filterc::schema::Schema;
use filterc::{Error, Filter};

use crate::indexes::useful_indexes;
use crate::parameters::Bindings;
use crate::postgres::Chosen;
use crate::shape::Shape;
use crate::terms::{all, identifier, name_parts, skeleton};
use crate::{Condition, Dialect, Param, Placeholders, duckdb, postgres, sqlite};

/// Compiles filters for a table with typed columns, a JSON column, or both.
///
/// The answer does not depend on the session's time zone or date style, nor on any collation.
///
/// ```
/// use filterc::{Filter, columns::Columns};
/// use filterc_sql::{Dialect, Table};
///
/// let columns = Columns::from_json(r#"{"version": 1, "fields": {"year": {"type": "int64"}}}"#)?;
/// let condition = Table::new(Dialect::DuckDb, columns).compile(&Filter::parse("year > 1.5")?)?;
/// assert_eq!(condition.sql(), r#""year" >= 2"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table {
    dialect: Dialect,
    columns: Columns,
    qualifier: Vec<String>,
    first_parameter: usize,
    placeholders: Placeholders,
    schema: Schema,
    is_modern: bool,
}

impl Table {
    /// A compiler for a table with these columns.
    pub fn new(dialect: Dialect, columns: Columns) -> Self {
        Self {
            dialect,
            columns,
            qualifier: Vec::new(),
            first_parameter: 1,
            placeholders: Placeholders::Numbered,
            schema: Schema::default(),
            is_modern: false,
        }
    }

    /// Qualifies the columns with an alias, a table or `schema.table`. Double quotes keep a dot in
    /// a name.
    #[must_use]
    pub fn table(self, name: &str) -> Self {
        Self { qualifier: name_parts(name), ..self }
    }

    /// Numbers placeholders from here instead of from 1.
    #[must_use]
    pub fn first_parameter(self, number: usize) -> Self {
        Self { first_parameter: number, ..self }
    }

    /// Chooses the placeholder style.
    #[must_use]
    pub fn placeholders(self, placeholders: Placeholders) -> Self {
        Self { placeholders, ..self }
    }

    /// Emits simpler SQL for the JSON column, exact on rows that obey the schema.
    #[must_use]
    pub fn schema(self, schema: Schema) -> Self {
        Self { schema, ..self }
    }

    /// As [`Sqlite::modern`](crate::Sqlite::modern). It changes nothing for other engines.
    #[must_use]
    pub fn modern(self) -> Self {
        Self { is_modern: true, ..self }
    }

    /// Compiles a filter, or fails with `not_expressible` for a field that has no place.
    pub fn compile(&self, filter: &Filter) -> Result<Condition<Param>, Error> {
        let plan = filter.plan();
        let mut bindings = Bindings::new(self.dialect, self.placeholders, self.first_parameter);
        let contained = Chosen::among(plan.root(), &|test| self.is_in_rest(test));
        let sql = skeleton(&plan, |test, holds| {
            Ok::<_, Error>(match self.columns.place(&plan, test)? {
                Place::Column(column) => self.on_column(column, test.check(), holds, &mut bindings),
                Place::Rest(rest) => self.on_rest(rest, test, holds, &contained, &mut bindings),
            })
        })?;
        Ok(bindings.finish(&sql))
    }

    /// The `CREATE INDEX` statements on `table` that can serve the filter. DuckDB needs none.
    pub fn indexes(&self, table: &str, filter: &Filter) -> Vec<String> {
        let (plan, table) = (filter.plan(), name_parts(table));
        let contained = Chosen::among(plan.root(), &|test| self.is_in_rest(test));
        useful_indexes(&plan, |test| match (self.dialect, self.columns.place(&plan, test).ok()?) {
            (Dialect::DuckDb, _) => None,
            (dialect, Place::Column(column)) => {
                let values = narrow(test.check(), column.column_type).values()?;
                match dialect {
                    Dialect::Sqlite => sqlite::column_index(&table, column, &values),
                    _ => postgres::column_index(&table, column, &values),
                }
            }
            (Dialect::Sqlite, Place::Rest(rest)) => {
                sqlite::json_index(&table, &rest.name, test, &self.schema, self.is_modern)
            }
            (Dialect::Postgres, Place::Rest(rest)) => {
                postgres::json_index(&table, rest, test, &contained, self.placeholders)
            }
        })
    }

    fn is_in_rest(&self, test: &Test) -> bool {
        !self.columns.fields.contains_key(test.field())
    }

    fn on_column(
        &self,
        column: &Column,
        check: &Check,
        holds: bool,
        bindings: &mut Bindings,
    ) -> String {
        let name = self.qualified(&column.name);
        if *check == Check::Exists {
            return format!("{name} IS {}NULL", if holds { "NOT " } else { "" });
        }
        let side = |check: &Cow<'_, Check>| match self.dialect {
            Dialect::Postgres => postgres::on_column(&name, column, check, holds, bindings),
            Dialect::DuckDb => duckdb::on_column(&name, column, check, bindings),
            Dialect::Sqlite => {
                sqlite::on_column(&self.in_sqlite(&column.name), column, check, holds, bindings)
            }
        };
        let sides: Option<_> = check.sides(column.is_array).iter().map(side).collect();
        // A column that the table lacks must fail even where no value could pass.
        let sql = sides.map_or_else(|| format!("({name} IS NULL AND 1 = 0)"), all);
        match (holds, self.dialect) {
            (true, _) => sql,
            (false, Dialect::Sqlite) => format!("({sql}) IS NOT 1"),
            (false, _) => format!("({sql}) IS NOT TRUE"),
        }
    }

    fn on_rest(
        &self,
        rest: &Rest,
        test: &Test,
        holds: bool,
        contained: &Chosen,
        bindings: &mut Bindings,
    ) -> String {
        let (name, shape) = (self.qualified(&rest.name), Shape::of(&self.schema, test.field()));
        match self.dialect {
            Dialect::Sqlite => self.in_sqlite(&rest.name).test(test, holds, shape, bindings),
            Dialect::DuckDb => duckdb::on_json(&name, test, holds, shape, bindings),
            Dialect::Postgres => {
                let column = postgres::as_jsonb(name, rest);
                postgres::JsonColumn { column: &column, contained, bindings }
                    .test(test, holds, shape)
            }
        }
    }

    fn in_sqlite(&self, name: &str) -> sqlite::Source {
        let table = self.qualifier.last().map(String::as_str);
        sqlite::Source::new(self.qualified(name), table, name, self.is_modern)
    }

    fn qualified(&self, name: &str) -> String {
        let quote = match self.dialect {
            Dialect::Postgres => postgres::identifier,
            Dialect::Sqlite => sqlite::identifier,
            Dialect::DuckDb => identifier,
        };
        let parts = self.qualifier.iter().map(String::as_str).chain([name]);
        parts.map(quote).collect::<Vec<_>>().join(".")
    }
}
