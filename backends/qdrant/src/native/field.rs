//! Tests on one declared field. A point may break the schema, and an index sees only what has its
//! type. So a test that must hold errs towards false, and one that must not towards true.

use std::ops::Bound;
use std::sync::Arc;

use filterc::columns::{ColumnType, Set, Values, narrow};
use filterc::plan::Comparison::{self, AtLeast, Below};
use filterc::plan::{Check, Range, Refusal, Tree};
use filterc::schema::{Field, TimestampFormat, ValueType};
use filterc::{Number, Scalar, ScalarType};

use crate::clause::{Bounds, Clause, Condition, Predicate, closed, integers, on_key};

pub const DERIVED: &str = "use the `qdrant` layout";
/// Qdrant compares numbers as `f64`, which holds every integer up to here.
const MAX_INTEGER: i64 = (1 << 53) - 1;
/// 1970 splits all times in two, and no client fails on it.
const EPOCH: i64 = 0;
/// 0001-01-01, before which Python has no dates.
const YEAR_ONE: i64 = -62_135_596_800_000_000;
/// No document holds it. Beside UUIDs, it keeps them from a `uuid` index, which ignores spelling.
const NO_UUID: &str = "\0";

pub struct PayloadField<'a> {
    key: Arc<str>,
    declared: &'a Field,
}

impl<'a> PayloadField<'a> {
    pub fn new(key: String, declared: &'a Field) -> Self {
        Self { key: key.into(), declared }
    }

    fn has(&self, predicate: Predicate) -> Condition {
        on_key(&self.key, predicate)
    }

    pub fn is_empty(&self) -> Condition {
        Tree::Is(Clause::IsEmpty(Arc::clone(&self.key)))
    }

    /// Exact on points that obey the schema, for a check that is specialised to it.
    pub fn passes(&self, check: &Check) -> Result<Condition, Refusal> {
        match check {
            Check::Exists if self.declared.may_be_null() => {
                Err(Refusal::new("Qdrant takes null and [] for a missing field", DERIVED))
            }
            Check::Exists => Ok(self.is_empty().negated()),
            Check::OneOf(values) => self.one_of(values),
            // Qdrant wants one item of a list to meet both bounds.
            Check::Range(_) => {
                let sides = check.sides(self.declared.may_be_list());
                sides
                    .iter()
                    .map(|side| self.within(side))
                    .collect::<Result<Vec<_>, _>>()
                    .map(Tree::all)
            }
        }
    }

    /// `passes`, but not for another spelling of a time. The first part keeps the index.
    pub fn surely(&self, passes: Condition, check: Option<&Check>) -> Condition {
        let Some(Check::OneOf(values)) = check else { return passes };
        let is_timestamp = matches!(self.declared.value_type(), ValueType::Timestamp(_));
        let texts: Vec<_> = values.iter().filter_map(Scalar::as_str).collect();
        if is_timestamp || are_uuids(&texts) {
            Tree::all([passes, self.spelled(&texts)])
        } else {
            passes
        }
    }

    /// That the whole check fails, given what `passes` the part of it that fits the schema.
    pub fn fails(&self, passes: Condition, check: &Check) -> Condition {
        let declared = self.declared.value_type();
        let is_timestamp = matches!(declared, ValueType::Timestamp(_));
        // The tests on numbers are kept apart, since an index may answer them wrongly.
        let (numbers, others) = match check {
            Check::Exists => (
                Tree::Constant(false),
                Tree::any([passes, Tree::Is(Clause::IsNull(Arc::clone(&self.key)))]),
            ),
            Check::OneOf(values) => self.may_be_one_of(passes, values),
            Check::Range(range) => match (range.scalar_type(), declared) {
                (ScalarType::Number, ValueType::Integer) => {
                    (self.around_integers(check), Tree::Constant(false))
                }
                (ScalarType::Number, ValueType::Number) => (passes, Tree::Constant(false)),
                (ScalarType::Number, _) => (self.any_number(), Tree::Constant(false)),
                _ => (Tree::Constant(false), passes),
            },
        };
        // An integer index hides fractions, and a datetime index takes times for numbers.
        let mut operands = check.operands().into_iter().filter_map(Scalar::as_number);
        let trusts_index = !matches!(check, Check::Range(_))
            && operands.all(|number| is_small_integer(number) && !is_timestamp);
        if trusts_index {
            return Tree::any([numbers, others]).negated();
        }
        let in_items = self.declared.may_be_list().then(|| of_items(&numbers));
        let may_pass = Tree::any(
            (!is_timestamp).then_some(numbers).into_iter().chain(in_items).chain([others]),
        );
        Tree::all([may_pass.negated(), self.fits()])
    }

    /// `passes` and the operands that the schema rules out: the tests on numbers, and the others.
    fn may_be_one_of(&self, passes: Condition, values: &[Scalar]) -> (Condition, Condition) {
        let declared = self.declared.value_type();
        let mut numbers = Vec::new();
        let mut others = Vec::new();
        let mut texts = Vec::new();
        match declared {
            // Unlike `passes`, the texts below are compared to the letter.
            ValueType::String => {}
            ValueType::Integer | ValueType::Number => numbers.push(passes),
            _ => others.push(passes),
        }
        for value in values
            .iter()
            .filter(|value| declared == ValueType::String || !declared.admits(value.as_ref()))
        {
            match value {
                Scalar::String(text) => texts.push(text.as_str()),
                Scalar::Number(number) => numbers.push(self.has(Predicate::Range(around(*number)))),
                Scalar::Bool(value) => others.push(self.has(Predicate::Bool(*value))),
            }
        }
        others.push(self.spelled(&texts));
        (Tree::any(numbers), Tree::any(others))
    }

    /// That the field is empty, or that Qdrant sees a value of the declared type, and no list where
    /// none is declared.
    pub fn fits(&self) -> Condition {
        let has_value = match self.declared.value_type() {
            ValueType::Integer | ValueType::Number => self.any_number(),
            ValueType::Timestamp(_) => self.any_instant(),
            ValueType::Boolean => {
                Tree::any([false, true].map(|value| self.has(Predicate::Bool(value))))
            }
            _ => return Tree::Constant(true),
        };
        let is_single =
            (!self.declared.may_be_list()).then(|| self.has(Predicate::Several).negated());
        Tree::any([self.is_empty(), Tree::all([has_value].into_iter().chain(is_single))])
    }

    pub fn any_number(&self) -> Condition {
        Tree::any([Below, AtLeast].map(|side| self.has(Predicate::Range(vec![(side, 0.into())]))))
    }

    fn any_instant(&self) -> Condition {
        Tree::any([Below, AtLeast].map(|side| self.has(Predicate::Instants(vec![(side, EPOCH)]))))
    }

    /// That a value is one of these strings, to the letter.
    pub fn spelled(&self, texts: &[&str]) -> Condition {
        if texts.is_empty() {
            return Tree::Constant(false);
        }
        let keywords = texts.iter().copied().chain(are_uuids(texts).then_some(NO_UUID));
        self.has(Predicate::Keywords(keywords.map(str::to_owned).collect()))
    }

    /// Every number that may pass a range. On integers that is the range itself.
    fn around_integers(&self, check: &Check) -> Condition {
        let side = |side: &Check| {
            let Check::Range(range) = side else { return Tree::Constant(false) };
            let bounds: Bounds<_> = number_bounds(range).filter_map(widened).collect();
            if bounds.is_empty() { self.any_number() } else { self.has(Predicate::Range(bounds)) }
        };
        Tree::all(check.sides(self.declared.may_be_list()).iter().map(|each| side(each)))
    }

    fn one_of(&self, values: &[Scalar]) -> Result<Condition, Refusal> {
        let mut parts = Vec::new();
        let mut keywords = Vec::new();
        for value in values {
            match (value, self.declared.value_type()) {
                (Scalar::String(text), ValueType::Timestamp(format)) => match format.parse(text) {
                    Some(at) if at >= YEAR_ONE => {
                        parts.push(self.has(Predicate::Instants(closed(at, at))))
                    }
                    _ => keywords.push(text.clone()),
                },
                (Scalar::String(text), _) => keywords.push(text.clone()),
                // A range, because `match` takes no float and finds a stored 1.0 only with an index.
                (Scalar::Number(number), _) => {
                    parts.push(self.has(Predicate::Range(closed(readable(*number)?, *number))))
                }
                (Scalar::Bool(value), _) => parts.push(self.has(Predicate::Bool(*value))),
            }
        }
        parts.extend((!keywords.is_empty()).then(|| self.has(Predicate::Keywords(keywords))));
        Ok(Tree::any(parts))
    }

    fn within(&self, check: &Check) -> Result<Condition, Refusal> {
        let column_type = match (self.declared.value_type(), check) {
            (ValueType::Timestamp(format), _) => ColumnType::Timestamp(format),
            (ValueType::Integer, _) => ColumnType::Int64,
            (ValueType::Number, Check::Range(range)) => return self.numbers(range),
            _ => {
                let remedy = "declare a timestamp format or use the `qdrant` layout";
                return Err(Refusal::new("Qdrant cannot order free text", remedy));
            }
        };
        Ok(match narrow(check, column_type).values() {
            Some(Values::Integer(Set::Between(first, last))) => {
                let first = if let Bound::Included(first) = first { first } else { i64::MIN };
                let last = if let Bound::Included(last) = last { last } else { i64::MAX };
                integers(&self.key, first.max(-MAX_INTEGER), last.min(MAX_INTEGER))
            }
            Some(Values::Instant(periods)) => self.during(&periods[0])?,
            _ => Tree::Constant(false),
        })
    }

    fn numbers(&self, range: &Range) -> Result<Condition, Refusal> {
        let bounds =
            number_bounds(range).map(|(comparison, bound)| Ok((comparison, readable(bound)?)));
        Ok(self.has(Predicate::Range(bounds.collect::<Result<_, _>>()?)))
    }

    fn during(&self, period: &std::ops::Range<i64>) -> Result<Condition, Refusal> {
        let start =
            (period.start != TimestampFormat::INSTANTS.start).then_some((AtLeast, period.start));
        let end = (period.end != TimestampFormat::INSTANTS.end).then_some((Below, period.end));
        let bounds: Bounds<i64> = start.into_iter().chain(end).collect();
        if bounds.iter().any(|(_, bound)| *bound < YEAR_ONE) {
            return Err(Refusal::new("Qdrant's clients have no year 0000", DERIVED));
        }
        Ok(if bounds.is_empty() {
            self.any_instant()
        } else {
            self.has(Predicate::Instants(bounds))
        })
    }
}

/// The same tests of numbers on a list's items, which no index answers.
pub fn of_items(condition: &Condition) -> Condition {
    let leaf = |clause: &Clause, _| match clause {
        Clause::Field(key, range @ Predicate::Range(_)) => {
            on_key(&format!("{key}[]").into(), range.clone())
        }
        _ => Tree::Constant(false),
    };
    condition.fold(leaf, Tree::all, Tree::any)
}

pub fn number_bounds(range: &Range) -> impl Iterator<Item = (Comparison, Number)> {
    range.comparisons().filter_map(|(comparison, bound)| Some((comparison, bound.as_number()?)))
}

/// The bound moved outwards to an integer that Qdrant reads exactly, or `None` if none lies there.
fn widened((comparison, bound): (Comparison, Number)) -> Option<(Comparison, Number)> {
    if is_small_integer(bound) {
        return Some((comparison, bound));
    }
    let whole = if comparison.is_lower() {
        (bound.to_f64().floor() as i64).min(MAX_INTEGER)
    } else {
        (bound.to_f64().ceil() as i64).max(-MAX_INTEGER)
    };
    (-MAX_INTEGER..=MAX_INTEGER).contains(&whole).then(|| (comparison.strict(), whole.into()))
}

/// Bounds that hold the number, and no integer that a schema admits unless it is one.
fn around(number: Number) -> Bounds<Number> {
    closed(number, number).into_iter().filter_map(widened).collect()
}

fn is_small_integer(number: Number) -> bool {
    number.as_i64().is_some() && number.is_short()
}

/// Whether Qdrant might read each as a UUID: 32 digits, with or without hyphens, braces or a prefix.
fn are_uuids(texts: &[&str]) -> bool {
    let is_uuid = |text: &&str| {
        let digits = text.trim_start_matches("urn:uuid:").replace(['-', '{', '}'], "");
        digits.len() == 32 && digits.chars().all(|digit| digit.is_ascii_hexdigit())
    };
    !texts.is_empty() && texts.iter().all(is_uuid)
}

fn readable(number: Number) -> Result<Number, Refusal> {
    let remedy = "use at most 15 digits or use the `qdrant` layout";
    number
        .is_short()
        .then_some(number)
        .ok_or(Refusal::new("Qdrant would round this number", remedy))
}
