use filterc::{Canonical, DocumentError, Error, Filter};
use filterc_sql::{Dialect, SideTable, Sqlite};
use serde_json::{Value, json};

use crate::options::{
    COLUMN, COLUMNS, FIRST_PARAMETER, Kind, OptionSpec, PLACEHOLDERS, SCHEMA, TABLE, Values,
};
use crate::target::Compiler;
use crate::{OptionError, Query, Setup, Spec, Stores, table};

pub const AS_IT_IS: Spec = Spec {
    name: "sqlite",
    engine: "sqlite",
    about: "A JSON column, or typed columns, in SQLite",
    complete: true,
    stores: Stores::AsIs,
    options: &[SCHEMA, COLUMNS, COLUMN, TABLE, FIRST_PARAMETER, PLACEHOLDERS, MODERN],
    needs: &[],
    open: as_it_is,
};

pub const SIDE_TABLE: Spec = Spec {
    name: "sqlite-indexed",
    engine: "sqlite",
    about: "A side table of indexed values in SQLite",
    complete: true,
    stores: Stores::Apart("value_v1"),
    options: &[SCHEMA, SIDE_TABLE_NAME, ID_COLUMN, TABLE, FIRST_PARAMETER, FEW_CANDIDATES],
    needs: &[],
    open: side_table,
};

const MODERN: OptionSpec = OptionSpec {
    name: "modern",
    kind: Kind::Switch,
    help: "Rely on SQLite 3.47, where an index can serve a JSON field of any name",
};

const SIDE_TABLE_NAME: OptionSpec = OptionSpec {
    name: "side_table",
    kind: Kind::Name { default: Some("metadata_index") },
    help: "The side table",
};

const ID_COLUMN: OptionSpec = OptionSpec {
    name: "id_column",
    kind: Kind::Name { default: Some("id") },
    help: "The integer key column of your table",
};

const FEW_CANDIDATES: OptionSpec = OptionSpec {
    name: "few_candidates",
    kind: Kind::Switch,
    help: "Test row by row, since the rest of your query leaves few rows",
};

fn as_it_is(values: &Values) -> Result<Box<dyn Compiler>, OptionError> {
    let is_modern = values.is_on(&MODERN);
    if let Some(table) = table::described(Dialect::Sqlite, values)? {
        return Ok(Box::new(if is_modern { table.modern() } else { table }));
    }
    let mut compiler = Sqlite::new(values.text(&COLUMN).unwrap_or_default())
        .first_parameter(values.number(&FIRST_PARAMETER))
        .placeholders(table::placeholders(values))
        .schema(values.schema().cloned().unwrap_or_default());
    if let Some(table) = values.text(&TABLE) {
        compiler = compiler.table(table);
    }
    Ok(Box::new(if is_modern { compiler.modern() } else { compiler }))
}

fn side_table(values: &Values) -> Result<Box<dyn Compiler>, OptionError> {
    let mut compiler = SideTable::new(values.text(&SIDE_TABLE_NAME).unwrap_or_default())
        .id_column(values.text(&ID_COLUMN).unwrap_or_default())
        .first_parameter(values.number(&FIRST_PARAMETER));
    if let Some(table) = values.text(&TABLE) {
        compiler = compiler.table(table);
    }
    if values.is_on(&FEW_CANDIDATES) {
        compiler = compiler.few_candidates();
    }
    Ok(Box::new(compiler))
}

impl Compiler for Sqlite {
    fn query(&self, filter: &Filter) -> Result<Query, Error> {
        Ok(Query::Sql(self.compile(filter)))
    }

    fn setup(&self, table: &str, filter: &Filter) -> Setup {
        Setup::statements(self.indexes(table, filter))
    }
}

impl Compiler for SideTable {
    fn query(&self, filter: &Filter) -> Result<Query, Error> {
        Ok(Query::Sql(self.compile(filter)))
    }

    fn setup(&self, _: &str, _: &Filter) -> Setup {
        Setup::statements(self.create_sql())
    }

    fn derive(&self, document: &Canonical) -> Result<Option<Value>, DocumentError> {
        Ok(Some(json!({"version": 1, "rows": Self::rows(document)})))
    }
}
