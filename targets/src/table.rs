//! What the SQL targets share: the placeholders, and tables with typed columns.

use filterc::columns::Columns;
use filterc::{Error, Filter};
use filterc_sql::{Dialect, Placeholders, Table};

use crate::options::{COLUMN, FIRST_PARAMETER, PLACEHOLDERS, TABLE, Values};
use crate::target::Compiler;
use crate::{OptionError, Query, Setup};

pub fn placeholders(values: &Values) -> Placeholders {
    match values.text(&PLACEHOLDERS) {
        Some("dollar") => Placeholders::Dollar,
        Some("percent") => Placeholders::Percent,
        Some("question") => Placeholders::Question,
        Some("named") => Placeholders::Named,
        Some("pyformat") => Placeholders::Pyformat,
        _ => Placeholders::Numbered,
    }
}

/// The table that the option `columns` describes, if it is given.
pub fn described(dialect: Dialect, values: &Values) -> Result<Option<Table>, OptionError> {
    if values.columns().is_some() && values.has(COLUMN.name) {
        return Err(COLUMN.invalid(r#"with columns, name the JSON column there, as "rest""#));
    }
    Ok(values.columns().map(|columns| open(dialect, columns.clone(), values)))
}

pub fn open(dialect: Dialect, columns: Columns, values: &Values) -> Table {
    let table = Table::new(dialect, columns)
        .first_parameter(values.number(&FIRST_PARAMETER))
        .placeholders(placeholders(values))
        .schema(values.schema().cloned().unwrap_or_default());
    match values.text(&TABLE) {
        Some(name) => table.table(name),
        None => table,
    }
}

impl Compiler for Table {
    fn query(&self, filter: &Filter) -> Result<Query, Error> {
        self.compile(filter).map(Query::Sql)
    }

    fn setup(&self, table: &str, filter: &Filter) -> Setup {
        let statements = self.indexes(table, filter);
        let caveat =
            (!statements.is_empty()).then_some("The table may have some under other names.");
        Setup { caveat, ..Setup::statements(statements) }
    }
}
