//! A target's superset on its engine, with each hit checked by the evaluator. The answer is right
//! exactly if the superset has lost nothing.

use filterc::columns::Columns;
use filterc::schema::Schema;
use filterc::{Canonical, Filter};
use filterc_targets::options::COLUMNS;
use filterc_targets::{Options, Spec, Target};

use super::compiled::{open, row};
use super::harness::{Harness, Row, TABLE};
use super::{EngineError, Settings, Store, layout};
use crate::Failure;

pub struct Rechecked {
    target: Target,
    harness: Box<dyn Harness>,
    /// Those before any load, so that none depends on the last.
    first_options: Options,
    knows_schema: bool,
    uses_indexes: bool,
    /// The same target, which knows the schema in any case, and so which indexes to make.
    indexer: Target,
    stored: Vec<Stored>,
}

struct Stored {
    document: Canonical,
    /// The fields that the engine cannot hold, and so cannot find.
    left_out: Vec<String>,
}

impl Rechecked {
    pub fn open(
        spec: &'static Spec,
        harness: impl Harness + 'static,
        settings: &Settings,
    ) -> Result<Box<dyn Store>, Failure> {
        let columns = spec.needs.contains(&COLUMNS.name).then(Columns::default);
        let empty = || open(spec, harness.options(), &Schema::default(), columns.as_ref());
        Ok(Box::new(Self {
            target: empty()?,
            indexer: empty()?,
            first_options: harness.options(),
            harness: Box::new(harness),
            knows_schema: settings.infer_schema,
            uses_indexes: settings.indexes,
            stored: Vec::new(),
        }))
    }
}

fn storable(
    target: &Target,
    document: Canonical,
    columns: Option<&Columns>,
) -> Result<(Row, Stored), Failure> {
    let mut left_out = Vec::new();
    loop {
        match row(target, &document, columns, &left_out) {
            Ok(row) => return Ok((row, Stored { document, left_out })),
            Err(fault) => left_out.push(fault.field().ok_or_else(|| fault.clone())?.to_owned()),
        }
    }
}

impl Store for Rechecked {
    fn load(&mut self, documents: Vec<Canonical>, schema: &Schema) -> Result<(), Failure> {
        let spec = self.target.spec();
        let choice = documents.iter().map(|document| document.to_string().len()).sum();
        let needs_columns = spec.needs.contains(&COLUMNS.name);
        let can_store = |column_type, _| layout::is_in_every_engine(column_type);
        let columns = needs_columns.then(|| layout::infer(&documents, choice, &can_store));
        let columns = columns.as_ref();
        let known = if self.knows_schema { schema.clone() } else { Schema::default() };
        let writer = open(spec, self.first_options.clone(), &known, columns)?;
        let rows = documents.into_iter().map(|document| storable(&writer, document, columns));
        let (rows, stored) = rows.collect::<Result<_, _>>()?;
        self.stored = stored;
        self.harness.declare(schema);
        self.harness.store(rows, columns)?;
        self.target = open(spec, self.harness.options(), &known, columns)?;
        self.indexer = open(spec, self.harness.options(), schema, columns)?;
        Ok(())
    }

    fn select(&mut self, filter: &Filter) -> Result<Vec<usize>, EngineError> {
        let query = self.target.superset(filter).map_err(Failure::crashed)?;
        let setup =
            if self.uses_indexes { self.indexer.setup(TABLE, filter).steps } else { Vec::new() };
        let found = self.harness.query(&setup, &query)?;
        let fields = filter.fields();
        let matcher = filter.matcher();
        let passes = |(position, stored): &(usize, &Stored)| {
            let is_unseen = stored.left_out.iter().any(|field| fields.contains(&field.as_str()));
            (is_unseen || found.contains(position)) && matcher.matches(&stored.document)
        };
        Ok(self.stored.iter().enumerate().filter(passes).map(|(position, _)| position).collect())
    }
}
