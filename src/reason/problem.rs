//! Filters as one circuit, whose solutions are documents.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::atom::{Atom, is_negative};
use super::budget::{Budget, OverBudget};
use super::circuit::{Circuit, Literal, signed};
use super::field::Field;
use super::shape::{Lists, Shape};
use crate::ast::Expr;

pub(super) struct Problem<'a> {
    pub circuit: Circuit,
    pub fields: BTreeMap<&'a str, Field<'a>>,
}

/// A part of a filter, with the literal that says whether it holds.
pub(super) struct Clause<'a> {
    pub expr: &'a Expr,
    pub holds: Literal,
    pub parts: Vec<Self>,
}

impl Clause<'_> {
    /// The literal that says that `part` leaves this clause to its other parts: it holds in an
    /// `$and`, or fails in an `$or`.
    pub(super) fn defers(&self, part: &Self) -> Literal {
        signed(part.holds, !matches!(self.expr, Expr::Or(_)))
    }
}

impl<'a> Problem<'a> {
    pub(super) fn new<const N: usize>(
        filters: [&'a Expr; N],
        shape_of: impl Fn(&str) -> Shape<'a>,
        budget: Budget,
    ) -> Result<(Self, [Clause<'a>; N]), OverBudget> {
        let mut atoms: BTreeMap<&str, Vec<Atom<'a>>> = BTreeMap::new();
        for condition in filters.iter().flat_map(|filter| filter.conditions()) {
            Atom::collect(condition.operator(), atoms.entry(condition.field()).or_default());
        }
        let mut circuit = Circuit::new(budget);
        let mut fields = BTreeMap::new();
        for (name, atoms) in atoms {
            fields.insert(name, Field::new(name, shape_of(name), &atoms, &mut circuit)?);
        }
        let mut problem = Self { circuit, fields };
        let mut atoms_used = BTreeMap::new();
        let clauses = filters.map(|filter| problem.clause(filter, &mut atoms_used));
        Ok((problem, clauses))
    }

    /// Meets the conditions in the order in which their atoms were collected.
    fn clause(&mut self, expr: &'a Expr, atoms_used: &mut BTreeMap<&'a str, usize>) -> Clause<'a> {
        let parts: Vec<_> = expr.parts().iter().map(|part| self.clause(part, atoms_used)).collect();
        let holds = if let Expr::Condition(condition) = expr {
            let used = atoms_used.entry(condition.field()).or_default();
            let own = *used..*used + condition.operator().weight();
            *used = own.end;
            let atoms = &self.fields[condition.field()].atoms[own];
            let all = self.circuit.all(atoms.iter().map(|(_, holds)| *holds).collect());
            signed(all, !is_negative(condition.operator()))
        } else {
            self.join(expr, parts.iter().map(|part| part.holds).collect())
        };
        Clause { expr, holds, parts }
    }

    /// Whether an `$and`, `$or` or `$not` holds, given whether its parts do.
    pub(super) fn join(&mut self, group: &Expr, parts: Vec<Literal>) -> Literal {
        match group {
            Expr::Or(_) => self.circuit.any(parts),
            Expr::Not(_) => !self.circuit.all(parts),
            Expr::And(_) | Expr::Condition(_) => self.circuit.all(parts),
        }
    }

    /// The circuit's last solution.
    pub(super) fn document(&self) -> Map<String, Value> {
        let entry = |field: &Field<'_>| Some((field.name.to_owned(), field.stored(&self.circuit)?));
        self.fields.values().filter_map(entry).collect()
    }

    /// For each field of which nobody has said whether it holds lists, a literal to assume that it
    /// does not.
    pub(super) fn undeclared_singles(&mut self) -> Result<Vec<(&'a str, Literal)>, OverBudget> {
        self.circuit.budget.spend(self.fields.len())?;
        let mut singles = Vec::new();
        for field in self.fields.values_mut().filter(|field| field.shape.lists == Lists::Unknown) {
            singles.extend(field.single(&mut self.circuit)?.map(|single| (field.name, single)));
        }
        Ok(singles)
    }
}
