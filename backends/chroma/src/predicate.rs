//! A `where` in the few shapes that Chroma takes, within the limits of the SQLite beneath it.

use filterc::Error;
use filterc::plan::{Comparison, Plan, Refusal, Test, Tree};
use filterc_backend::{Query, check_size, join_in_groups, named_operand_bytes};
use serde_json::{Value, json};

/// SQLite parses a chain into a tree as deep as it is long.
const CHAIN: usize = 16;
/// SQLite allows a depth of 1,000.
const MAX_HEIGHT: usize = 900;
/// Chroma's JSON reader stops at 128 brackets.
const MAX_NESTING: usize = 60;
/// SQLite binds 32,766.
const MAX_VARIABLES: usize = 28_000;

pub type Where = Tree<Predicate>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Equals,
    In,
    Contains,
    /// Even negated, it holds only where the key is present.
    Compares(Comparison),
}

impl Operator {
    /// Its name, and that of its negation.
    fn names(self) -> [&'static str; 2] {
        match self {
            Self::Equals => ["$eq", "$ne"],
            Self::In => ["$in", "$nin"],
            Self::Contains => ["$contains", "$not_contains"],
            Self::Compares(Comparison::Above) => ["$gt", "$lte"],
            Self::Compares(Comparison::AtLeast) => ["$gte", "$lt"],
            Self::Compares(Comparison::Below) => ["$lt", "$gte"],
            Self::Compares(Comparison::AtMost) => ["$lte", "$gt"],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Predicate {
    key: String,
    operator: Operator,
    operand: Value,
}

impl Predicate {
    fn variables(&self) -> usize {
        let values =
            self.operand.as_array().map_or(std::slice::from_ref(&self.operand), Vec::as_slice);
        // A number is looked for among the integers and among the floats.
        let copies = if values.iter().any(Value::is_number) { 2 } else { 1 };
        copies * (1 + values.len())
    }
}

pub fn predicate(key: &str, operator: Operator, operand: impl Into<Value>) -> Where {
    Tree::Is(Predicate { key: key.to_owned(), operator, operand: operand.into() })
}

pub fn variables(tree: &Where) -> usize {
    let sum = |parts: Vec<usize>| parts.into_iter().sum();
    tree.fold(|predicate, _| predicate.variables(), sum, sum)
}

pub fn check_variables(plan: &Plan, variables: usize) -> Result<(), Error> {
    if variables > MAX_VARIABLES {
        let reason = format!("Chroma would bind over {MAX_VARIABLES} keys and values");
        return Err(plan.too_large(&reason, "split it into several searches"));
    }
    Ok(())
}

/// Translates test by test, and stops as soon as there is more than Chroma takes.
pub fn compile(
    plan: &Plan,
    literal: impl Fn(&Test, bool) -> Result<Where, Refusal>,
) -> Result<Where, Error> {
    check_size(plan, |test| 2 * named_operand_bytes(test))?;
    check_variables(plan, plan.tests().map(|test| test.check().operands().len()).sum())?;
    let mut bound = 0;
    let counted = |test, holds| {
        let tree = literal(test, holds).map_err(|refusal| plan.refuse(test, refusal))?;
        bound += variables(&tree);
        check_variables(plan, bound)?;
        Ok(tree)
    };
    plan.try_fold(counted, Tree::all, Tree::any)
}

/// Chroma has no constants. True is no `where` at all.
pub fn query(plan: &Plan, tree: Where) -> Result<Query, Error> {
    let tree = match tree {
        Tree::Constant(true) => return Ok(Query::json(&Value::Null)),
        Tree::Constant(false) => {
            let any_test = predicate("never", Operator::Equals, true);
            Tree::all([any_test.clone(), any_test.negated()])
        }
        other => other,
    };
    let written = tree.fold(write, |parts| chain("$and", parts), |parts| chain("$or", parts));
    if written.nesting > MAX_NESTING || written.height > MAX_HEIGHT {
        return Err(plan.too_large("it nests deeper than Chroma reads", "flatten it"));
    }
    Ok(Query::json(&written.json))
}

struct Written {
    json: Value,
    nesting: usize,
    height: usize,
}

fn write(Predicate { key, operator, operand }: &Predicate, holds: bool) -> Written {
    let [name, negated] = operator.names();
    let name = if holds { name } else { negated };
    Written { json: json!({key: {name: operand}}), nesting: 0, height: 0 }
}

fn chain(operator: &str, parts: Vec<Written>) -> Written {
    let group = |mut parts: Vec<Written>| {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        Written {
            nesting: 1 + parts.iter().map(|part| part.nesting).max().unwrap_or(0),
            height: parts.len() + parts.iter().map(|part| part.height).max().unwrap_or(0),
            json: Value::from_iter([(
                operator,
                Value::from_iter(parts.into_iter().map(|part| part.json)),
            )]),
        }
    };
    join_in_groups(parts, CHAIN, group)
}
