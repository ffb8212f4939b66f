//! The evaluator on each form of document, and the in-memory index.

use filterc::schema::Schema;
use filterc::{Canonical, Document, Filter};
use filterc_memory::{Index, JsonMatcher};

use super::{EngineError, Settings, Store};
use crate::Failure;

/// Documents in a list, each in the form that `convert` gives.
pub struct Evaluator<D> {
    convert: fn(Canonical) -> D,
    documents: Vec<D>,
}

impl<D> Evaluator<D> {
    pub fn new(convert: fn(Canonical) -> D) -> Self {
        Self { convert, documents: Vec::new() }
    }
}

impl<D: Document + Send> Store for Evaluator<D> {
    fn load(&mut self, documents: Vec<Canonical>, _: &Schema) -> Result<(), Failure> {
        self.documents = documents.into_iter().map(self.convert).collect();
        Ok(())
    }

    fn select(&mut self, filter: &Filter) -> Result<Vec<usize>, EngineError> {
        let matcher = filter.matcher();
        Ok((0..self.documents.len()).filter(|&at| matcher.matches(&self.documents[at])).collect())
    }
}

pub struct Json(pub Vec<String>);

impl Store for Json {
    fn load(&mut self, documents: Vec<Canonical>, _: &Schema) -> Result<(), Failure> {
        self.0 = documents.iter().map(Canonical::to_string).collect();
        Ok(())
    }

    fn select(&mut self, filter: &Filter) -> Result<Vec<usize>, EngineError> {
        let (mut matcher, mut passing) = (JsonMatcher::new(filter), Vec::new());
        for (at, text) in self.0.iter().enumerate() {
            passing.extend(
                matcher
                    .matches(text)
                    .map_err(|error| Failure::Crashed(error.to_string()))?
                    .then_some(at),
            );
        }
        Ok(passing)
    }
}

/// The index keeps its newest documents in a plain list, so copies follow the real ones until these
/// are in columns. With `indexes` the copies stay and make the columns dense; else they are removed.
pub struct Indexed {
    index: Index,
    documents: usize,
    keeps_copies: bool,
}

/// At least as many as that list holds.
const COPIES: usize = 128;

impl Indexed {
    pub fn new(settings: &Settings) -> Self {
        Self { index: Index::new(), documents: 0, keeps_copies: settings.indexes }
    }
}

impl Store for Indexed {
    fn load(&mut self, documents: Vec<Canonical>, _: &Schema) -> Result<(), Failure> {
        (self.index, self.documents) = (Index::new(), documents.len());
        let all = documents.iter().cycle().take(documents.len() + COPIES);
        let ids: Vec<_> = all.map(|document| self.index.insert(document)).collect();
        if !self.keeps_copies {
            ids[documents.len()..].iter().for_each(|id| _ = self.index.remove(*id));
        }
        Ok(())
    }

    fn select(&mut self, filter: &Filter) -> Result<Vec<usize>, EngineError> {
        let is_reported = |id: &usize| !self.keeps_copies || *id < self.documents;
        Ok(self.index.select(filter).iter().filter(is_reported).collect())
    }
}
