//! A query that may select more than its filter, for a caller who checks each hit.

use filterc::Error;
use filterc::plan::{Plan, Test, Tree};

use crate::size::named_operand_bytes;

/// About how large such a query may get.
const MAX_BYTES: usize = 4 << 20;
/// What an engine's syntax adds to each operand.
const OPERAND_BYTES: usize = 200;
/// Two bounds can become thousands of listed values, so the tests are limited too.
const MAX_TESTS: usize = 256;

/// Builds [`Compiler::superset`](crate::Compiler::superset). For a test that must hold, or must not,
/// `literal` gives what is true on at least those records.
///
/// A plan negates only its tests, so putting true for a test loses nothing. That is done to more and
/// more of them until `write` finds the query small enough for its engine.
pub fn superset<'p, T, Q>(
    plan: &'p Plan,
    literal: impl Fn(&'p Test, bool) -> Tree<T>,
    write: impl Fn(Tree<T>) -> Result<Q, Error>,
) -> Result<Q, Error> {
    let mut budget = MAX_BYTES;
    loop {
        let mut left = budget;
        let affordable = |test, holds| match left.checked_sub(cost(test)) {
            Some(rest) => {
                left = rest;
                literal(test, holds)
            }
            None => Tree::Constant(true),
        };
        match write(plan.fold(affordable, Tree::all, Tree::any)) {
            Err(_) if budget > 0 => budget /= 2,
            written => return written,
        }
    }
}

fn cost(test: &Test) -> usize {
    let bytes = OPERAND_BYTES * test.check().operands().len() + 2 * named_operand_bytes(test);
    bytes.max(MAX_BYTES / MAX_TESTS)
}
