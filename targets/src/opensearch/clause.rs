//! Queries of `bool`, `terms`, `range` and `exists`, within the engine's limits.

use filterc::Error;
use filterc::plan::Plan;
use serde_json::{Map, Value, json};

use crate::Query;
use crate::tree::Tree;

/// The default of `index.max_terms_count`.
const MAX_TERMS: usize = 65_536;

pub type Clause = Tree<Leaf>;

#[derive(Clone, Debug)]
pub struct Leaf {
    query: Value,
    holds: bool,
    weight: usize,
}

fn leaf<'a>(query: Value, mut operands: impl Iterator<Item = &'a Value>) -> Clause {
    // Lucene has a clause for the index and one for the doc values of all but keywords.
    let weight = if operands.all(Value::is_string) { 1 } else { 2 };
    Tree::Leaf(Leaf { query, holds: true, weight })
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

pub fn range(path: &str, bounds: Value) -> Clause {
    leaf(json!({"range": {path: bounds}}), bounds.as_object().into_iter().flat_map(Map::values))
}

pub fn signed(clause: Clause, holds: bool) -> Clause {
    clause.signed(holds, |leaf| Leaf { holds: !leaf.holds, ..leaf })
}

pub fn query(plan: &Plan, clause: Clause, limit: usize) -> Result<Query, Error> {
    let mut writer = Writer { clauses: 0 };
    let query = writer.write(clause);
    if writer.clauses > limit {
        let reason = format!("it takes {} clauses, and OpenSearch allows {limit}", writer.clauses);
        let remedy = "raise indices.query.bool.max_clause_count and `max_clauses` (--max-clauses)";
        return Err(plan.too_large(&reason, remedy));
    }
    Ok(Query::json(&query))
}

struct Writer {
    clauses: usize,
}

impl Writer {
    fn write(&mut self, clause: Clause) -> Value {
        match clause {
            Tree::Leaf(Leaf { query, holds: true, weight }) => {
                self.clauses += weight;
                query
            }
            negated @ Tree::Leaf(_) => self.all(vec![negated]),
            Tree::All(parts) if parts.is_empty() => json!({"match_all": {}}),
            Tree::Any(parts) if parts.is_empty() => json!({"match_none": {}}),
            Tree::All(parts) => self.all(parts),
            Tree::Any(parts) => {
                let should: Value = parts.into_iter().map(|part| self.write(part)).collect();
                json!({"bool": {"minimum_should_match": 1, "should": should}})
            }
        }
    }

    fn all(&mut self, parts: Vec<Clause>) -> Value {
        let (mut filter, mut must_not) = (Vec::new(), Vec::new());
        for part in parts {
            match part {
                Tree::Leaf(Leaf { holds: false, .. }) => {
                    must_not.push(self.write(signed(part, false)))
                }
                other => filter.push(self.write(other)),
            }
        }
        // The engine adds a `match_all` to subtract from.
        self.clauses += usize::from(filter.is_empty());
        let lists = [("filter", filter), ("must_not", must_not)].into_iter();
        let lists = lists.filter(|(_, list)| !list.is_empty());
        json!({"bool": Map::from_iter(lists.map(|(name, list)| (name.into(), list.into())))})
    }
}
