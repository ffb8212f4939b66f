//! The registry's targets.

use serde::Serialize;
use serde_json::Value;

use crate::{Failure, Filter, document, options};

/// A compiler, and the writer of the documents that it runs on.
#[derive(Debug)]
pub struct Target(filterc_targets::Target);

/// Gives what `filterc targets --json` prints.
pub fn targets() -> Result<String, Failure> {
    print(filterc_targets::ALL)
}

impl Target {
    /// Sets up the target that the `filterc` command knows by this name.
    pub fn new(name: &str, options: &str) -> Result<Self, Failure> {
        Ok(Self(filterc_targets::Target::open(name, options::read(options)?)?))
    }

    /// Gives what `filterc compile` prints.
    pub fn compile(&self, filter: &Filter) -> Result<String, Failure> {
        print(self.0.compile(filter.core())?)
    }

    /// Gives a query for the documents that pass, and perhaps others.
    pub fn superset(&self, filter: &Filter) -> Result<String, Failure> {
        print(self.0.superset(filter.core())?)
    }

    /// Lists SQL text and values in turn.
    pub fn fragments(&self, filter: &Filter) -> Result<String, Failure> {
        match self.0.compile(filter.core())? {
            filterc_targets::Query::Sql(condition) => print(Vec::from_iter(condition.fragments())),
            _ => Err(Failure::in_argument("only SQL comes in fragments")),
        }
    }

    /// Gives `{"steps", "caveat"}`. Only SQL has a `table`.
    pub fn setup(&self, filter: &Filter, table: &str) -> Result<String, Failure> {
        print(self.0.setup(table, filter.core()))
    }

    /// Gives the document to store or, where data is derived, only that, which fits beside any
    /// shape of record.
    pub fn encode(&self, document: &str) -> Result<String, Failure> {
        let document = document::read(document)?;
        Ok(match self.0.encode(&document)? {
            Some(derived) => derived.to_string(),
            None => sorted(self.0.record(&document)?),
        })
    }

    /// Gives what `filterc encode` prints.
    pub fn record(&self, document: &str) -> Result<String, Failure> {
        Ok(sorted(self.0.record(&document::read(document)?)?))
    }

    /// Gives the query for records that lack the derived data.
    pub fn unencoded(&self) -> Result<String, Failure> {
        let refusal = || Failure::in_argument("this target has no query for unencoded records");
        print(self.0.unencoded().ok_or_else(refusal)?)
    }

    /// Gives the query for records that the compiled filter may leave out, or null.
    pub fn misfits(&self, filter: &Filter) -> Result<String, Failure> {
        print(self.0.misfits(filter.core()))
    }
}

fn sorted(mut record: Value) -> String {
    record.sort_all_objects();
    record.to_string()
}

fn print(value: impl Serialize) -> Result<String, Failure> {
    serde_json::to_string(&value).map_err(Failure::in_argument)
}
