//! Compiles [`filterc`] filters for MongoDB's `find`, on documents as they are. Its rules for types
//! and lists are ours, so only the spelling differs.

use std::collections::BTreeSet;

use filterc::plan::{Check, Test};
use filterc::{Canonical, DocumentError, Error, Filter, Scalar};
use filterc_backend::options::{CheckedOptions, PAYLOAD_KEY, SCHEMA};
use filterc_backend::{Compiler, Opened, Query, Setup, Spec, Stores};
use serde::Deserialize;
use serde_json::{Value, json};

/// The target `mongodb`.
pub const TARGET: Spec = Spec {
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

#[derive(Deserialize)]
struct MongoDb {
    payload_key: Option<String>,
}

fn open(options: &CheckedOptions) -> Opened {
    let compiler: MongoDb = options.read()?;
    let is_name = |part: &str| !part.is_empty() && !part.starts_with('$') && !part.contains('\0');
    if compiler.payload_key.as_ref().is_some_and(|key| !key.split('.').all(is_name)) {
        return Err(PAYLOAD_KEY.invalid("expected names joined by dots, none starting with $"));
    }
    Ok(Box::new(compiler))
}

impl MongoDb {
    fn path(&self, test: &Test) -> String {
        match &self.payload_key {
            Some(key) => format!("{key}.{}", test.field()),
            None => test.field().to_owned(),
        }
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
                range.comparisons().map(|(sign, bound)| (sign.operator(), json!(bound))).collect(),
            ),
        };
        if holds { passes } else { json!({"$nor": [passes]}) }
    }
}

fn all(mut parts: Vec<Value>) -> Value {
    if parts.len() > 1 {
        json!({"$and": Value::Array(parts)})
    } else {
        parts.pop().unwrap_or(json!({}))
    }
}

fn any(mut parts: Vec<Value>) -> Value {
    if parts.len() > 1 {
        json!({"$or": Value::Array(parts)})
    } else {
        parts.pop().unwrap_or(json!({"$nor": [{}]}))
    }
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
        if self.payload_key.is_none() && document.as_value()["_id"].is_array() {
            return Err(DocumentError::new("_id", "is a list, which MongoDB takes for no id"));
        }
        Ok(None)
    }
}
