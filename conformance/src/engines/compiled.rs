//! A target of the registry on its engine. It is compiled and encoded as it is for users, so a
//! harness only stores rows and runs queries.

use filterc::columns::{Column, ColumnType, Columns};
use filterc::schema::{Field, Schema, ValueType};
use filterc::{Canonical, DocumentError, Filter};
use filterc_targets::options::COLUMNS;
use filterc_targets::{Options, Query, Spec, Step, Target};
use serde_json::{Value, json};

use super::harness::{Harness, Row, TABLE};
use super::store::check_unencoded;
use super::{EngineError, Settings, Store, layout};
use crate::Failure;
use crate::dirty::{DirtyCollection, Fault};

pub struct Compiled {
    target: Target,
    harness: Box<dyn Harness>,
    /// Those before any load, so that none depends on the last.
    first_options: Options,
    uses_indexes: bool,
    has_typed_columns: bool,
    /// For each row, the position of its document. A misfit that cannot be stored has no row.
    positions: Vec<usize>,
}

impl Compiled {
    pub fn open(
        spec: &'static Spec,
        harness: impl Harness + 'static,
        settings: &Settings,
    ) -> Result<Box<dyn Store>, Failure> {
        let needs_columns = spec.needs.contains(&COLUMNS.name);
        let columns = needs_columns.then(Columns::default);
        let target = open(spec, harness.options(), &Schema::default(), columns.as_ref())?;
        Ok(Box::new(Self {
            target,
            first_options: harness.options(),
            harness: Box::new(harness),
            uses_indexes: settings.indexes,
            has_typed_columns: settings.typed_columns || needs_columns,
            positions: Vec::new(),
        }))
    }

    fn can_test(&self, column_type: ColumnType, is_array: bool) -> bool {
        let spec = self.target.spec();
        let answers = || {
            let mut columns = Columns::default();
            let mut column = Column::new("f", column_type);
            column.is_array = is_array;
            columns.fields.insert("f".to_owned(), column);
            let target =
                open(spec, self.first_options.clone(), &Schema::default(), Some(&columns)).ok()?;
            target.compile(&Filter::parse(r#"f > 0 or f > "0""#).ok()?).ok()
        };
        spec.complete || answers().is_some()
    }
}

pub fn open(
    spec: &'static Spec,
    options: Options,
    schema: &Schema,
    columns: Option<&Columns>,
) -> Result<Target, Failure> {
    let mut options = options.with("schema", schema.to_string());
    if let Some(columns) = columns {
        options = options.with("columns", columns.to_string());
    }
    Target::new(spec, options).map_err(Failure::crashed)
}

/// Without `left_out`.
pub fn row(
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
    Ok(Row {
        document: rest.into_value(),
        cells: cells.unwrap_or_default(),
        derived,
        record,
        misfit: false,
        unencoded: false,
    })
}

/// The row as a writer stores it that knows nothing of derived data.
fn without_derived(mut row: Row) -> Row {
    if let (Some(Value::Object(record)), Some(Value::Object(derived))) =
        (&mut row.record, &row.derived)
    {
        record.retain(|key, _| !derived.contains_key(key));
    }
    row.unencoded = row.derived.take().is_some();
    row
}

impl Compiled {
    /// The sound documents come first, and only they decide the columns. A field that a partial
    /// target cannot store is left out, and declared without a type. The target must then refuse
    /// each test on it.
    fn store(
        &mut self,
        documents: &[Canonical],
        faults: &[Option<Fault>],
        schema: &Schema,
    ) -> Result<(), Failure> {
        let sound = &documents[..faults.iter().take_while(|fault| fault.is_none()).count()];
        // The same documents get the same columns, so a failure can be repeated.
        let choice = || sound.iter().map(|document| document.to_string().len()).sum();
        let can_test = |column_type, is_array| self.can_test(column_type, is_array);
        let columns = self.has_typed_columns.then(|| layout::infer(sound, choice(), &can_test));
        let columns = columns.as_ref();
        let spec = self.target.spec();
        let mut schema = schema.clone();
        let mut left_out = Vec::new();
        let mut rows: Vec<_> = loop {
            let target = open(spec, self.first_options.clone(), &schema, columns)?;
            let fault = match sound
                .iter()
                .map(|document| row(&target, document, columns, &left_out))
                .collect()
            {
                Ok(rows) => break rows,
                Err(fault) => fault,
            };
            let field = fault.field().filter(|_| !spec.complete).ok_or_else(|| fault.clone())?;
            schema = schema.with(field, Field::new(ValueType::Any));
            left_out.push(field.to_owned());
        };
        self.positions = (0..sound.len()).collect();

        let any_type = |untyped: Schema, (name, _)| untyped.with(name, Field::new(ValueType::Any));
        let untyped = schema.fields().fold(Schema::default(), any_type);
        let careless = open(spec, self.first_options.clone(), &untyped, columns)?;
        for (position, fault) in faults.iter().enumerate().skip(sound.len()) {
            let Ok(row) = row(&careless, &documents[position], columns, &left_out) else {
                continue;
            };
            rows.push(match fault {
                Some(Fault::Misfit(field, _))
                    if columns.is_some_and(|typed| typed.fields.contains_key(field)) =>
                {
                    continue;
                }
                Some(Fault::Misfit(..)) => Row { misfit: true, ..row },
                _ => without_derived(row),
            });
            self.positions.push(position);
        }
        self.harness.declare(&schema);
        self.harness.store(rows, columns)?;
        self.target = open(spec, self.harness.options(), &schema, columns)?;
        Ok(())
    }

    fn run(&mut self, setup: &[Step], query: &Query) -> Result<Vec<usize>, Failure> {
        let position = |row: usize| {
            self.positions
                .get(row)
                .copied()
                .ok_or_else(|| Failure::Crashed(format!("there is no row {row}")))
        };
        self.harness.query(setup, query)?.into_iter().map(position).collect()
    }
}

impl Store for Compiled {
    fn load(&mut self, documents: Vec<Canonical>, schema: &Schema) -> Result<(), Failure> {
        self.store(&documents, &vec![None; documents.len()], schema)
    }

    fn load_dirty(
        &mut self,
        documents: Vec<Canonical>,
        collection: &DirtyCollection,
    ) -> Result<(), Failure> {
        self.store(&documents, &collection.faults, &collection.schema)?;
        let Some(query) = self.target.unencoded() else { return Ok(()) };
        check_unencoded(self.run(&[], &query)?, collection)
    }

    fn select(&mut self, filter: &Filter) -> Result<Vec<usize>, EngineError> {
        let query = self.target.compile(filter)?;
        let setup =
            if self.uses_indexes { self.target.setup(TABLE, filter).steps } else { Vec::new() };
        Ok(self.run(&setup, &query)?)
    }

    fn select_under_not(&mut self, filter: &Filter) -> Result<Option<Vec<usize>>, EngineError> {
        let negated = match self.target.compile(filter)? {
            Query::Sql(condition) => Query::Sql(condition.negated()),
            other => match json!(other)["sql"].as_str() {
                Some(sql) => Query::json(&json!({"sql": format!("NOT {sql}")})),
                None => return Ok(None),
            },
        };
        Ok(Some(self.run(&[], &negated)?))
    }
}
