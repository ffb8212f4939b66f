//! Work is counted in steps, not in time, so that every machine gives the same answer.

use std::fmt;

/// The question needs more work than is allowed, and has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OverBudget;

/// The steps that are left. One is about the work of setting one variable in the solver.
#[derive(Clone, Copy, Debug)]
pub(super) struct Budget(u64);

impl Budget {
    /// For a question that a user asks.
    pub(super) const QUESTION: Self = Self(25_000_000);
    /// For all the warnings on one filter, which nobody asked for.
    pub(super) const WARNINGS: Self = Self(1_000_000);

    pub(super) fn left(self) -> u64 {
        self.0
    }

    /// Counts work that is done already. The next [`spend`](Self::spend) fails if it was too much.
    pub(super) fn record(&mut self, steps: u64) {
        self.0 = self.0.saturating_sub(steps);
    }

    /// Pays for work that is about to be done.
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), OverBudget> {
        self.record(steps as u64);
        if self.0 == 0 { Err(OverBudget) } else { Ok(()) }
    }

    /// Puts all but one part in `parts` aside, for [`restore`](Self::restore) to bring back.
    pub(super) fn keep_one_part_in(&mut self, parts: u64) -> Self {
        let aside = self.0 - self.0 / parts;
        self.0 -= aside;
        Self(aside)
    }

    pub(super) fn restore(&mut self, aside: Self) {
        self.0 += aside.0;
    }
}

impl fmt::Display for OverBudget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the filters are too intricate to decide within the budget of work")
    }
}

impl std::error::Error for OverBudget {}
