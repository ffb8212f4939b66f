//! Finds a document, and then one that looks natural.

use serde_json::Value;

use super::budget::OverBudget;
use super::circuit::Literal;
use super::problem::Problem;
use super::values::Oddness;

/// A document in which some literals hold. It has no field or value that it could do without.
pub(super) struct Witness {
    goal: Vec<Literal>,
    pub document: Value,
    /// Whether it has plain values only, and one a field.
    is_natural: bool,
}

impl Witness {
    pub(super) fn find(
        problem: &mut Problem<'_>,
        goal: &[Literal],
    ) -> Result<Option<Self>, OverBudget> {
        if !problem.circuit.solve(goal)? {
            return Ok(None);
        }
        let is_natural = problem.fields.values().all(|field| {
            let mut chosen = field.chosen(&problem.circuit);
            let is_plain = chosen.next().is_none_or(|cell| cell.oddness == Oddness::Plain);
            is_plain && chosen.next().is_none()
        });
        Ok(Some(Self { goal: goal.to_vec(), document: problem.document().into(), is_natural }))
    }

    /// Makes it as natural as it can be. Past the budget it stays as it is, which is no less true.
    pub(super) fn polish(&mut self, problem: &mut Problem<'_>) {
        if !self.is_natural && self.solve_with_wishes(problem) == Ok(true) {
            self.document = problem.document().into();
        }
    }

    /// Assumes every wish, and gives up the least one in each conflict.
    fn solve_with_wishes(&self, problem: &mut Problem<'_>) -> Result<bool, OverBudget> {
        let mut wishes = without_values(problem, Oddness::Unprintable);
        wishes.extend(without_values(problem, Oddness::Awkward));
        for field in problem.fields.values_mut() {
            wishes.extend(field.single(&mut problem.circuit)?);
        }
        wishes.extend(without_values(problem, Oddness::Unusual));

        while !problem.circuit.solve(&[&self.goal[..], &wishes[..]].concat())? {
            let least = wishes.iter().rposition(|wish| problem.circuit.blames(*wish));
            let Some(least) = least else { return Ok(false) };
            wishes.remove(least);
        }
        Ok(true)
    }

    /// Undeclared fields such that, were none of them a list, there would be no witness. Empty if
    /// there is one without such lists.
    pub(super) fn needed_lists<'a>(
        &self,
        problem: &mut Problem<'a>,
    ) -> Result<Vec<&'a str>, OverBudget> {
        if self.is_natural {
            return Ok(Vec::new());
        }
        let singles = problem.undeclared_singles()?;
        let mut assumptions = self.goal.clone();
        assumptions.extend(singles.iter().map(|(_, single)| *single));
        if problem.circuit.solve(&assumptions)? {
            return Ok(Vec::new());
        }
        let blamed = singles.into_iter().filter(|(_, single)| problem.circuit.blames(*single));
        Ok(blamed.map(|(name, _)| name).collect())
    }
}

/// Literals to assume that no field has a value this odd.
fn without_values(problem: &Problem<'_>, oddness: Oddness) -> Vec<Literal> {
    let cells = problem.fields.values().flat_map(|field| field.cells());
    cells.filter(|(cell, _)| cell.oddness == oddness).map(|(_, input)| !input).collect()
}
