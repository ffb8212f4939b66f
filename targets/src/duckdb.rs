use filterc::columns::{Columns, Rest};
use filterc_sql::Dialect;

use crate::options::{COLUMN, COLUMNS, FIRST_PARAMETER, PLACEHOLDERS, SCHEMA, TABLE, Values};
use crate::target::Compiler;
use crate::{OptionError, Spec, Stores, table};

pub const AS_IT_IS: Spec = Spec {
    name: "duckdb",
    engine: "duckdb",
    about: "A JSON or text column, or typed columns, in DuckDB",
    complete: true,
    stores: Stores::AsIs,
    options: &[SCHEMA, COLUMNS, COLUMN, TABLE, FIRST_PARAMETER, PLACEHOLDERS],
    needs: &[],
    open,
};

fn open(values: &Values) -> Result<Box<dyn Compiler>, OptionError> {
    Ok(Box::new(table::described(Dialect::DuckDb, values)?.unwrap_or_else(|| {
        let mut only_json = Columns::default();
        only_json.rest = values.text(&COLUMN).map(|name| Rest::new(name, false));
        table::open(Dialect::DuckDb, only_json, values)
    })))
}
