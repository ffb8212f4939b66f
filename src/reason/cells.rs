//! Cuts a field's values into cells, so that no atom tells two values of one cell apart.
//!
//! The bounds of ranges cut each type into stretches. Within a stretch, the values that the same
//! lists name form a cell, and so do the values that no list names. A list of 100,000 values is
//! therefore one cell.

use foldhash::HashMap;

use super::atom::{Atom, Cut};
use super::budget::{Budget, OverBudget};
use super::shape::{Allowed, Shape};
use super::values::{Oddness, ValueSet};
use crate::{Scalar, ScalarRef, ScalarType};

const STEPS_TO_SORT_A_VALUE: usize = 6;
/// A binary search for the next member above a value that is no member tries about so many.
const TRIES_OF_A_SEARCH: usize = 64;
/// So many gaps between listed values, and so many known strings, are tried for a better example.
const TRIES_FOR_AN_EXAMPLE: usize = 8;

/// Values that are alike, with the most natural of them.
#[derive(Debug)]
pub(super) struct Cell {
    pub example: Scalar,
    pub oddness: Oddness,
    /// The indexes of the atoms that list these values.
    pub listed_by: Vec<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Cells {
    /// Those that make some atom other than `Exists` hold, ascending by type and stretch.
    pub telling: Vec<Cell>,
    /// A value that makes none hold. It is looked for only if an atom is `Exists`.
    pub neutral: Option<Cell>,
}

/// A value that atoms list, with their indexes.
struct Listed<'a> {
    value: ScalarRef<'a>,
    by: &'a [usize],
}

/// The members of a set between two neighbouring cuts.
struct Stretch<'a> {
    set: ValueSet,
    lower: Option<Cut<'a>>,
    upper: Option<Cut<'a>>,
    /// The listed values within, ascending. Some may be no members.
    listed: &'a [Listed<'a>],
}

impl Cells {
    pub(super) fn new(
        atoms: &[Atom<'_>],
        shape: &Shape<'_>,
        budget: &mut Budget,
    ) -> Result<Self, OverBudget> {
        let mut mentions = Vec::new();
        for (index, atom) in atoms.iter().enumerate() {
            mentions.extend(atom.listed().iter().map(|value| (value.as_ref(), index)));
        }
        budget.spend((mentions.len() + atoms.len()) * STEPS_TO_SORT_A_VALUE)?;
        mentions.sort_unstable();
        mentions.dedup();
        let indexes: Vec<_> = mentions.iter().map(|(_, index)| *index).collect();
        let mut listed = Vec::new();
        let mut start = 0;
        for same in mentions.chunk_by(|a, b| a.0 == b.0) {
            listed.push(Listed { value: same[0].0, by: &indexes[start..start + same.len()] });
            start += same.len();
        }

        let mut cells = Self::default();
        for scalar_type in [ScalarType::Bool, ScalarType::Number, ScalarType::String] {
            let Some(set) = shape.set_of(scalar_type) else { continue };
            let start = listed.partition_point(|item| item.value.scalar_type() < scalar_type);
            let end = listed.partition_point(|item| item.value.scalar_type() <= scalar_type);
            cells.add_set(set, &listed[start..end], atoms, shape, budget)?;
        }
        // Null is no value either, and looks better.
        cells.neutral.take_if(|cell| shape.may_be_empty && cell.oddness >= Oddness::Awkward);
        Ok(cells)
    }

    fn add_set(
        &mut self,
        set: ValueSet,
        mut listed: &[Listed<'_>],
        atoms: &[Atom<'_>],
        shape: &Shape<'_>,
        budget: &mut Budget,
    ) -> Result<(), OverBudget> {
        let is_own = |cut: &Cut<'_>| cut.value.scalar_type() == set.scalar_type();
        let mut cuts: Vec<_> = atoms.iter().filter_map(|atom| atom.cut()).filter(is_own).collect();
        cuts.sort_unstable();
        cuts.dedup();
        let lowest_floor = atoms.iter().filter(|atom| matches!(atom, Atom::Above(_)));
        let lowest_floor = lowest_floor.filter_map(|atom| atom.cut()).filter(is_own).min();
        let highest_ceiling = atoms.iter().filter(|atom| matches!(atom, Atom::Below(_)));
        let highest_ceiling = highest_ceiling.filter_map(|atom| atom.cut()).filter(is_own).max();

        // In a field that may hold anything, the example has the type of the operands, or is text.
        let is_likely_type = !cuts.is_empty()
            || !listed.is_empty()
            || shape.values != Allowed::Anything
            || set == ValueSet::Strings;
        let wants_neutral = is_likely_type && atoms.iter().any(|atom| matches!(atom, Atom::Exists));

        let mut lower = None;
        for upper in cuts.iter().copied().map(Some).chain([None]) {
            let within =
                listed.partition_point(|item| upper.is_none_or(|cut| !cut.is_below(item.value)));
            let stretch = Stretch { set, lower, upper, listed: &listed[..within] };
            stretch.add_listed(&mut self.telling, budget)?;

            let is_above = lowest_floor.zip(lower).is_some_and(|(floor, lower)| floor <= lower);
            let is_below = highest_ceiling.zip(upper).is_some_and(|(top, upper)| upper <= top);
            if is_above || is_below {
                self.telling.extend(stretch.unlisted(shape.known, budget)?);
            } else if wants_neutral && !is_plain(self.neutral.as_ref()) {
                let found = stretch.unlisted(shape.known, budget)?;
                self.neutral = better(self.neutral.take(), found);
            }
            listed = &listed[within..];
            lower = upper;
        }
        Ok(())
    }
}

impl Cell {
    fn unlisted(example: Scalar) -> Self {
        Self { oddness: Oddness::of(example.as_ref()), example, listed_by: Vec::new() }
    }
}

fn is_plain(cell: Option<&Cell>) -> bool {
    cell.is_some_and(|cell| cell.oddness == Oddness::Plain)
}

fn better(first: Option<Cell>, second: Option<Cell>) -> Option<Cell> {
    first.into_iter().chain(second).min_by_key(|cell| cell.oddness)
}

impl Stretch<'_> {
    fn add_listed(&self, cells: &mut Vec<Cell>, budget: &mut Budget) -> Result<(), OverBudget> {
        let mut positions: HashMap<&[usize], usize> = HashMap::default();
        for &Listed { value, by } in self.listed {
            let position = positions.get(by).copied();
            if is_plain(position.map(|position| &cells[position])) {
                continue;
            }
            budget.spend(self.set.cost())?;
            if !self.set.contains(value) {
                continue;
            }
            let oddness = Oddness::of_operand(value);
            let cell = || Cell { example: value.into(), oddness, listed_by: by.to_vec() };
            match position {
                Some(position) if oddness < cells[position].oddness => cells[position] = cell(),
                Some(_) => {}
                None => {
                    positions.insert(by, cells.len());
                    cells.push(cell());
                }
            }
        }
        Ok(())
    }

    fn is_unlisted_member(&self, value: ScalarRef<'_>) -> bool {
        self.lower.is_none_or(|cut| cut.is_below(value))
            && self.upper.is_none_or(|cut| !cut.is_below(value))
            && self.listed.binary_search_by(|item| item.value.cmp(&value)).is_err()
            && self.set.contains(value)
    }

    /// The cell of the members that no atom lists, unless there are none.
    fn unlisted(&self, known: &[String], budget: &mut Budget) -> Result<Option<Cell>, OverBudget> {
        let lower = self.lower.map(|cut| cut.value);
        let upper = self.upper.map(|cut| cut.value);
        let known = known.iter().take(TRIES_FOR_AN_EXAMPLE).filter(|text| !text.contains('\0'));
        let given = lower.into_iter().chain(upper).chain(known.map(|text| text.as_str().into()));
        let mut best = self.best_of(given.map(Scalar::from), budget)?;
        if !is_plain(best.as_ref()) {
            best = better(best, self.best_of(self.set.examples(lower, upper), budget)?);
        }
        if is_plain(best.as_ref()) {
            return Ok(best);
        }
        Ok(better(best, self.in_a_gap(budget)?))
    }

    fn best_of(
        &self,
        candidates: impl Iterator<Item = Scalar>,
        budget: &mut Budget,
    ) -> Result<Option<Cell>, OverBudget> {
        let mut best = None;
        for candidate in candidates {
            let bytes = candidate.as_str().map_or(0, str::len);
            budget.spend(self.set.cost() + bytes / 8)?;
            if self.is_unlisted_member(candidate.as_ref()) {
                best = better(best, Some(Cell::unlisted(candidate)));
            }
            if is_plain(best.as_ref()) {
                break;
            }
        }
        Ok(best)
    }

    /// Looks between each listed member and the next. Proofs rest on this: the examples above are
    /// guesses, but if this finds nothing, nothing lies strictly between the cuts.
    fn in_a_gap(&self, budget: &mut Budget) -> Result<Option<Cell>, OverBudget> {
        let mut lower = self.lower.map(|cut| cut.value);
        if lower.is_some_and(|value| !self.set.contains(value)) {
            budget.spend(self.set.cost() * TRIES_OF_A_SEARCH)?;
        }
        let mut best = None;
        let mut gaps = 0;
        let ends = self.listed.iter().map(|item| Some(item.value));
        for end in ends.chain([None]) {
            budget.spend(2 * self.set.cost())?;
            if end.is_some_and(|value| !self.set.contains(value)) {
                continue;
            }
            let upper = end.or(self.upper.map(|cut| cut.value));
            let first = match lower {
                Some(value) => self.set.next_above(value),
                None => self.set.least(),
            };
            if let Some(first) = first.filter(|first| upper.is_none_or(|end| first.as_ref() < end))
            {
                let candidates = self.set.examples(lower, upper).chain([first]);
                best = better(best, self.best_of(candidates, budget)?);
                gaps += 1;
                if gaps == TRIES_FOR_AN_EXAMPLE || is_plain(best.as_ref()) {
                    break;
                }
            }
            lower = upper;
        }
        Ok(best)
    }
}
