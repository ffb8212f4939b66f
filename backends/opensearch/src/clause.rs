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

pub fn range(path: &str, bounds: Value) -> Clause {
    leaf(json!({"range": {path: bounds}}), bounds.as_object().into_iter().flat_map(Map::values))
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
            Tree::Is(Leaf { query, weight }) => {
                self.clauses += weight;
                query
            }
            negated @ Tree::Not(_) => self.all(vec![negated]),
            Tree::Constant(true) => json!({"match_all": {}}),
            Tree::Constant(false) => json!({"match_none": {}}),
            Tree::And(parts) => self.all(parts),
            Tree::Or(parts) => {
                let should: Value = parts.into_iter().map(|part| self.write(part)).collect();
                json!({"bool": {"minimum_should_match": 1, "should": should}})
            }
        }
    }

    fn all(&mut self, parts: Vec<Clause>) -> Value {
        let mut filter = Vec::new();
        let mut must_not = Vec::new();
        for part in parts {
            match part {
                Tree::Not(leaf) => must_not.push(self.write(Tree::Is(leaf))),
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
