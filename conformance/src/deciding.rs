//! Adds to a generated scenario the documents on which its filters' conditions decide.

use filterc::reason::Reasoner;
use filterc::schema::{Inference, Schema, ValueType};
use filterc::{Canonical, Filter};
use serde_json::Value;

use crate::generate::Scenario;
use crate::json_text;

/// A filter has dozens, and an engine takes longer to load a document than to run a filter.
const DOCUMENTS_PER_FILTER: usize = 8;

impl Scenario {
    /// Adds some deciding documents for each filter. The same scenario gets the same ones.
    #[must_use]
    pub fn with_deciding_documents(mut self) -> Self {
        let schema = tidy_schema(&self.documents);
        let reasoner = Reasoner::new().with_schema(schema.as_ref());
        for json in &self.filters {
            let text = json_text(json);
            let Ok(filter) = Filter::from_json(&text) else { continue };
            let mut documents = reasoner.deciding_documents(&filter).documents;
            documents.retain(|document| !self.documents.contains(document));
            fastrand::Rng::with_seed(text.bytes().map(u64::from).sum()).shuffle(&mut documents);
            self.documents.extend(documents.into_iter().take(DOCUMENTS_PER_FILTER));
        }
        self
    }
}

/// The schema of documents in which each field has one type. They must stay so, or the targets that
/// need a schema would refuse every scenario.
fn tidy_schema(documents: &[Value]) -> Option<Schema> {
    let mut inference = Inference::default();
    for document in documents {
        inference.add(&Canonical::new(document.clone()).ok()?);
    }
    let schema = inference.schema();
    let is_tidy = schema.fields().all(|(_, field)| field.value_type() != ValueType::Any);
    is_tidy.then_some(schema)
}
