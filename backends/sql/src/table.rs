//! A table as it is: each test goes to the typed column or the JSON column that has its field.

use std::collections::BTreeSet;

use filterc::columns::{Column, Columns, Place};
use filterc::plan::{Check, Plan, Refusal, Test, Tree};
use filterc::schema::{Schema, ValueType};
use filterc::{Error, Filter};
use filterc_backend::sql::{Bindings, Condition, Param, Placeholders};
use filterc_backend::{Compiler, Query, Setup, check_size, superset};

use crate::dialect::{Lookup, QualifiedColumn, SqlDialect};
use crate::duckdb::DuckDbDialect;
use crate::indexes::{Index, useful_indexes};
use crate::postgres::PostgresDialect;
use crate::sqlite::SqliteDialect;
use crate::terms::{name_parts, skeleton};

/// The dialects of this crate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// PostgreSQL 14.
    Postgres,
    /// SQLite 3.37.
    Sqlite,
    /// SQLite 3.47, where an index can serve a JSON field of any name.
    ModernSqlite,
    /// DuckDB 1.3.
    DuckDb,
}

impl From<Dialect> for &'static dyn SqlDialect {
    fn from(dialect: Dialect) -> Self {
        match dialect {
            Dialect::Postgres => &PostgresDialect,
            Dialect::Sqlite => &SqliteDialect { is_modern: false },
            Dialect::ModernSqlite => &SqliteDialect { is_modern: true },
            Dialect::DuckDb => &DuckDbDialect,
        }
    }
}

/// Compiles filters for a table with typed columns, a JSON column, or both.
///
/// The answer does not depend on the session's time zone or date style, nor on any collation.
///
/// ```
/// use filterc::{Filter, columns::Columns};
/// use filterc_sql::{Dialect, Table};
///
/// let columns = Columns::from_json(r#"{"version": 1, "fields": {"year": {"type": "int64"}}}"#)?;
/// let condition = Table::new(Dialect::Postgres, columns).compile(&Filter::parse("year > 1.5")?)?;
/// assert_eq!(condition.params()[0].to_string(), "2");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) dialect: &'static dyn SqlDialect,
    columns: Columns,
    qualifier: Vec<String>,
    first_parameter: usize,
    placeholders: Placeholders,
    schema: Schema,
}

impl Table {
    /// A compiler for a table with these columns.
    pub fn new(dialect: impl Into<&'static dyn SqlDialect>, columns: Columns) -> Self {
        Self {
            dialect: dialect.into(),
            columns,
            qualifier: Vec::new(),
            first_parameter: 1,
            placeholders: Placeholders::Numbered,
            schema: Schema::default(),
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

    /// Chooses the forms that are quickest on such JSON. The answer stays exact on any other.
    #[must_use]
    pub fn schema(self, schema: Schema) -> Self {
        Self { schema, ..self }
    }

    /// Compiles a filter, or fails with `not_expressible` for a field that has no place.
    pub fn compile(&self, filter: &Filter) -> Result<Condition<Param>, Error> {
        let plan = filter.plan();
        check_size(&plan, |test| match self.columns.fields.get(test.field()) {
            Some(column) => {
                self.dialect.query_bytes(&self.qualified(&column.name), column, test.check())
            }
            None => 0,
        })?;
        self.condition(&plan, &self.lookups(&plan)?)
    }

    /// A condition for the rows that pass **and perhaps others**, so each must be checked. A test
    /// that the engine cannot run is true, and a field that the table lacks is missing.
    pub fn superset(&self, filter: &Filter) -> Result<Condition<Param>, Error> {
        let plan = filter.plan();
        let literal = |test, holds| match self.lookup(&plan, test, holds) {
            Ok(lookup) if self.term(&lookup, holds, &mut self.bindings()).is_ok() => {
                Tree::literal(lookup, holds)
            }
            Err(_) if !self.columns.left_out.contains_key(test.field()) => Tree::Constant(!holds),
            _ => Tree::Constant(true),
        };
        superset(&plan, literal, |mut lookups| {
            self.dialect.prepare(&mut lookups);
            self.condition(&plan, &lookups)
        })
    }

    fn bindings(&self) -> Bindings {
        Bindings::new(self.placeholders)
    }

    fn condition(
        &self,
        plan: &Plan,
        lookups: &Tree<Lookup<'_>>,
    ) -> Result<Condition<Param>, Error> {
        let mut bindings = self.bindings();
        let join = |junction, terms| self.dialect.join(junction, terms);
        let sql = skeleton(lookups, join, |lookup, holds| {
            let term = self.term(lookup, holds, &mut bindings);
            term.map_err(|refusal| plan.refuse(lookup.test, refusal))
        })?;
        Ok(bindings.finish(&sql, self.first_parameter, self.dialect.placeholder_signs()))
    }

    fn term(
        &self,
        lookup: &Lookup<'_>,
        holds: bool,
        bindings: &mut Bindings,
    ) -> Result<String, Refusal> {
        match lookup.place {
            Place::Column(column) => self.on_column(column, lookup.test.check(), holds, bindings),
            Place::Rest(rest) => {
                self.dialect.on_json(&self.qualified(&rest.name), rest, lookup, bindings)
            }
        }
    }

    /// The `CREATE INDEX` statements on `table` that can serve the filter. DuckDB needs none.
    pub fn indexes(&self, table: &str, filter: &Filter) -> Vec<String> {
        self.useful_indexes(table, filter).into_iter().map(|index| index.statement).collect()
    }

    fn useful_indexes(&self, table: &str, filter: &Filter) -> Vec<Index> {
        let plan = filter.plan();
        let Ok(lookups) = self.lookups(&plan) else { return Vec::new() };
        let table = name_parts(table);
        useful_indexes(&lookups, |lookup| self.dialect.index(&table, lookup, self.placeholders))
    }

    fn lookup<'a>(&'a self, plan: &Plan, test: &'a Test, holds: bool) -> Result<Lookup<'a>, Error> {
        let place = self.columns.place(plan, test)?;
        let expects_list = (self.schema.field(test.field()))
            .is_some_and(|field| field.may_be_list() && field.value_type() != ValueType::Any);
        Ok(Lookup { test, place, expects_list, uses_index: holds, range_set: Vec::new() })
    }

    fn lookups<'a>(&'a self, plan: &'a Plan) -> Result<Tree<Lookup<'a>>, Error> {
        let literal =
            |test, holds| self.lookup(plan, test, holds).map(|lookup| Tree::literal(lookup, holds));
        let mut lookups = plan.try_fold(literal, Tree::all, Tree::any)?;
        self.dialect.prepare(&mut lookups);
        Ok(lookups)
    }

    fn on_column(
        &self,
        declared: &Column,
        check: &Check,
        holds: bool,
        bindings: &mut Bindings,
    ) -> Result<String, Refusal> {
        let column = self.qualified(&declared.name);
        if *check == Check::Exists {
            return Ok(format!("({})", self.dialect.guarded(&column, declared, Vec::new())));
        }
        let mut terms = Vec::new();
        for side in check.sides(declared.is_array) {
            let passes = self.dialect.on_column(&column, declared, &side, holds, bindings)?;
            terms.push(passes.unwrap_or_else(|| "1 = 0".to_owned()));
        }
        Ok(self.dialect.guarded(&column, declared, terms))
    }

    fn qualified<'a>(&'a self, name: &'a str) -> QualifiedColumn<'a> {
        let parts = self.qualifier.iter().map(String::as_str).chain([name]);
        let sql = parts.map(|part| self.dialect.identifier(part)).collect::<Vec<_>>().join(".");
        QualifiedColumn { table: self.qualifier.last().map(String::as_str), name, sql }
    }
}

impl Compiler for Table {
    fn query(&self, filter: &Filter) -> Result<Query, Error> {
        self.compile(filter).map(Query::Sql)
    }

    fn setup(&self, table: &str, filter: &Filter) -> Setup {
        let indexes = self.useful_indexes(table, filter);
        let caveats = BTreeSet::from_iter(indexes.iter().filter_map(|index| index.caveat));
        let mut setup = Setup::statements(indexes.into_iter().map(|index| index.statement));
        setup.caveat = (!caveats.is_empty()).then(|| Vec::from_iter(caveats).join(" "));
        setup
    }
}
