//! What every engine does, in memory or behind a compiler.

use filterc::schema::Schema;
use filterc::{Canonical, Filter};

use crate::Failure;
use crate::dirty::DirtyCollection;

/// Why an engine did not run a valid filter.
#[derive(Debug)]
pub enum EngineError {
    /// Its layout cannot express the filter.
    Filter(filterc::Error),
    /// The engine itself failed.
    Engine(Failure),
}

impl From<filterc::Error> for EngineError {
    fn from(error: filterc::Error) -> Self {
        Self::Filter(error)
    }
}

impl From<Failure> for EngineError {
    fn from(failure: Failure) -> Self {
        Self::Engine(failure)
    }
}

impl From<EngineError> for Failure {
    fn from(error: EngineError) -> Self {
        match error {
            EngineError::Filter(error) => error.into(),
            EngineError::Engine(failure) => failure,
        }
    }
}

/// For a store that has just been loaded, given what its query for unencoded records finds.
pub fn check_unencoded(mut found: Vec<usize>, collection: &DirtyCollection) -> Result<(), Failure> {
    found.sort_unstable();
    let expected = collection.unencoded();
    if found != expected {
        return Err(Failure::Crashed(format!("unencoded() finds {found:?} and not {expected:?}")));
    }
    Ok(())
}

pub trait Store: Send {
    fn load(&mut self, documents: Vec<Canonical>, schema: &Schema) -> Result<(), Failure>;
    fn select(&mut self, filter: &Filter) -> Result<Vec<usize>, EngineError>;

    /// `documents` are the collection's own.
    fn load_dirty(
        &mut self,
        documents: Vec<Canonical>,
        collection: &DirtyCollection,
    ) -> Result<(), Failure> {
        self.load(documents, &collection.schema)
    }

    fn select_under_not(&mut self, _filter: &Filter) -> Result<Option<Vec<usize>>, EngineError> {
        Ok(None)
    }
}
