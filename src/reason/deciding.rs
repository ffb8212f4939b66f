//! Documents on which one condition alone decides whether the filter matches.

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value};

use super::atom::is_negative;
use super::budget::{Budget, OverBudget};
use super::circuit::{Literal, signed};
use super::probes::{other_case, probes};
use super::problem::{Clause, Problem};
use super::shape::Shape;
use crate::ast::{Condition, Expr};
use crate::document::items;

const STEPS_TO_COPY_A_VALUE: usize = 20;
const STEPS_TO_MAKE_PROBES: usize = 1_000;

type Document = Map<String, Value>;

/// Documents that test a backend on one filter.
///
/// For each condition, the other fields are set so that its answer is the filter's, or the
/// opposite. Its own field is then missing, null, on each side of the operand, in a list, and of
/// another type, as far as the schema or the columns allow.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DecidingDocuments {
    /// Each document once, in the order of the conditions.
    pub documents: Vec<Value>,
    /// False if the budget ran out before the last condition.
    pub is_complete: bool,
}

struct Search<'a, 's> {
    problem: Problem<'a>,
    shape_of: &'s dyn Fn(&str) -> Shape<'a>,
    found: &'s mut Vec<Value>,
    seen: HashSet<Document>,
}

impl DecidingDocuments {
    pub(super) fn new<'a>(filter: &'a Expr, shape_of: &dyn Fn(&str) -> Shape<'a>) -> Self {
        let mut documents = vec![Document::new().into()];
        let outcome =
            Problem::new([filter], shape_of, Budget::QUESTION).and_then(|(problem, [root])| {
                let seen = HashSet::from_iter([Document::new()]);
                Search { problem, shape_of, found: &mut documents, seen }.visit(&root, &[])
            });
        Self { documents, is_complete: outcome.is_ok() }
    }
}

impl Search<'_, '_> {
    /// While `context` holds, the clause decides the filter.
    fn visit(&mut self, clause: &Clause<'_>, context: &[Literal]) -> Result<(), OverBudget> {
        if let Expr::Condition(condition) = clause.expr {
            return self.condition(condition, clause.holds, context);
        }
        for (index, part) in clause.parts.iter().enumerate() {
            self.problem.circuit.budget.spend(context.len() + clause.parts.len())?;
            let others = clause.parts[..index].iter().chain(&clause.parts[index + 1..]);
            let mut context = context.to_vec();
            context.extend(others.map(|other| clause.defers(other)));
            self.visit(part, &context)?;
        }
        Ok(())
    }

    fn condition(
        &mut self,
        condition: &Condition,
        holds: Literal,
        context: &[Literal],
    ) -> Result<(), OverBudget> {
        let name = condition.field();
        let has_operand = signed(holds, !is_negative(condition.operator()));
        let with_operand = self.solve(context, &[has_operand])?;
        let without_operand = self.solve(context, &[!has_operand])?;
        let others = without_operand.as_ref().and_then(|document| document.get(name));

        self.problem.circuit.budget.spend(STEPS_TO_MAKE_PROBES)?;
        let probes = probes(condition.operator(), &self.problem.fields[name].shape, others);
        let misnamed = with_operand.as_ref().and_then(|document| self.misnamed(name, document));
        for document in with_operand.into_iter().chain(without_operand) {
            self.add(document)?;
        }

        // Probes that the atoms cannot tell apart share the rest of their document.
        let mut rests: HashMap<Vec<Literal>, Option<Document>> = HashMap::default();
        for stored in std::iter::once(None).chain(probes.into_iter().map(Some)) {
            let pins = self.pins(name, stored.as_ref())?;
            if !rests.contains_key(&pins) {
                rests.insert(pins.clone(), self.solve(context, &pins)?);
            }
            let Some(mut document) = rests[&pins].clone() else { continue };
            match stored {
                Some(stored) => {
                    document.insert(name.to_owned(), stored);
                }
                None => {
                    document.remove(name);
                    if let Some(entry) = misnamed.clone() {
                        self.add(document.clone().into_iter().chain([entry]).collect())?;
                    }
                }
            }
            self.add(document)?;
        }
        Ok(())
    }

    /// The field's value under its name in another case, if that is a field of no account.
    fn misnamed(&self, name: &str, document: &Document) -> Option<(String, Value)> {
        let other_name = other_case(name);
        let stored = document.get(name)?;
        let is_free = !self.problem.fields.contains_key(other_name.as_str());
        let fits = (self.shape_of)(&other_name).admits(stored);
        (is_free && fits).then(|| (other_name, stored.clone()))
    }

    /// What the field's atoms are when it is stored so.
    fn pins(&mut self, name: &str, stored: Option<&Value>) -> Result<Vec<Literal>, OverBudget> {
        let atoms = &self.problem.fields[name].atoms;
        let operands: usize = atoms.iter().map(|(atom, _)| 4 + atom.listed().len()).sum();
        let values = stored.map_or(1, |stored| items(stored).len());
        self.problem.circuit.budget.spend(operands * values / 4)?;
        Ok(atoms.iter().map(|(atom, holds)| signed(*holds, atom.holds(stored))).collect())
    }

    fn solve(
        &mut self,
        context: &[Literal],
        goal: &[Literal],
    ) -> Result<Option<Document>, OverBudget> {
        let exists = self.problem.circuit.solve(&[context, goal].concat())?;
        Ok(exists.then(|| self.problem.document()))
    }

    fn add(&mut self, document: Document) -> Result<(), OverBudget> {
        let bytes = |value: &Value| value.as_str().map_or(0, str::len);
        let values = document.values().flat_map(items);
        let size: usize = values.map(|value| STEPS_TO_COPY_A_VALUE + bytes(value) / 2).sum();
        let names: usize = document.keys().map(|name| name.len() / 2).sum();
        self.problem.circuit.budget.spend(size + names)?;
        if self.seen.insert(document.clone()) {
            self.found.push(document.into());
        }
        Ok(())
    }
}
