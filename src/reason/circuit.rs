//! And and or gates over a SAT solver, within a budget.

pub(super) use batsat::Lit as Literal;
use batsat::{Callbacks, ClauseKind, Solver, SolverInterface, SolverOpts, lbool};
use foldhash::HashMap;

use super::budget::{Budget, OverBudget};

/// The solver scans a clause from its start each time, which is quadratic in a long one.
const WIDEST_GATE: usize = 32;
/// The solver tells its work only when it has stopped, so it is stopped this often.
const CONFLICTS_PER_ROUND: u64 = 1_000;

const STEPS_PER_VARIABLE: u64 = 10;
const STEPS_PER_CLAUSE: u64 = 4;
const STEPS_PER_DECISION: u64 = 3;
const STEPS_PER_CONFLICT: u64 = 100;
const STEPS_PER_LEARNT_LITERAL: u64 = 2;
const SCANNED_PER_STEP: u64 = 1_024;
/// Past so many variables, the problem outgrows the processor's cache.
const MANY_VARIABLES: u64 = 20_000;

/// The solver chooses only inputs, and gates follow from them. It tries false first, so no input
/// of a solution is true without need.
pub(super) struct Circuit {
    solver: Solver<Meter>,
    /// Equal gates are built once, so what two filters share needs no proof.
    gates: HashMap<Vec<Literal>, Literal>,
    truth: Literal,
    /// The literals in all clauses.
    size: u64,
    scratch: Vec<Literal>,
    pub budget: Budget,
}

/// Counts the work that learnt clauses make, and ends a round of the solver.
#[derive(Default)]
struct Meter {
    conflicts_left: u64,
    steps_allowed: u64,
    steps: u64,
    /// Of all the learnt clauses that the solver keeps.
    scanning: u64,
}

/// The literals that the solver may scan in a clause on its way to the next conflict.
fn scanning(clause: &[Literal]) -> u64 {
    let length = clause.len() as u64;
    length + length * length / 64
}

impl Callbacks for Meter {
    fn on_new_clause(&mut self, clause: &[Literal], _: ClauseKind) {
        self.conflicts_left = self.conflicts_left.saturating_sub(1);
        self.scanning += scanning(clause);
        self.steps += clause.len() as u64 * STEPS_PER_LEARNT_LITERAL;
        self.steps += self.scanning / SCANNED_PER_STEP;
    }

    fn on_delete_clause(&mut self, clause: &[Literal]) {
        self.scanning = self.scanning.saturating_sub(scanning(clause));
    }

    fn stop(&self) -> bool {
        self.conflicts_left == 0 || self.steps > self.steps_allowed
    }
}

/// The literal if `holds`, else its negation.
pub(super) fn signed(literal: Literal, holds: bool) -> Literal {
    if holds { literal } else { !literal }
}

impl Circuit {
    pub(super) fn new(budget: Budget) -> Self {
        let options = SolverOpts { min_learnts_lim: 1_000, ..SolverOpts::default() };
        let mut solver = Solver::new(options, Meter::default());
        let truth = Literal::new(solver.new_var(lbool::TRUE, false), true);
        let mut scratch = vec![truth];
        solver.add_clause_reuse(&mut scratch);
        Self { solver, gates: HashMap::default(), truth, size: 1, scratch, budget }
    }

    pub(super) fn constant(&self, value: bool) -> Literal {
        signed(self.truth, value)
    }

    /// The value of a literal that was seen to be constant as it was built.
    pub(super) fn as_constant(&self, literal: Literal) -> Option<bool> {
        (literal.var() == self.truth.var()).then_some(literal == self.truth)
    }

    pub(super) fn input(&mut self) -> Literal {
        self.variable(true)
    }

    fn variable(&mut self, is_input: bool) -> Literal {
        self.budget.record(STEPS_PER_VARIABLE);
        Literal::new(self.solver.new_var(lbool::FALSE, is_input), true)
    }

    /// From now on, at least one of these holds.
    pub(super) fn require(&mut self, clause: impl IntoIterator<Item = Literal>) {
        self.scratch.clear();
        self.scratch.extend(clause);
        self.size += self.scratch.len() as u64;
        self.budget.record(STEPS_PER_CLAUSE);
        self.solver.add_clause_reuse(&mut self.scratch);
    }

    pub(super) fn all(&mut self, mut parts: Vec<Literal>) -> Literal {
        parts.retain(|part| *part != self.truth);
        parts.sort_unstable();
        parts.dedup();
        if parts.contains(&!self.truth) {
            return !self.truth;
        }
        match parts[..] {
            [] => self.truth,
            [only] => only,
            _ if parts.len() > WIDEST_GATE => {
                let groups = parts.chunks(WIDEST_GATE).map(|group| self.all(group.to_vec()));
                let groups = groups.collect();
                self.all(groups)
            }
            _ => self.gate(parts),
        }
    }

    pub(super) fn any(&mut self, parts: Vec<Literal>) -> Literal {
        !self.all(parts.into_iter().map(|part| !part).collect())
    }

    /// For each length from none to all, whether any of that many first literals holds.
    pub(super) fn running_any(&mut self, literals: impl Iterator<Item = Literal>) -> Vec<Literal> {
        let mut so_far = self.constant(false);
        let mut running = vec![so_far];
        for literal in literals {
            so_far = self.any(vec![so_far, literal]);
            running.push(so_far);
        }
        running
    }

    fn gate(&mut self, parts: Vec<Literal>) -> Literal {
        if let Some(gate) = self.gates.get(&parts) {
            return *gate;
        }
        let gate = self.variable(false);
        for part in &parts {
            self.require([!gate, *part]);
        }
        self.require(parts.iter().map(|part| !*part).chain([gate]));
        self.gates.insert(parts, gate);
        gate
    }

    /// Whether these can all hold at once.
    pub(super) fn solve(&mut self, assumptions: &[Literal]) -> Result<bool, OverBudget> {
        let variables = u64::from(self.solver.num_vars());
        // A variable costs more to set the more clauses it stands in.
        let steps_per_propagation =
            1 + self.size / (8 * variables) + u64::from(variables > MANY_VARIABLES);
        loop {
            self.budget.spend(assumptions.len() + variables as usize / 8 + 1)?;
            // Between two conflicts, each variable is set once at most.
            let affordable = self.budget.left() / (4 * variables * steps_per_propagation);
            let meter = self.solver.cb_mut();
            meter.conflicts_left = affordable.clamp(1, CONFLICTS_PER_ROUND);
            meter.steps_allowed = meter.steps + self.budget.left() / 2;

            let before = self.work(steps_per_propagation);
            let answer = self.solver.solve_limited(assumptions);
            self.budget.record(self.work(steps_per_propagation) - before);
            if answer != lbool::UNDEF {
                return Ok(answer == lbool::TRUE);
            }
        }
    }

    fn work(&self, steps_per_propagation: u64) -> u64 {
        self.solver.num_propagations() * steps_per_propagation
            + self.solver.num_decisions() * STEPS_PER_DECISION
            + self.solver.num_conflicts() * STEPS_PER_CONFLICT
            + self.solver.cb().steps
    }

    /// After a [`solve`](Self::solve) that said yes: whether the literal holds in its solution.
    pub(super) fn holds(&self, literal: Literal) -> bool {
        self.solver.value_lit(literal) == lbool::TRUE
    }

    /// After a [`solve`](Self::solve) that said no: whether its proof needs this assumption.
    pub(super) fn blames(&self, assumption: Literal) -> bool {
        self.solver.unsat_core_contains_lit(!assumption)
    }
}
