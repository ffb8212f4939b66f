//! A target that is set up.

use std::fmt;

use filterc::schema::Schema;
use filterc::{Canonical, DocumentError, Error, Filter};
use filterc_backend::options::Fields;
use filterc_backend::{Compiler, OptionError, Options, Query, Setup, Spec, Stores};
use serde_json::Value;

use crate::{ALL, find};

/// A compiler, and the writer of the documents that it runs on.
pub struct Target {
    spec: &'static Spec,
    schema: Schema,
    compiler: Box<dyn Compiler>,
}

impl Target {
    /// Sets up the target with this name. An option that it does not take is an error.
    pub fn open(name: &str, options: Options) -> Result<Self, OptionError> {
        let known = || ALL.iter().map(|spec| spec.name).collect();
        let unknown = || OptionError::NoTarget { name: name.to_owned(), known: known() };
        Self::new(find(name).ok_or_else(unknown)?, options)
    }

    /// Sets up any target, also one of your own.
    pub fn new(spec: &'static Spec, options: Options) -> Result<Self, OptionError> {
        let options = options.check(spec.options)?;
        if let Some(option) = spec.needs.iter().find(|option| !options.has(option)) {
            return Err(OptionError::Missing { target: spec.name, option });
        }
        let schema = options.read::<Fields>()?.schema.unwrap_or_default();
        Ok(Self { spec, schema, compiler: (spec.open)(&options)? })
    }

    /// What it is and takes.
    pub fn spec(&self) -> &'static Spec {
        self.spec
    }

    /// Compiles a filter, or fails with `not_expressible`.
    pub fn compile(&self, filter: &Filter) -> Result<Query, Error> {
        self.compiler.query(filter)
    }

    /// A query for the documents that pass **and perhaps others**, so each hit must be checked
    /// with [`Filter::matcher`]. The targets for unchanged stores have one for every filter.
    pub fn superset(&self, filter: &Filter) -> Result<Query, Error> {
        self.compiler.superset(filter)
    }

    /// What makes the store answer the filter from indexes. Only SQL has a use for `table`.
    pub fn setup(&self, table: &str, filter: &Filter) -> Setup {
        self.compiler.setup(table, filter)
    }

    /// Checks that a document obeys the schema and can be stored. Gives the data derived from it,
    /// unless the target stores documents [as they are](Stores::AsIs).
    pub fn encode(&self, document: &Canonical) -> Result<Option<Value>, DocumentError> {
        self.schema.check(document)?;
        self.compiler.derive(document)
    }

    /// All that is written for a document, as `filterc encode` prints it.
    pub fn record(&self, document: &Canonical) -> Result<Value, DocumentError> {
        let Some(mut record) = self.encode(document)? else {
            return Ok(self.compiler.own_fields(document));
        };
        if let (Stores::Beside(reserved), Value::Object(keys), Value::Object(own)) =
            (self.spec.stores, &mut record, self.compiler.own_fields(document))
        {
            if document.as_value().get(reserved).is_some() {
                return Err(DocumentError::new(reserved, "is reserved for the derived data"));
            }
            keys.extend(own);
        }
        Ok(record)
    }

    /// A query for the records that lack the derived data, if the target can tell.
    pub fn unencoded(&self) -> Option<Query> {
        self.compiler.find_unencoded()
    }

    /// A query for the records that the compiled filter may leave out because they are not as
    /// declared. `None` if it leaves out none, or the engine cannot find them.
    pub fn misfits(&self, filter: &Filter) -> Option<Query> {
        self.compiler.find_misfits(filter)
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Target({})", self.spec.name)
    }
}
