//! Finds the clauses of a filter that are constant, and those that change nothing.

use foldhash::{HashMap, HashSet};

use super::budget::{Budget, OverBudget};
use super::circuit::{Literal, signed};
use super::conflict::Conflict;
use super::problem::{Clause, Problem};
use super::shape::Shape;
use crate::ast::Expr;
use crate::limits;

pub(crate) enum Flaw<'a> {
    Constant(Constant<'a>),
    Redundant(Redundant<'a>),
}

/// A clause that holds for every document or for none, and not because a part of it does.
pub(crate) struct Constant<'a> {
    pub clause: &'a Expr,
    pub holds: bool,
    /// The fewest of its conditions that make it so.
    pub conditions: Vec<&'a Expr>,
    /// For each of those, whether it stands under an odd number of `$not` within the clause.
    pub are_negated: Vec<bool>,
    /// Its direct parts that have those conditions.
    pub parts: Vec<&'a Expr>,
    /// Whether those parts would be constant with `$and` and `$or` exchanged, too.
    pub is_constant_if_swapped: bool,
    /// It is constant only as long as these undeclared fields are no lists.
    pub unless_lists: Vec<&'a str>,
}

/// A clause without which the filter matches the same documents.
pub(crate) struct Redundant<'a> {
    pub clause: &'a Expr,
    pub group: &'a Expr,
    /// The fewest other clauses that make it so.
    pub because: Vec<&'a Expr>,
}

/// A clause beside the one at hand, with the literal that says that it does not decide.
type Neighbour<'a> = (&'a Expr, Literal);

/// A condition that can be left out of a proof.
struct Switch<'a> {
    condition: &'a Expr,
    /// The value that would help the clause around it not to be constant.
    wanted: bool,
    is_on: Literal,
}

struct Review<'a> {
    problem: Problem<'a>,
    flaws: Vec<Flaw<'a>>,
    /// The literals of clauses that were found to be constant.
    constants: HashSet<Literal>,
}

/// All the flaws that are proved within the budget for warnings.
pub(crate) fn review<'a>(filter: &'a Expr, shape_of: impl Fn(&str) -> Shape<'a>) -> Vec<Flaw<'a>> {
    let Ok((problem, [root])) = Problem::new([filter], shape_of, Budget::WARNINGS) else {
        return Vec::new();
    };
    let mut review = Review { problem, flaws: Vec::new(), constants: HashSet::default() };
    // Each search ends early with the budget, and what it has found by then stands.
    let aside = review.problem.circuit.budget.keep_one_part_in(2);
    let _ = review.find_constants(&root);
    review.problem.circuit.budget.restore(aside);
    let _ = review.find_redundant(&root, &[]);
    review.flaws
}

/// Whether two atoms of the clause are on one field. If not, they cannot interfere.
fn repeats_a_field(expr: &Expr) -> bool {
    let mut fields = HashSet::default();
    expr.conditions()
        .any(|condition| condition.operator().weight() > 1 || !fields.insert(condition.field()))
}

impl<'a> Review<'a> {
    fn is_full(&self) -> bool {
        self.flaws.len() >= limits::DIAGNOSTICS
    }

    /// The clause's value, if it has the same on every document.
    fn constant_value(&mut self, clause: &Clause<'a>) -> Result<Option<bool>, OverBudget> {
        let circuit = &mut self.problem.circuit;
        if let Some(value) = circuit.as_constant(clause.holds) {
            return Ok(Some(value));
        }
        if repeats_a_field(clause.expr) {
            for value in [false, true] {
                if !circuit.solve(&[signed(clause.holds, !value)])? {
                    return Ok(Some(value));
                }
            }
        }
        Ok(None)
    }

    /// Reports the innermost constant clauses, and gives this one's constant value.
    fn find_constants(&mut self, clause: &Clause<'a>) -> Result<Option<bool>, OverBudget> {
        let value = self.constant_value(clause)?;
        if value.is_some() {
            self.constants.insert(clause.holds);
        }
        // A bare `{}` is deliberate.
        if clause.expr.is_always() || self.is_full() {
            return Ok(None);
        }
        let Some(holds) = value else {
            self.find_constant_but_for_lists(clause)?;
            for part in &clause.parts {
                self.find_constants(part)?;
            }
            return Ok(None);
        };
        let cause = holds != matches!(clause.expr, Expr::Not(_));
        // However many parts there are, something is left for reporting the whole.
        let aside = self.problem.circuit.budget.keep_one_part_in(2);
        let mut is_explained = false;
        for part in &clause.parts {
            let Ok(of_part) = self.find_constants(part) else { break };
            is_explained |= of_part == Some(cause);
        }
        self.problem.circuit.budget.restore(aside);
        if !is_explained {
            self.report_constant(clause, holds, &[])?;
        }
        Ok(value)
    }

    /// `a != 1 or a != 2` fails only on a list with both, and is nearly always a slip. Its mirror
    /// image `a = 1 and a = 2` is the usual way to ask for such a list.
    fn find_constant_but_for_lists(&mut self, clause: &Clause<'a>) -> Result<(), OverBudget> {
        if !matches!(clause.expr, Expr::Or(_)) || !repeats_a_field(clause.expr) {
            return Ok(());
        }
        let singles = self.problem.undeclared_singles()?;
        let circuit = &mut self.problem.circuit;
        let mut can_fail = |clause: &Clause<'_>| {
            let mut assumptions = vec![!clause.holds];
            assumptions.extend(singles.iter().map(|(_, single)| *single));
            circuit.solve(&assumptions)
        };
        if singles.is_empty() || can_fail(clause)? {
            return Ok(());
        }
        // A part that fails only on lists, such as `not a contains [1, 2]`, is meant for them.
        for part in clause.parts.iter().filter(|part| repeats_a_field(part.expr)) {
            if !can_fail(part)? {
                return Ok(());
            }
        }
        self.report_constant(clause, true, &singles)
    }

    fn report_constant(
        &mut self,
        clause: &Clause<'a>,
        holds: bool,
        singles: &[(&'a str, Literal)],
    ) -> Result<(), OverBudget> {
        let mut switches = Vec::new();
        let escapes = self.switchable(clause, !holds, &mut switches);
        let assumed: Vec<_> = singles.iter().map(|(_, single)| *single).collect();
        let given = [&assumed[..], &[escapes]].concat();
        let suspects: Vec<_> = switches.iter().map(|switch| switch.is_on).collect();
        let circuit = &mut self.problem.circuit;
        let culprits = Conflict { circuit, given: &given, suspects: &suspects }.smallest()?;
        let conditions: Vec<_> = culprits.iter().map(|&index| switches[index].condition).collect();
        let are_negated = culprits.iter().map(|&index| switches[index].wanted == holds).collect();

        let is_culprit = |expr: &Expr| conditions.iter().any(|other| std::ptr::eq(*other, expr));
        let has_culprit = |part: &&Clause<'a>| contains(part.expr, &is_culprit);
        let parts: Vec<_> = clause.parts.iter().filter(has_culprit).collect();
        let circuit = &mut self.problem.circuit;
        // An `$or` of them can fail only if all fail at once, and an `$and` hold only if all hold.
        let mut swapped_can_differ = assumed;
        swapped_can_differ.extend(parts.iter().map(|part| !clause.defers(part)));
        let is_constant_if_swapped = !circuit.solve(&swapped_can_differ)?;

        let on_field = |name: &&str| {
            let mut culprits = conditions.iter().flat_map(|expr| expr.conditions());
            culprits.any(|condition| condition.field() == *name)
        };
        self.flaws.push(Flaw::Constant(Constant {
            clause: clause.expr,
            holds,
            parts: parts.iter().map(|part| part.expr).collect(),
            is_constant_if_swapped,
            unless_lists: singles.iter().map(|(name, _)| *name).filter(on_field).collect(),
            conditions,
            are_negated,
        }));
        Ok(())
    }

    /// Whether the clause has the value `wanted`, where each condition has a switch. One that is
    /// switched off does whatever helps.
    fn switchable(
        &mut self,
        clause: &Clause<'a>,
        wanted: bool,
        switches: &mut Vec<Switch<'a>>,
    ) -> Literal {
        if let Expr::Condition(_) = clause.expr {
            let is_off = self.problem.circuit.input();
            switches.push(Switch { condition: clause.expr, wanted, is_on: !is_off });
            return self.problem.circuit.any(vec![signed(clause.holds, wanted), is_off]);
        }
        let of_parts = wanted != matches!(clause.expr, Expr::Not(_));
        let mut parts = Vec::new();
        for part in &clause.parts {
            parts.push(signed(self.switchable(part, of_parts, switches), of_parts));
        }
        signed(self.problem.join(clause.expr, parts), wanted)
    }

    /// Reports the outermost clauses that change nothing. While the neighbours in `context` do not
    /// decide the filter, `group` does.
    fn find_redundant(
        &mut self,
        group: &Clause<'a>,
        context: &[Neighbour<'a>],
    ) -> Result<(), OverBudget> {
        if self.constants.contains(&group.holds) {
            return Ok(());
        }
        let mut kept = self.without_repeats(group);
        // Of two that make each other redundant, the later is named.
        for index in (0..kept.len()).rev() {
            let part = kept[index];
            if group.parts.len() == 1 || self.is_full() || self.is_independent(part.expr) {
                continue;
            }
            let neighbours = neighbours(group, &kept, index, context);
            let suspects: Vec<_> = neighbours.iter().map(|(_, defers)| *defers).collect();
            let given = [!group.defers(part)];
            let circuit = &mut self.problem.circuit;
            if !circuit.solve(&[&given[..], &suspects[..]].concat())? {
                let causes = Conflict { circuit, given: &given, suspects: &suspects }.smallest()?;
                let because = causes.into_iter().map(|cause| neighbours[cause].0).collect();
                self.report_redundant(group, part, because);
                kept.remove(index);
            }
        }
        for (index, part) in kept.iter().enumerate() {
            if !part.parts.is_empty() && !self.is_independent(part.expr) {
                self.problem.circuit.budget.spend(context.len() + kept.len())?;
                self.find_redundant(part, &neighbours(group, &kept, index, context))?;
            }
        }
        Ok(())
    }

    /// Reports the parts that are the same gate as an earlier one, and gives the others that are
    /// not constant.
    fn without_repeats<'c>(&mut self, group: &'c Clause<'a>) -> Vec<&'c Clause<'a>> {
        let mut firsts: HashMap<Literal, &'a Expr> = HashMap::default();
        let mut kept = Vec::new();
        for part in &group.parts {
            if self.constants.contains(&part.holds) {
                continue;
            }
            if let Some(first) = firsts.get(&part.holds) {
                self.report_redundant(group, part, vec![first]);
            } else {
                firsts.insert(part.holds, part.expr);
                kept.push(part);
            }
        }
        kept
    }

    fn report_redundant(&mut self, group: &Clause<'a>, part: &Clause<'a>, because: Vec<&'a Expr>) {
        // Without a cause it is constant, which the budget did not suffice to report.
        if !self.is_full() && !because.is_empty() {
            let redundant = Redundant { clause: part.expr, group: group.expr, because };
            self.flaws.push(Flaw::Redundant(redundant));
        }
    }

    /// Whether each of its conditions is the only one on its field, and so always matters.
    fn is_independent(&self, expr: &Expr) -> bool {
        expr.conditions().all(|condition| self.problem.fields[condition.field()].atoms.len() == 1)
    }
}

/// `context`, and the parts other than the one at `index`.
fn neighbours<'a>(
    group: &Clause<'a>,
    parts: &[&Clause<'a>],
    index: usize,
    context: &[Neighbour<'a>],
) -> Vec<Neighbour<'a>> {
    let others = parts[..index].iter().chain(&parts[index + 1..]);
    context.iter().copied().chain(others.map(|other| (other.expr, group.defers(other)))).collect()
}

fn contains(expr: &Expr, is_wanted: &impl Fn(&Expr) -> bool) -> bool {
    is_wanted(expr) || expr.parts().iter().any(|part| contains(part, is_wanted))
}
