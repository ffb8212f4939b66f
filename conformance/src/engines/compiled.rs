//! A target of the registry on its engine. It is compiled and encoded as it is for users, so a
//! harness only stores rows and runs queries.

use filterc::columns::{Column, ColumnType, Columns};
use filterc::schema::{Field, Schema, ValueType};
use filterc::{Canonical, DocumentError, Filter};
use filterc_targets::options::COLUMNS;
use filterc_targets::{Options, Query, Spec, Step, Target};
use serde::Serialize;
use serde_json::{Map, Value};

use super::{EngineError, Settings, Store, layout};
use crate::Failure;

/// The table that set-up statements name.
pub const TABLE: &str = "filterc_documents";

/// A document as it is stored. Its id is its position.
#[derive(Serialize)]
pub struct Row {
    /// Without the fields that have a typed column.
    pub document: Value,
    /// By column, the text of a value or a list of those.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub cells: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub derived: Option<Value>,
    /// What `filterc encode` prints, if that is not the document.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<Value>,
}

pub trait Harness: Send {
    /// What the target must know of how this harness stores and binds. A load may change it.
    fn options(&self) -> Options {
        Options::new()
    }

    /// Learns the schema of the rows that come next.
    fn declare(&mut self, _schema: &Schema) {}

    /// Replaces all rows, and the table's typed columns.
    fn store(&mut self, rows: Vec<Row>, columns: Option<&Columns>) -> Result<(), Failure>;

    /// Runs the query, on the indexes that `setup` makes if it has any.
    fn query(&mut self, setup: &[Step], query: &Query) -> Result<Vec<usize>, Failure>;
}

pub struct Compiled {
    target: Target,
    harness: Box<dyn Harness>,
    /// Those before any load, so that none depends on the last.
    first_options: Options,
    uses_indexes: bool,
    has_typed_columns: bool,
}

impl Compiled {
    pub fn new(
        spec: &Spec,
        harness: Box<dyn Harness>,
        settings: &Settings,
    ) -> Result<Self, Failure> {
        let needs_columns = spec.needs.contains(&COLUMNS.name);
        let columns = needs_columns.then(Columns::default);
        let target = open(spec, harness.options(), &Schema::default(), columns.as_ref())?;
        Ok(Self {
            target,
            first_options: harness.options(),
            harness,
            uses_indexes: settings.indexes,
            has_typed_columns: settings.typed_columns || needs_columns,
        })
    }

    fn can_test(&self, column_type: ColumnType, is_array: bool) -> bool {
        let spec = self.target.spec();
        let answers = || {
            let (mut columns, mut column) = (Columns::default(), Column::new("f", column_type));
            column.is_array = is_array;
            columns.fields.insert("f".to_owned(), column);
            let target =
                open(spec, self.first_options.clone(), &Schema::default(), Some(&columns)).ok()?;
            target.compile(&Filter::parse(r#"f > 0 or f > "0""#).ok()?).ok()
        };
        spec.complete || answers().is_some()
    }
}

fn open(
    spec: &Spec,
    options: Options,
    schema: &Schema,
    columns: Option<&Columns>,
) -> Result<Target, Failure> {
    let mut options = options.with("schema", schema.to_string());
    if let Some(columns) = columns {
        options = options.with("columns", columns.to_string());
    }
    Target::open(spec.name, options).map_err(Failure::crashed)
}

/// Without `left_out`.
fn row(
    target: &Target,
    document: &Canonical,
    columns: Option<&Columns>,
    left_out: &[String],
) -> Result<Row, DocumentError> {
    let mut document = document.as_value().clone();
    if let Value::Object(fields) = &mut document {
        fields.retain(|name, _| !left_out.contains(name));
    }
    let cells = columns.map(|columns| layout::take_cells(&mut document, columns));
    let rest = Canonical::new(document)?;
    let record = target.record(&rest).ok().filter(|record| record != rest.as_value());
    let derived = target.encode(&rest)?;
    Ok(Row { document: rest.into_value(), cells: cells.unwrap_or_default(), derived, record })
}

impl Store for Compiled {
    /// A field that a partial target cannot store is left out, and declared without a type. The
    /// target must then refuse each test on it.
    fn load(&mut self, documents: Vec<Canonical>, schema: &Schema) -> Result<(), Failure> {
        // The same documents get the same columns, so a failure can be repeated.
        let choice = || documents.iter().map(|document| document.to_string().len()).sum();
        let can_test = |column_type, is_array| self.can_test(column_type, is_array);
        let columns =
            self.has_typed_columns.then(|| layout::infer(&documents, choice(), &can_test));
        let (spec, columns) = (self.target.spec(), columns.as_ref());
        let (mut schema, mut left_out) = (schema.clone(), Vec::new());
        let rows = loop {
            let target = open(spec, self.first_options.clone(), &schema, columns)?;
            let rows = documents.iter().map(|document| row(&target, document, columns, &left_out));
            let fault = match rows.collect() {
                Ok(rows) => break rows,
                Err(fault) => fault,
            };
            let field = fault.field().filter(|_| !spec.complete).ok_or_else(|| fault.clone())?;
            schema = schema.with(field, Field::new(ValueType::Any));
            left_out.push(field.to_owned());
        };
        self.harness.declare(&schema);
        self.harness.store(rows, columns)?;
        self.target = open(spec, self.harness.options(), &schema, columns)?;
        Ok(())
    }

    fn select(&mut self, filter: &Filter) -> Result<Vec<usize>, EngineError> {
        let query = self.target.compile(filter)?;
        let setup =
            if self.uses_indexes { self.target.setup(TABLE, filter).steps } else { Vec::new() };
        Ok(self.harness.query(&setup, &query)?)
    }
}

/// The condition in a query for a SQL engine.
#[cfg(any(feature = "postgres", feature = "sqlite"))]
pub fn sql(query: &Query) -> Result<&filterc_sql::Condition<filterc_sql::Param>, Failure> {
    match query {
        Query::Sql(condition) => Ok(condition),
        _ => Err(Failure::Crashed("this engine runs only SQL".to_owned())),
    }
}

#[cfg(any(feature = "postgres", feature = "sqlite"))]
pub fn quoted_name(column: &filterc::columns::Column) -> String {
    format!("\"{}\"", column.name.replace('"', "\"\""))
}
