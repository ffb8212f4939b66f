use base64::prelude::{BASE64_STANDARD, Engine};
use filterc::plan::{Check, Test};
use filterc::{Canonical, DocumentError, Error, Filter};
use filterc_backend::options::SCHEMA;
use filterc_backend::{Compiler, Query, Spec, Stores, check_size, named_operand_bytes};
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
        // Each term stands in hexadecimal, for two roles. A range has up to 28 of them.
        let copies = |test: &Test| if matches!(test.check(), Check::Range(_)) { 32 } else { 4 };
        check_size(&filter.plan(), |test| copies(test) * named_operand_bytes(test))?;
        Ok(Query::json(&query_tree(filter)))
    }

    /// Base64 is how Tantivy's JSON documents spell bytes.
    fn derive(&self, document: &Canonical) -> Result<Option<Value>, DocumentError> {
        let terms = FilterField::terms(document);
        let terms: Vec<_> = terms.iter().map(|term| BASE64_STANDARD.encode(term)).collect();
        Ok(Some(json!({FilterField::NAME: terms})))
    }
}
