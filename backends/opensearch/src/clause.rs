//! Queries of `bool`, `terms`, `range` and `exists`, within the engine's limits.

use filterc::Error;
use filterc::plan::{Plan, Tree};
use filterc_backend::Query;
use serde_json::{Map, Value, json};

/// The default of `index.max_terms_count`.
const MAX_TERMS: usize = 65_536;

pub type Clause = Tree<Leaf>;

#[derive(Clone, Debug)]
pub struct Leaf {
    query: Value,
    weight: usize,
}

fn leaf<'a>(query: Value, mut operands: impl Iterator<Item = &'a Value>) -> Clause {
    // Lucene has a clause for the index and one for the doc values of all but keywords.
    let weight = if operands.all(Value::is_string) { 1 } else { 2 };
    Tree::Is(Leaf { query, weight })
}

pub fn exists(path: &str) -> Clause {
    leaf(json!({"exists": {"field": path}}), [].into_iter())
}

pub fn terms(path: &str, values: &[Value]) -> Clause {
    Tree::any(values.chunks(MAX_TERMS).map(|values| match values {
        [only] => leaf(json!({"term": {path: only}}), values.iter()),
        _ => leaf(json!({"terms": {path: values}}), values.iter()),
    }))
}

/// Unlike `term`, this passes the text through the field's analyser, if it has one.
pub fn analysed(path: &str, text: &str) -> Clause {
    Tree::Is(Leaf { query: json!({"match": {path: text}}), weight: 1 })
}

pub fn range(path: &str, bounds: Value) -> Clause {
    leaf(json!({"range": {path: bounds}}), bounds.as_object().into_iter().flat_map(Map::values))
}

pub fn query(plan: &Plan, clause: Clause, limit: usize) -> Result<Query, Error> {
    let clauses = count(&clause);
    if clauses > limit {
        let reason = format!("it takes {clauses} clauses, and OpenSearch allows {limit}");
        let remedy = "raise indices.query.bool.max_clause_count and `max_clauses` (--max-clauses)";
        return Err(plan.too_large(&reason, remedy));
    }
    Ok(Query::json(&write(clause)))
}

fn count(clause: &Clause) -> usize {
    // The engine adds a `match_all` to subtract from, unless a conjunction has another clause.
    match clause {
        Tree::Constant(_) => 0,
        Tree::Is(leaf) => leaf.weight,
        Tree::Not(leaf) => leaf.weight + 1,
        Tree::Or(parts) => parts.iter().map(count).sum(),
        Tree::And(parts) => {
            let negated = parts.iter().filter(|part| matches!(part, Tree::Not(_))).count();
            parts.iter().map(count).sum::<usize>() - negated + usize::from(negated == parts.len())
        }
    }
}

pub fn write(clause: Clause) -> Value {
    let parts = match clause {
        Tree::Is(leaf) => return leaf.query,
        Tree::Constant(true) => return json!({"match_all": {}}),
        Tree::Constant(false) => return json!({"match_none": {}}),
        Tree::Or(parts) => {
            let should = Value::from_iter(parts.into_iter().map(write));
            return boolean([("minimum_should_match", 1.into()), ("should", should)]);
        }
        Tree::And(parts) => parts,
        negated @ Tree::Not(_) => vec![negated],
    };
    let mut filter = Vec::new();
    let mut must_not = Vec::new();
    for part in parts {
        match part {
            Tree::Not(leaf) => must_not.push(leaf.query),
            other => filter.push(write(other)),
        }
    }
    let lists = [("filter", filter), ("must_not", must_not)].into_iter();
    boolean(lists.filter(|(_, list)| !list.is_empty()).map(|(name, list)| (name, list.into())))
}

/// `json!` would copy the clauses at every level.
fn boolean(entries: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
    Value::from_iter([("bool", Value::from_iter(entries))])
}
