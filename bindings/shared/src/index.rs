//! A collection's metadata, indexed in memory.

use crate::{Failure, Filter, document};

/// The library's index.
#[derive(Debug, Default)]
pub struct Index(filterc_memory::Index);

impl Index {
    /// Adds a document and gives its id.
    pub fn insert(&mut self, document: &str) -> Result<usize, Failure> {
        Ok(self.0.insert(&document::read(document)?))
    }

    /// Removes a document, and says whether it was there.
    pub fn remove(&mut self, id: usize) -> bool {
        self.0.remove(id)
    }

    /// The ids of the documents that pass, ascending.
    pub fn select(&self, filter: &Filter) -> Vec<usize> {
        self.0.select(filter.core()).iter().collect()
    }

    /// How many documents it holds.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
