//! A `where` in the few shapes that Chroma takes, within the limits of the SQLite beneath it.

use filterc::Error;
use filterc::plan::Plan;
use serde_json::{Value, json};

use crate::Query;
use crate::dollar::joined;
use crate::tree::Tree;

/// SQLite parses a chain into a tree as deep as it is long.
const CHAIN: usize = 16;
/// SQLite allows a depth of 1,000.
const MAX_HEIGHT: usize = 900;
/// Chroma's JSON reader stops at 128 brackets.
const MAX_NESTING: usize = 60;
/// SQLite binds 32,766.
const MAX_VARIABLES: usize = 28_000;

/// Of each pair, one holds for any record that has the key. The first three pairs need no key.
const OPPOSITES: [(&str, &str); 5] = [
    ("$eq", "$ne"),
    ("$in", "$nin"),
    ("$contains", "$not_contains"),
    ("$gt", "$lte"),
    ("$gte", "$lt"),
];

pub type Where = Tree<Predicate>;

#[derive(Clone, Debug)]
pub struct Predicate {
    key: String,
    operator: &'static str,
    operand: Value,
}

pub fn predicate(key: &str, operator: &'static str, operand: impl Into<Value>) -> Where {
    Tree::Leaf(Predicate { key: key.to_owned(), operator, operand: operand.into() })
}

pub fn signed(tree: Where, holds: bool) -> Where {
    tree.signed(holds, |predicate| {
        let mut pairs = OPPOSITES.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
        let opposite = pairs.find(|(own, _)| *own == predicate.operator);
        Predicate { operator: opposite.map_or(predicate.operator, |pair| pair.1), ..predicate }
    })
}

/// Chroma has no constants. True is no `where` at all.
pub fn query(plan: &Plan, tree: Where) -> Result<Query, Error> {
    let written = match tree {
        Tree::All(parts) if parts.is_empty() => return Ok(Query::json(&Value::Null)),
        Tree::Any(parts) if parts.is_empty() => {
            write(Tree::all(["$eq", "$ne"].map(|operator| predicate("never", operator, true))))
        }
        other => write(other),
    };
    if written.variables > MAX_VARIABLES {
        let reason = format!("Chroma would bind over {MAX_VARIABLES} keys and values");
        return Err(plan.too_large(&reason, "split it into several searches"));
    } else if written.nesting > MAX_NESTING || written.height > MAX_HEIGHT {
        return Err(plan.too_large("it nests deeper than Chroma reads", "flatten it"));
    }
    Ok(Query::json(&written.json))
}

struct Written {
    json: Value,
    variables: usize,
    nesting: usize,
    height: usize,
}

fn write(tree: Where) -> Written {
    match tree {
        Tree::All(parts) => chain("$and", parts.into_iter().map(write).collect()),
        Tree::Any(parts) => chain("$or", parts.into_iter().map(write).collect()),
        Tree::Leaf(Predicate { key, operator, operand }) => {
            let values = operand.as_array().map_or(std::slice::from_ref(&operand), Vec::as_slice);
            // A number is looked for among the integers and among the floats.
            let copies = if values.iter().any(Value::is_number) { 2 } else { 1 };
            let variables = copies * (1 + values.len());
            Written { json: json!({key: {operator: operand}}), variables, nesting: 0, height: 0 }
        }
    }
}

fn chain(operator: &str, mut parts: Vec<Written>) -> Written {
    while parts.len() > CHAIN {
        let mut rest = parts.into_iter().peekable();
        parts = Vec::new();
        while rest.peek().is_some() {
            parts.push(chain(operator, rest.by_ref().take(CHAIN).collect()));
        }
    }
    Written {
        variables: parts.iter().map(|part| part.variables).sum(),
        nesting: 1 + parts.iter().map(|part| part.nesting).max().unwrap_or(0),
        height: parts.len() + parts.iter().map(|part| part.height).max().unwrap_or(0),
        json: joined(operator, parts.into_iter().map(|part| part.json).collect()),
    }
}
