//! A whole target, for a store that can only look for a label in a document's list of labels.
//!
//! Its queries are `{"all": […]}`, `{"any": […]}`, `{"has": label}` and `{"lacks": label}`. That is
//! enough for equality and existence, so the target refuses ranges.

use filterc::derived::tokens;
use filterc::plan::{Check, Refusal, Test, Tree};
use filterc::{Canonical, DocumentError, Error, Filter};
use filterc_backend::options::{OptionKind, OptionSpec, SCHEMA};
use filterc_backend::{Compiler, Query, Spec, Stores};
use serde::Deserialize;
use serde_json::{Value, json};

/// The key of the derived data. It carries the version of the format.
pub const KEY: &str = "labels_v1";

pub const TARGET: Spec = Spec {
    name: "labels",
    engine: "label-store",
    about: "A list of labels beside each document",
    complete: false,
    stores: Stores::Apart(KEY),
    options: &[SCHEMA, PREFIX],
    needs: &[],
    open: |options| Ok(Box::new(options.read::<Labels>()?)),
};

const PREFIX: OptionSpec = OptionSpec {
    name: "prefix",
    kind: OptionKind::Name { default: Some("filter:") },
    help: "What sets our labels apart from the store's others",
};

/// The options are the compiler's fields.
#[derive(Deserialize)]
struct Labels {
    prefix: String,
}

impl Labels {
    fn label(&self, token: &str) -> String {
        format!("{}{token}", self.prefix)
    }

    /// Every encoded document has this label, which no token can give.
    fn marker(&self) -> String {
        self.label("$")
    }

    fn passes(&self, test: &Test) -> Result<Tree<String>, Refusal> {
        let has = |token: String| Tree::Is(self.label(&token));
        match test.check() {
            Check::Exists => Ok(has(tokens::presence(test.field()))),
            Check::OneOf(values) => {
                let tokens =
                    values.iter().filter_map(|value| tokens::value(test.field(), value.as_ref()));
                Ok(Tree::any(tokens.map(has)))
            }
            Check::Range(_) => Err(Refusal::new("labels have no order", "list the values")),
        }
    }
}

impl Compiler for Labels {
    fn query(&self, filter: &Filter) -> Result<Query, Error> {
        let labels =
            filter.plan().translate(|test, holds| Ok(self.passes(test)?.negated_unless(holds)))?;
        // A document that was stored without labels would pass every negation.
        let labels = Tree::all([labels, Tree::Is(self.marker())]);
        Ok(Query::json(&labels.fold(
            |label, holds| if holds { json!({"has": label}) } else { json!({"lacks": label}) },
            |parts| json!({"all": parts}),
            |parts| json!({"any": parts}),
        )))
    }

    fn derive(&self, document: &Canonical) -> Result<Option<Value>, DocumentError> {
        let mut labels = vec![self.marker()];
        labels.extend(document.fields().flat_map(tokens::of_field).map(|token| self.label(&token)));
        Ok(Some(json!({KEY: labels})))
    }

    fn find_unencoded(&self) -> Option<Query> {
        Some(Query::json(&json!({"lacks": self.marker()})))
    }
}
