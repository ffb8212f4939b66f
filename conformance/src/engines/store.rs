//! What every engine does, in memory or behind a compiler.

use filterc::schema::Schema;
use filterc::{Canonical, Filter};

use crate::Failure;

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

pub trait Store: Send {
    fn load(&mut self, documents: Vec<Canonical>, schema: &Schema) -> Result<(), Failure>;
    fn select(&mut self, filter: &Filter) -> Result<Vec<usize>, EngineError>;
}
