//! Which equalities are written as containment, the form that a GIN index serves.
//!
//! Each is a list of patterns, and the index is scanned once for every combination of the lists
//! that hold together. Thirty equalities joined by "and" would be a billion scans.

use filterc::columns::Place;
use filterc::plan::{Check, Tree};

use crate::dialect::Lookup;

/// Containment tries every value on every row it checks, so longer lists go to a btree or a hash.
pub const LONGEST_LIST: usize = 100;
const MAX_SCANS: usize = 256;
/// The planner tries each pattern on its statistics too.
const MAX_PATTERNS: usize = 1_000;

/// Leaves the equalities past the budget to be tested on the rows.
pub fn limit_index_scans(lookups: &mut Tree<Lookup<'_>>) {
    spend(std::slice::from_mut(lookups), 1, &mut 0);
}

/// All of `together` must hold. `scans` is what the conjunctions around them already cost.
fn spend(together: &mut [Tree<Lookup<'_>>], mut scans: usize, all_patterns: &mut usize) {
    for node in together.iter_mut() {
        if let Tree::Is(lookup @ Lookup { place: Place::Rest(_), .. }) = node
            && let Check::OneOf(values) = lookup.test.check()
            && values.len() <= LONGEST_LIST
        {
            // A value on its own, and in a list.
            let patterns = 2 * values.len();
            lookup.uses_index =
                scans * patterns <= MAX_SCANS && *all_patterns + patterns <= MAX_PATTERNS;
            if lookup.uses_index {
                scans *= patterns;
                *all_patterns += patterns;
            }
        }
    }
    for node in together {
        match node {
            Tree::And(parts) => spend(parts, scans, all_patterns),
            Tree::Or(parts) => {
                parts.chunks_mut(1).for_each(|part| spend(part, scans, all_patterns))
            }
            _ => {}
        }
    }
}
