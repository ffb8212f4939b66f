//! Compiles [`filterc`] filters for LanceDB's typed columns, or the members of a struct.

mod dialect;

use filterc::columns::{Column, Columns};
use filterc::{Canonical, DocumentError, Error, Filter, ScalarRef};
use filterc_backend::options::{COLUMNS, CheckedOptions, PAYLOAD_KEY, SCHEMA, file};
use filterc_backend::{Compiler, Opened, Query, Setup, Spec, Stores};
use filterc_sql::{SqlDialect, Table};
use serde::Deserialize;
use serde_json::{Value, json};

use dialect::LanceDbDialect;

/// The target `lancedb`.
pub const TARGET: Spec = Spec {
    name: "lancedb",
    engine: "lancedb",
    about: "Typed columns or a struct in LanceDB",
    complete: false,
    stores: Stores::AsIs,
    options: &[SCHEMA, COLUMNS, PAYLOAD_KEY],
    needs: &[COLUMNS.name],
    open,
};

const CAVEAT: &str =
    "Search with prefilter=True. Otherwise LanceDB filters after ranking, and hits are lost.";

#[derive(Deserialize)]
struct Options {
    #[serde(deserialize_with = "file")]
    columns: Columns,
    payload_key: Option<String>,
}

struct LanceDb {
    columns: Columns,
    table: Table,
}

fn open(given: &CheckedOptions) -> Opened {
    let Options { columns, payload_key } = given.read()?;
    let mut table = Table::new(&LanceDbDialect as &dyn SqlDialect, columns.clone());
    if let Some(key) = &payload_key {
        table = table.table(key);
    }
    Ok(Box::new(LanceDb { columns, table }))
}

/// Whether the column holds this as it is. LanceDB would cast it without a word.
fn holds(column: &Column, stored: &Value) -> bool {
    let fits = |item| ScalarRef::from_json(item).is_some_and(|v| column.column_type.holds(v));
    match stored {
        Value::Array(items) => column.is_array && items.iter().all(fits),
        single => !column.is_array && fits(single),
    }
}

fn as_query(condition: &str) -> Query {
    Query::json(&json!({"sql": format!("({condition})")}))
}

impl Compiler for LanceDb {
    fn query(&self, filter: &Filter) -> Result<Query, Error> {
        Ok(as_query(self.table.compile(filter)?.sql()))
    }

    fn superset(&self, filter: &Filter) -> Result<Query, Error> {
        Ok(as_query(self.table.superset(filter)?.sql()))
    }

    fn setup(&self, _: &str, _: &Filter) -> Setup {
        Setup::default().with_caveat(CAVEAT)
    }

    fn derive(&self, document: &Canonical) -> Result<Option<Value>, DocumentError> {
        for (key, stored) in document.as_value().as_object().into_iter().flatten() {
            let problem = match self.columns.fields.get(key) {
                None => "has no column, so LanceDB would drop or refuse it",
                Some(_) if stored.is_null() => "is null, which LanceDB stores as missing",
                Some(column) if !holds(column, stored) => "does not have its column's type",
                Some(_) => continue,
            };
            return Err(DocumentError::new(key, problem));
        }
        Ok(None)
    }

    /// With every column, since LanceDB drops those that a batch's first row lacks.
    fn own_fields(&self, document: &Canonical) -> Value {
        let cell = |(field, column): (&String, &Column)| {
            (column.name.clone(), document.as_value()[field].clone())
        };
        self.columns.fields.iter().map(cell).collect()
    }
}
