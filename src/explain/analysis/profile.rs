//! What one field holds across the documents, as far as warnings need it.

use foldhash::HashSet;

use crate::ast::Operator;
use crate::explain::dates::Spelling;
use crate::explain::similar::{Comparable, Difference};
use crate::{Content, Scalar, ScalarRef, ScalarType};

/// Operands per field whose near misses are looked for.
const MAX_WATCHED: usize = 12;
const MAX_NEAR: usize = 3;
const MAX_EXAMPLES: usize = 7;
const MAX_COMPARED: usize = 1_024;
/// Longer strings are text to read, not values to filter by.
const MAX_VALUE_BYTES: usize = 1024;

#[derive(Debug, Default)]
pub(crate) struct Profile {
    pub present: u64,
    /// Documents in which the field has at least one value.
    pub with_value: u64,
    pub has_list: bool,
    /// Per type: how many documents have such a value, and one of them.
    pub types: Vec<(Scalar, u64)>,
    /// Per way to write a date: an example and how many values.
    pub dates: Vec<(Spelling, String, u64)>,
    pub has_other_text: bool,
    /// The first distinct values.
    pub examples: Vec<Scalar>,
    watched: Vec<Watched>,
    /// The first distinct strings, which need no second comparison with the operands.
    compared: HashSet<String>,
}

/// An operand, and the stored values that come closest while none equals it.
#[derive(Debug)]
struct Watched {
    operand: Comparable,
    is_stored: bool,
    near: Vec<(Difference, Scalar)>,
}

impl Profile {
    pub(super) fn watch(&mut self, operator: &Operator) {
        let room = if operator.is_range() { 0 } else { MAX_WATCHED - self.watched.len() };
        let watched = |value: &Scalar| Watched {
            operand: Comparable::new(value.as_ref()),
            is_stored: false,
            near: Vec::new(),
        };
        self.watched.extend(operator.values().iter().take(room).map(watched));
    }

    pub(super) fn add(&mut self, stored: &impl Content) {
        self.present += 1;
        self.has_list |= stored.is_list();
        self.with_value += u64::from(stored.values().next().is_some());
        for scalar_type in [ScalarType::Bool, ScalarType::Number, ScalarType::String] {
            let Some(value) = stored.values().find(|value| value.scalar_type() == scalar_type)
            else {
                continue;
            };
            match self.types.iter_mut().find(|(example, _)| example.scalar_type() == scalar_type) {
                Some((_, documents)) => *documents += 1,
                None => self.types.push((value.into(), 1)),
            }
        }
        for value in stored.values() {
            if let ScalarRef::String(text) = value {
                self.add_text(text);
            }
            self.compare(value);
        }
    }

    fn add_text(&mut self, text: &str) {
        let Some(spelling) = Spelling::of(text) else {
            self.has_other_text = true;
            return;
        };
        match self.dates.iter_mut().find(|(known, ..)| *known == spelling) {
            Some((.., count)) => *count += 1,
            None => self.dates.push((spelling, text.to_owned(), 1)),
        }
    }

    fn compare(&mut self, value: ScalarRef<'_>) {
        let is_short = !matches!(value, ScalarRef::String(text) if text.len() > MAX_VALUE_BYTES);
        if is_short
            && self.examples.len() < MAX_EXAMPLES
            && !self.examples.iter().any(|example| example.as_ref() == value)
        {
            self.examples.push(value.into());
        }
        if self.watched.iter().all(|watched| watched.is_stored) {
            return;
        }
        if let ScalarRef::String(text) = value {
            if self.compared.contains(text) {
                return;
            } else if is_short && self.compared.len() < MAX_COMPARED {
                self.compared.insert(text.to_owned());
            }
        }
        let mut comparable = None;
        for watched in self.watched.iter_mut().filter(|watched| !watched.is_stored) {
            watched.is_stored = watched.operand.value.as_ref() == value;
            if is_short
                && let Some(difference) = watched
                    .operand
                    .difference(comparable.get_or_insert_with(|| Comparable::new(value)))
                && let Err(at) = watched.near.binary_search(&(difference, value.into()))
            {
                watched.near.insert(at, (difference, value.into()));
                watched.near.truncate(MAX_NEAR);
            }
        }
    }

    /// The near misses of an operand that no document holds; `None` if one does, or may.
    pub(crate) fn near(&self, operand: &Scalar) -> Option<&[(Difference, Scalar)]> {
        let watched = self.watched.iter().find(|watched| watched.operand.value == *operand)?;
        (!watched.is_stored).then_some(&watched.near)
    }
}
