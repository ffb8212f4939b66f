use filterc::{Canonical, DocumentError, Error, Filter};
use serde_json::Value;

use crate::{Query, Setup};

/// A compiler for one layout of the data in one engine.
///
/// Its queries fail closed. They are exact on records that are as declared, and may leave out one
/// that breaks the schema or lacks its derived data. They never return one that the filter excludes.
pub trait Compiler: Send + Sync {
    /// The query for exactly the documents that pass, or else `not_expressible`.
    fn query(&self, filter: &Filter) -> Result<Query, Error>;

    /// A query for at least the documents that pass. The caller must check each hit. By default
    /// it is the exact query, with its refusals.
    fn superset(&self, filter: &Filter) -> Result<Query, Error> {
        self.query(filter)
    }

    /// What makes the store answer the filter from indexes. Only SQL has a use for `table`.
    fn setup(&self, _table: &str, _filter: &Filter) -> Setup {
        Setup::default()
    }

    /// The derived data as an object, unless the target stores documents as they are. Fails for a
    /// document that the engine would alter.
    fn derive(&self, _document: &Canonical) -> Result<Option<Value>, DocumentError> {
        Ok(None)
    }

    /// The document's own fields, in the form that the engine's client takes.
    fn own_fields(&self, document: &Canonical) -> Value {
        document.as_value().clone()
    }

    /// A query for the records that lack the derived data.
    fn find_unencoded(&self) -> Option<Query> {
        None
    }

    /// A query for the records that [`query`](Self::query) may leave out although they pass, if
    /// there can be any and the engine can find them.
    fn find_misfits(&self, _filter: &Filter) -> Option<Query> {
        self.find_unencoded()
    }
}
