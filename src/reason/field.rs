//! One field in the circuit: an input for each cell, and a gate for each atom.

use std::ops::Range;

use serde_json::Value;

use super::atom::{Atom, Cut};
use super::budget::OverBudget;
use super::cells::{Cell, Cells};
use super::circuit::{Circuit, Literal};
use super::shape::Shape;
use crate::ScalarType;

/// What an input and the gates on it will cost, at least.
const STEPS_PER_CELL: usize = 20;

pub(super) struct Field<'a> {
    pub name: &'a str,
    pub shape: Shape<'a>,
    /// In the order of the conditions, each with whether it holds.
    pub atoms: Vec<(Atom<'a>, Literal)>,
    cells: Cells,
    /// For each telling cell, whether the field has a value in it.
    inputs: Vec<Literal>,
    /// Whether it is there without a telling value. Only if an atom asks, and if it can be.
    is_neutral: Option<Literal>,
    single: Option<Literal>,
}

/// Whether any input holds among the first or the last so many of one type.
struct Chains {
    cells: Range<usize>,
    first: Option<Vec<Literal>>,
    last: Option<Vec<Literal>>,
}

impl<'a> Field<'a> {
    pub(super) fn new(
        name: &'a str,
        shape: Shape<'a>,
        atoms: &[Atom<'a>],
        circuit: &mut Circuit,
    ) -> Result<Self, OverBudget> {
        let cells = Cells::new(atoms, &shape, &mut circuit.budget)?;
        circuit.budget.spend(cells.telling.len() * STEPS_PER_CELL)?;
        let inputs = cells.telling.iter().map(|_| circuit.input()).collect();
        let mut field =
            Self { name, shape, atoms: Vec::new(), cells, inputs, is_neutral: None, single: None };
        field.add_atoms(atoms, circuit);
        Ok(field)
    }

    fn add_atoms(&mut self, atoms: &[Atom<'a>], circuit: &mut Circuit) {
        let mut members = vec![Vec::new(); atoms.len()];
        for (cell, input) in self.cells() {
            for &atom in &cell.listed_by {
                members[atom].push(input);
            }
        }
        let is_single = !self.shape.may_be_list();
        let ladder = is_single.then(|| self.at_most_one(circuit.constant(true), circuit));
        let mut numbers = self.chains(ScalarType::Number);
        let mut strings = self.chains(ScalarType::String);
        let mut exists = None;

        for (&atom, members) in atoms.iter().zip(members) {
            let holds = match atom {
                Atom::Exists => *exists.get_or_insert_with(|| self.exists(circuit)),
                Atom::OneOf(_) => circuit.any(members),
                Atom::Above(cut) | Atom::Below(cut) => {
                    let is_text = cut.value.scalar_type() == ScalarType::String;
                    let chains = if is_text { &mut strings } else { &mut numbers };
                    let cells = self.cells_within(atom, cut, chains.cells.clone());
                    match &ladder {
                        _ if cells.is_empty() => circuit.constant(false),
                        Some(ladder) => circuit.all(vec![ladder[cells.end], !ladder[cells.start]]),
                        None => chains.any_of(cells, &self.inputs, circuit),
                    }
                }
            };
            self.atoms.push((atom, holds));
        }
    }

    fn chains(&self, scalar_type: ScalarType) -> Chains {
        let cells = &self.cells.telling;
        let start = cells.partition_point(|cell| cell.example.scalar_type() < scalar_type);
        let end = cells.partition_point(|cell| cell.example.scalar_type() <= scalar_type);
        Chains { cells: start..end, first: None, last: None }
    }

    fn cells_within(&self, atom: Atom<'_>, cut: Cut<'_>, of_type: Range<usize>) -> Range<usize> {
        let split = self.cells.telling.partition_point(|cell| !cut.is_below(cell.example.as_ref()));
        if matches!(atom, Atom::Above(_)) { split..of_type.end } else { of_type.start..split }
    }

    fn exists(&mut self, circuit: &mut Circuit) -> Literal {
        if self.cells.neutral.is_some() || self.shape.may_be_empty {
            self.is_neutral = Some(circuit.input());
        }
        circuit.any(self.inputs.iter().copied().chain(self.is_neutral).collect())
    }

    /// Allows one value at most while `guard` holds. Gives the running "any" of the inputs.
    fn at_most_one(&self, guard: Literal, circuit: &mut Circuit) -> Vec<Literal> {
        let ladder = circuit.running_any(self.inputs.iter().copied());
        for (any_before, input) in ladder.iter().zip(&self.inputs).skip(1) {
            circuit.require([!guard, !*any_before, !*input]);
        }
        ladder
    }

    /// A literal to assume that the field is no list, unless it needs none anyway.
    pub(super) fn single(&mut self, circuit: &mut Circuit) -> Result<Option<Literal>, OverBudget> {
        if self.single.is_none() && self.shape.may_be_list() && self.inputs.len() > 1 {
            circuit.budget.spend(self.inputs.len() * STEPS_PER_CELL)?;
            let guard = circuit.input();
            self.at_most_one(guard, circuit);
            self.single = Some(guard);
        }
        Ok(self.single)
    }

    /// Each cell, with whether the field has a value in it.
    pub(super) fn cells(&self) -> impl Iterator<Item = (&Cell, Literal)> {
        let neutral = self.cells.neutral.as_ref().zip(self.is_neutral);
        self.cells.telling.iter().zip(self.inputs.iter().copied()).chain(neutral)
    }

    /// The cells in which the field has values in the circuit's solution. No input is true without
    /// need, so the neutral cell comes alone.
    pub(super) fn chosen(&self, circuit: &Circuit) -> impl Iterator<Item = &Cell> {
        self.cells().filter(|(_, input)| circuit.holds(*input)).map(|(cell, _)| cell)
    }

    /// The field in the circuit's solution, unless it is missing there.
    pub(super) fn stored(&self, circuit: &Circuit) -> Option<Value> {
        let values: Vec<_> = self.chosen(circuit).map(|cell| &cell.example).collect();
        let is_neutral = self.is_neutral.is_some_and(|input| circuit.holds(input));
        (is_neutral || !values.is_empty()).then(|| self.shape.stored(&values))
    }
}

impl Chains {
    /// `cells` start or end where those of the type do. Chains are shared by all ranges, which
    /// keeps the circuit linear.
    fn any_of(
        &mut self,
        cells: Range<usize>,
        inputs: &[Literal],
        circuit: &mut Circuit,
    ) -> Literal {
        let inputs = inputs[self.cells.clone()].iter().copied();
        let chain = if cells.start == self.cells.start {
            self.first.get_or_insert_with(|| circuit.running_any(inputs))
        } else {
            self.last.get_or_insert_with(|| circuit.running_any(inputs.rev()))
        };
        chain[cells.len()]
    }
}
