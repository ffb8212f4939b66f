//! MongoDB's `find` filter, on documents as they are. Its rules for types and lists are ours, so
//! only the spelling differs. The forms are those that Atlas Vector Search documents too.

use std::collections::BTreeSet;

use filterc::plan::{Check, Test};
use filterc::{Canonical, DocumentError, Error, Filter, Scalar};
use serde_json::{Value, json};

use crate::dollar::{joined, operator};
use crate::options::{PAYLOAD_KEY, SCHEMA, Values};
use crate::target::Compiler;
use crate::{OptionError, Query, Setup, Spec, Stores};

pub const AS_IT_IS: Spec = Spec {
    name: "mongodb",
    engine: "mongodb",
    about: "An unchanged MongoDB collection",
    complete: true,
    stores: Stores::AsIs,
    options: &[SCHEMA, PAYLOAD_KEY],
    needs: &[],
    open,
};

const CAVEAT: &str = r#"If the collection has a default collation, query and index with {"locale": "simple"}: a filter cannot carry that."#;

struct MongoDb {
    /// Empty, or the path to the metadata and a dot.
    prefix: String,
}

fn open(values: &Values) -> Result<Box<dyn Compiler>, OptionError> {
    let key = values.text(&PAYLOAD_KEY);
    let is_name = |part: &str| !part.is_empty() && !part.starts_with('$') && !part.contains('\0');
    if key.is_some_and(|key| !key.split('.').all(is_name)) {
        return Err(PAYLOAD_KEY.invalid("expected names joined by dots, none starting with $"));
    }
    Ok(Box::new(MongoDb { prefix: key.map(|key| format!("{key}.")).unwrap_or_default() }))
}

impl MongoDb {
    fn path(&self, test: &Test) -> String {
        format!("{}{}", self.prefix, test.field())
    }

    fn test(&self, test: &Test, holds: bool) -> Value {
        let on_field = |operators: Value| json!({self.path(test): operators});
        let one_of = |values: &[Scalar]| match values {
            [only] => on_field(json!({"$eq": only})),
            _ => on_field(json!({"$in": values})),
        };
        let passes = match test.check() {
            Check::Exists => on_field(json!({"$exists": true})),
            // Atlas wants one type in a list.
            Check::OneOf(values) => any(values
                .chunk_by(|a, b| a.scalar_type() == b.scalar_type())
                .map(one_of)
                .collect()),
            Check::Range(range) => on_field(
                range.comparisons().map(|(sign, bound)| (operator(sign), json!(bound))).collect(),
            ),
        };
        if holds { passes } else { json!({"$nor": [passes]}) }
    }
}

fn all(parts: Vec<Value>) -> Value {
    if parts.is_empty() { json!({}) } else { joined("$and", parts) }
}

fn any(parts: Vec<Value>) -> Value {
    if parts.is_empty() { json!({"$nor": [{}]}) } else { joined("$or", parts) }
}

impl Compiler for MongoDb {
    fn query(&self, filter: &Filter) -> Result<Query, Error> {
        Ok(Query::json(&filter.plan().fold(|test, holds| self.test(test, holds), all, any)))
    }

    fn setup(&self, _: &str, filter: &Filter) -> Setup {
        let plan = filter.plan();
        let wanted = plan.literals().filter(|(_, holds)| *holds);
        let paths: BTreeSet<_> = wanted.map(|(test, _)| self.path(test)).collect();
        let indexes: Vec<_> = paths.iter().map(|path| json!({"key": {path: 1}})).collect();
        Setup::requests(&indexes).with_caveat(CAVEAT)
    }

    fn derive(&self, document: &Canonical) -> Result<Option<Value>, DocumentError> {
        if self.prefix.is_empty() && document.as_value()["_id"].is_array() {
            return Err(DocumentError::new("_id", "is a list, which MongoDB takes for no id"));
        }
        Ok(None)
    }
}
