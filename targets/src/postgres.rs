use filterc::{Error, Filter};
use filterc_sql::{Dialect, Postgres};

use crate::options::{COLUMN, COLUMNS, FIRST_PARAMETER, PLACEHOLDERS, SCHEMA, TABLE, Values};
use crate::target::Compiler;
use crate::{OptionError, Query, Setup, Spec, Stores, table};

pub const AS_IT_IS: Spec = Spec {
    name: "postgres",
    engine: "postgres",
    about: "A jsonb column, or typed columns, in PostgreSQL",
    complete: true,
    stores: Stores::AsIs,
    options: &[SCHEMA, COLUMNS, COLUMN, TABLE, FIRST_PARAMETER, PLACEHOLDERS],
    needs: &[],
    open,
};

const LONG_VALUES: &str = "A btree index refuses rows whose field is longer than about 2,700 \
                           bytes. Leave it out where values can be so long.";

fn open(values: &Values) -> Result<Box<dyn Compiler>, OptionError> {
    if let Some(table) = table::described(Dialect::Postgres, values)? {
        return Ok(Box::new(table));
    }
    let mut compiler = Postgres::new(values.text(&COLUMN).unwrap_or_default())
        .first_parameter(values.number(&FIRST_PARAMETER))
        .placeholders(table::placeholders(values))
        .schema(values.schema().cloned().unwrap_or_default());
    if let Some(table) = values.text(&TABLE) {
        compiler = compiler.table(table);
    }
    Ok(Box::new(compiler))
}

impl Compiler for Postgres {
    fn query(&self, filter: &Filter) -> Result<Query, Error> {
        Ok(Query::Sql(self.compile(filter).into()))
    }

    fn setup(&self, table: &str, filter: &Filter) -> Setup {
        let statements = self.indexes(table, filter);
        let has_btree = statements.iter().any(|statement| !statement.contains(" USING gin "));
        Setup { caveat: has_btree.then_some(LONG_VALUES), ..Setup::statements(statements) }
    }
}
