use base64::prelude::{BASE64_STANDARD, Engine};
use filterc::{Canonical, DocumentError, Error, Filter};
use filterc_backend::options::SCHEMA;
use filterc_backend::{Compiler, Query, Spec, Stores};
use serde_json::{Value, json};

use crate::{FilterField, query_tree};

/// The target `tantivy`, which prints queries and terms as JSON.
pub const TARGET: Spec = Spec {
    name: "tantivy",
    engine: "tantivy",
    about: "An indexed field in Tantivy",
    complete: true,
    stores: Stores::Apart(FilterField::NAME),
    options: &[SCHEMA],
    needs: &[],
    open: |_| Ok(Box::new(Tantivy)),
};

struct Tantivy;

impl Compiler for Tantivy {
    fn query(&self, filter: &Filter) -> Result<Query, Error> {
        Ok(Query::json(&query_tree(filter)))
    }

    /// Base64 is how Tantivy's JSON documents spell bytes.
    fn derive(&self, document: &Canonical) -> Result<Option<Value>, DocumentError> {
        let terms = FilterField::terms(document);
        let terms: Vec<_> = terms.iter().map(|term| BASE64_STANDARD.encode(term)).collect();
        Ok(Some(json!({FilterField::NAME: terms})))
    }
}
