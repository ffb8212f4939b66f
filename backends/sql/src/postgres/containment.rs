//! Which equalities are written as containment, the form that a GIN index serves.
//!
//! Each is a list of patterns, and the index is scanned once for every combination of the lists
//! that hold together. Thirty equalities joined by "and" would be a billion scans.

use std::collections::HashSet;

use filterc::plan::{Check, Node, Test};

/// Containment tries every value on every row it checks, so longer lists go to a btree or a hash.
pub const LONGEST_LIST: usize = 100;
const MAX_SCANS: usize = 256;
/// The planner tries each pattern on its statistics too.
const MAX_PATTERNS: usize = 1_000;

#[derive(Default)]
pub struct Chosen {
    tests: HashSet<*const Test>,
    patterns: usize,
}

impl Chosen {
    pub fn among(root: &Node, is_on_json: &dyn Fn(&Test) -> bool) -> Self {
        let mut chosen = Self::default();
        chosen.visit(std::slice::from_ref(root), 1, is_on_json);
        chosen
    }

    pub fn contains(&self, test: &Test) -> bool {
        self.tests.contains(&std::ptr::from_ref(test))
    }

    /// All of `together` must hold. `scans` is what the conjunctions around them already cost.
    fn visit(&mut self, together: &[Node], mut scans: usize, is_on_json: &dyn Fn(&Test) -> bool) {
        for node in together {
            if let Node::Is(test) = node
                && let Check::OneOf(values) = test.check()
                && values.len() <= LONGEST_LIST
                && is_on_json(test)
            {
                // A value on its own, and in a list.
                let patterns = 2 * values.len();
                if scans * patterns <= MAX_SCANS && self.patterns + patterns <= MAX_PATTERNS {
                    (scans, self.patterns) = (scans * patterns, self.patterns + patterns);
                    self.tests.insert(test);
                }
            }
        }
        for node in together {
            match node {
                Node::And(parts) => self.visit(parts, scans, is_on_json),
                Node::Or(parts) => {
                    parts.chunks(1).for_each(|part| self.visit(part, scans, is_on_json))
                }
                _ => {}
            }
        }
    }
}
