use filterc::{Error, Filter};
use filterc_sql::{Placeholders, Postgres};

use crate::options::{COLUMN, FIRST_PARAMETER, PLACEHOLDERS, SCHEMA, TABLE, Values};
use crate::target::Compiler;
use crate::{OptionError, Query, Setup, Spec, Stores};

pub const JSON_COLUMN: Spec = Spec {
    name: "postgres",
    engine: "postgres",
    about: "A jsonb column in PostgreSQL",
    complete: true,
    stores: Stores::AsIs,
    options: &[SCHEMA, COLUMN, TABLE, FIRST_PARAMETER, PLACEHOLDERS],
    needs: &[],
    open,
};

const LONG_VALUES: &str = "A btree index refuses rows whose field is longer than about 2,700 \
                           bytes. Leave it out where values can be so long.";

fn open(values: &Values) -> Result<Box<dyn Compiler>, OptionError> {
    let placeholders = match values.text(&PLACEHOLDERS) {
        Some("percent") => Placeholders::Percent,
        _ => Placeholders::Dollar,
    };
    let mut compiler = Postgres::new(values.text(&COLUMN).unwrap_or_default())
        .first_parameter(values.number(&FIRST_PARAMETER))
        .placeholders(placeholders)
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
