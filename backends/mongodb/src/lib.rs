//! Compiles [`filterc`] filters for MongoDB's `find`, on documents as they are. Its rules for types
//! and lists are ours, so only the spelling differs.

mod bson;

use std::collections::BTreeSet;

use filterc::plan::{Check, Test};
use filterc::{Canonical, DocumentError, Error, Filter, Scalar};
use filterc_backend::options::{CheckedOptions, OptionKind, OptionSpec, PAYLOAD_KEY, SCHEMA};
use filterc_backend::{
    Compiler, Opened, Query, Setup, Spec, Stores, check_size, named_operand_bytes,
};
use serde::Deserialize;
use serde_json::{Value, json};

/// The target `mongodb`.
pub const TARGET: Spec = Spec {
    name: "mongodb",
    engine: "mongodb",
    about: "An unchanged MongoDB collection",
    complete: true,
    stores: Stores::AsIs,
    options: &[SCHEMA, PAYLOAD_KEY, VECTOR_SEARCH],
    needs: &[],
    open,
};

const VECTOR_SEARCH: OptionSpec = OptionSpec {
    name: "vector_search",
    kind: OptionKind::Switch,
    help: "Write the filter of a $vectorSearch, which takes no $expr and no $type",
};

const CAVEAT: &str =
    r#"If the collection has a default collation, query and index with {"locale": "simple"}."#;
const PASS_COLLATION: &str = "filterc: pass collation {locale: 'simple'} with this query";

/// Every collation but `simple` equates the two spellings of `ä`, and the query then fails with our
/// words. Otherwise the planner works this out once and drops it. A failing conversion to a number
/// would keep the query from MongoDB's quicker engine.
fn collation_guard() -> Value {
    let is_bytewise = json!({"$ne": ["\u{e4}", "a\u{308}"]});
    let text = json!({"$cond": [is_bytewise, "2000-01-01", PASS_COLLATION]});
    json!({"$expr": {"$dateFromString": {"dateString": text}}})
}

#[derive(Deserialize)]
struct MongoDb {
    payload_key: Option<String>,
    vector_search: bool,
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
            // Atlas would cut the fractions in a list.
            [Scalar::Number(_), ..] if self.vector_search && values.iter().any(is_float) => {
                any(values.iter().map(|value| on_field(json!({"$eq": value}))).collect())
            }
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
        let mut excluded = if self.vector_search { Vec::new() } else { self.doubtful(test, holds) };
        if !holds {
            excluded.insert(0, passes);
            return json!({"$nor": Value::Array(excluded)});
        }
        if excluded.is_empty() { passes } else { all(vec![passes, json!({"$nor": excluded})]) }
    }

    fn doubtful(&self, test: &Test, holds: bool) -> Vec<Value> {
        let on_field = |operators| json!({self.path(test): operators});
        bson::doubtful_values(test, holds).into_iter().map(on_field).collect()
    }
}

fn is_float(operand: &Scalar) -> bool {
    operand.as_number().is_some_and(|number| number.as_i64().is_none())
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
        let plan = filter.plan();
        if self.vector_search {
            let repeats_name = |test: &Test| test.check().operands().into_iter().any(is_float);
            check_size(
                &plan,
                |test| if repeats_name(test) { 20 * named_operand_bytes(test) } else { 0 },
            )?;
        }
        let query = plan.fold(|test, holds| self.test(test, holds), all, any);
        let mut operands = plan.tests().flat_map(|test| test.check().operands());
        let needs_guard = !self.vector_search && operands.any(|operand| operand.as_str().is_some());
        Ok(Query::json(&if needs_guard { all(vec![query, collation_guard()]) } else { query }))
    }

    fn find_misfits(&self, filter: &Filter) -> Option<Query> {
        let plan = filter.plan();
        let doubtful: Vec<_> = plan.tests().flat_map(|test| self.doubtful(test, false)).collect();
        (!doubtful.is_empty()).then(|| Query::json(&any(doubtful)))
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
