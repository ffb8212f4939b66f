use filterc::derived::terms;
use filterc::{Canonical, Filter};
use tantivy::query::{BooleanQuery, Query};
use tantivy::schema::{BytesOptions, Field, Schema, SchemaBuilder};
use tantivy::{TantivyDocument, TantivyError};

use crate::query::FilterQuery;
use crate::selection::Selection;

/// The indexed bytes field that holds a document's metadata for filtering. It stores nothing, so
/// keep the metadata itself wherever you keep it now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FilterField(Field);

impl FilterField {
    /// The field's name. It carries the version of the term format, so an index of another
    /// version fails to [`open`](Self::open) instead of answering wrongly.
    pub const NAME: &str = "filterc_v1";

    /// Adds the field to a new schema. Call it once per schema.
    pub fn add_to(schema: &mut SchemaBuilder) -> Self {
        // Without field norms: a filter never scores.
        Self(schema.add_bytes_field(Self::NAME, BytesOptions::default().set_indexed()))
    }

    /// Finds the field in the schema of an existing index.
    pub fn open(schema: &Schema) -> Result<Self, TantivyError> {
        schema.get_field(Self::NAME).map(Self)
    }

    /// The underlying field, for a document type of your own; see [`terms`](Self::terms).
    pub fn field(self) -> Field {
        self.0
    }

    /// Adds the metadata to a document.
    pub fn write(self, document: &mut TantivyDocument, metadata: &Canonical) {
        for term in Self::terms(metadata) {
            document.add_bytes(self.0, &term);
        }
    }

    /// The values that [`write`](Self::write) adds.
    pub fn terms(metadata: &Canonical) -> Vec<Vec<u8>> {
        let terms = terms::of_document(metadata);
        // No filter can name this field. It tells `{}` from a document that was written without us.
        if terms.is_empty() { vec![terms::presence("")] } else { terms }
    }

    /// A query for the matching documents. It scores them 0, so as a `Must` clause it leaves the
    /// scores of other clauses as they are.
    pub fn compile(self, filter: &Filter) -> Box<dyn Query> {
        Box::new(FilterQuery::new(self.0, Selection::new(filter)))
    }

    /// A query for the documents that were written without the field. Filters leave those out.
    pub fn unencoded(self) -> Box<dyn Query> {
        Box::new(FilterQuery::new(self.0, Selection::Not(Box::new(Selection::Encoded))))
    }

    /// `query` narrowed to the documents that pass the filter, with its scores unchanged.
    pub fn restrict(self, query: Box<dyn Query>, filter: &Filter) -> Box<dyn Query> {
        Box::new(BooleanQuery::intersection(vec![query, self.compile(filter)]))
    }
}

/// The query tree that [`FilterField::compile`] runs, as JSON with terms in hexadecimal.
pub fn query_tree(filter: &Filter) -> serde_json::Value {
    Selection::new(filter).to_json()
}
