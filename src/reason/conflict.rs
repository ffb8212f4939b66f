//! The fewest assumptions that cannot hold together.

use super::budget::OverBudget;
use super::circuit::{Circuit, Literal};

/// The search for a smaller conflict gets one part in so many of the budget that is left.
const SHARE_OF_SEARCH: u64 = 8;

/// Literals that are `given`, and `suspects` that cannot all hold beside them.
pub(super) struct Conflict<'a> {
    pub circuit: &'a mut Circuit,
    pub given: &'a [Literal],
    pub suspects: &'a [Literal],
}

impl Conflict<'_> {
    /// The indexes of the fewest suspects that conflict, ascending. If the budget is too small to
    /// be sure of that, it is still true that none of them can be left out.
    pub(super) fn smallest(mut self) -> Result<Vec<usize>, OverBudget> {
        let mut best = self.reduced((0..self.suspects.len()).collect())?;
        let aside = self.circuit.budget.keep_one_part_in(SHARE_OF_SEARCH);
        while best.len() > 1
            && let Ok(Some(smaller)) = self.search(&mut Vec::new(), best.len() - 1)
            && let Ok(smaller) = self.reduced(smaller)
        {
            best = smaller;
        }
        self.circuit.budget.restore(aside);
        best.sort_unstable();
        Ok(best)
    }

    fn can_hold(&mut self, chosen: &[usize]) -> Result<bool, OverBudget> {
        let mut assumptions = self.given.to_vec();
        assumptions.extend(chosen.iter().map(|&index| self.suspects[index]));
        self.circuit.solve(&assumptions)
    }

    /// Leaves out one suspect after the other, as long as the rest still conflict.
    fn reduced(&mut self, mut untried: Vec<usize>) -> Result<Vec<usize>, OverBudget> {
        let mut needed = Vec::new();
        while let Some(suspect) = untried.pop() {
            if self.can_hold(&[&needed[..], &untried[..]].concat())? {
                needed.push(suspect);
            } else {
                untried.retain(|&index| self.circuit.blames(self.suspects[index]));
            }
        }
        Ok(needed)
    }

    /// A conflict of at most `limit` suspects that includes those `chosen`.
    fn search(
        &mut self,
        chosen: &mut Vec<usize>,
        limit: usize,
    ) -> Result<Option<Vec<usize>>, OverBudget> {
        if !self.can_hold(chosen)? {
            return Ok(Some(chosen.clone()));
        }
        if chosen.len() == limit {
            return Ok(None);
        }
        // The suspects that hold in a solution do not conflict, so every conflict has another one.
        let fails = |index: &usize| !self.circuit.holds(self.suspects[*index]);
        let failing: Vec<_> = (0..self.suspects.len()).filter(fails).collect();
        for suspect in failing {
            chosen.push(suspect);
            if let Some(found) = self.search(chosen, limit)? {
                return Ok(Some(found));
            }
            chosen.pop();
        }
        Ok(None)
    }
}
