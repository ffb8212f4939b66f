use base64::prelude::{BASE64_STANDARD, Engine};
use filterc::{Canonical, DocumentError, Error, Filter};
use filterc_tantivy::{FilterField, query_tree};
use serde_json::{Value, json};

use crate::options::SCHEMA;
use crate::target::Compiler;
use crate::{Query, Spec, Stores};

pub const FIELD: Spec = Spec {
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
