//! Some layouts repeat a field's name for each value, so a small filter can make a huge query.

use filterc::Error;
use filterc::plan::{Plan, Test};

/// What a Qdrant server takes by default. Building it needs a few times as much memory.
const MAX_QUERY_BYTES: usize = 32 << 20;

/// Refuses a plan before its query is built. `bytes` estimates what a test will take there.
pub fn check_size(plan: &Plan, bytes: impl Fn(&Test) -> usize) -> Result<(), Error> {
    let total: usize = plan.tests().map(bytes).sum();
    if total > MAX_QUERY_BYTES {
        let reason = format!(
            "its query would take about {} MiB, and the limit is {}",
            total >> 20,
            MAX_QUERY_BYTES >> 20
        );
        return Err(plan.too_large(&reason, "split it into several searches"));
    }
    Ok(())
}

/// The bytes of a test's operands, each with the field's name before it.
pub fn named_operand_bytes(test: &Test) -> usize {
    const NUMBER_BYTES: usize = 20;
    let operands = test.check().operands().into_iter();
    operands
        .map(|operand| test.field().len() + operand.as_str().map_or(NUMBER_BYTES, str::len))
        .sum()
}
