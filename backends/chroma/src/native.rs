//! A `where` on a collection that nobody rewrites, given what its fields hold.

use std::cmp::Ordering;

use filterc::columns::{ColumnType, Values, narrow};
use filterc::plan::{Check, Comparison, Range, Refusal, Specialized, Test, Tree};
use filterc::schema::{Field, Schema, TimestampFormat, ValueType};
use filterc::{Canonical, DocumentError, Error, Filter, Number, Scalar, ScalarType};
use filterc_backend::{Compiler, Query, Setup, superset};
use serde_json::{Map, Value, json};

use crate::predicate::{self, Operator, Where, predicate};
use crate::storable::{is_key, is_short_float, storable};

/// A range of dates becomes a list of its days, if it has no more than these.
const MAX_LISTED: i64 = 4_000;
const MICROS_PER_DAY: i64 = 86_400_000_000;
const DERIVED: &str = "use `chroma`";
const ROUNDED: Refusal =
    Refusal::new("Chroma would round this number", "keep to 15 digits, or use `chroma`");
const NO_KEY_TEST: Refusal = Refusal::new("Chroma has no test for a missing key", DERIVED);
const CAVEAT: &str =
    "Chroma's `upsert` keeps a field that the new version lacks, and filters still find it.";

pub struct Native(pub Schema);

impl Native {
    fn literal(&self, test: &Test, holds: bool) -> Result<Where, Refusal> {
        let key = test.field();
        let untyped = Refusal::new("the schema gives it no type", "declare one, or use `chroma`");
        let Specialized { field, check } = test.specialize(&self.0).ok_or(untyped)?;
        if !is_key(key) {
            return Err(Refusal::new("Chroma keeps this name for itself", DERIVED));
        }
        let is_rounded =
            |number: Number| !number.is_short() || (field.may_be_list() && !is_short_float(number));
        let mut numbers: Vec<_> =
            check.iter().flat_map(Check::operands).filter_map(Scalar::as_number).collect();
        if !holds && field.value_type() == ValueType::Integer {
            // A negation keeps its fractions, and one may be rounded to a stored integer.
            let operands = test.check().operands().into_iter().filter_map(Scalar::as_number);
            numbers.extend(operands.filter(|number| number.as_i64().is_none()));
        }
        if numbers.into_iter().any(is_rounded) {
            return Err(ROUNDED);
        }
        if !holds {
            // A record that breaks the schema may hold any operand, and in a list. Other negations
            // would need a test for a missing key, to tell such a record from one without the field.
            return match test.check() {
                Check::OneOf(values) => Ok(one_of(key, values, true).negated()),
                Check::Range(_) => Err(Refusal::new("Chroma cannot negate a range", DERIVED)),
                Check::Exists => Err(NO_KEY_TEST),
            };
        }
        match &check {
            None => Ok(Tree::Constant(false)),
            Some(Check::Exists) => exists(key, field),
            Some(Check::OneOf(values)) => Ok(one_of(key, values, field.may_be_list())),
            Some(check @ Check::Range(range)) => within(key, field, check, range),
        }
    }
}

/// True on at least the records on which the test holds, or on which it does not, whatever its field
/// holds. Only equality looks into a list, and nothing tells a list from a missing key.
fn may_pass(test: &Test, holds: bool) -> Where {
    match test.check() {
        Check::OneOf(values) if is_key(test.field()) => {
            let mut readable = values.clone();
            readable.retain(|value| value.as_number().is_none_or(is_short_float));
            if holds && readable.len() < values.len() {
                return Tree::Constant(true);
            }
            one_of(test.field(), &readable, true).negated_unless(holds)
        }
        _ => Tree::Constant(true),
    }
}

fn exists(key: &str, field: &Field) -> Result<Where, Refusal> {
    if field.may_be_null() {
        return Err(Refusal::new("Chroma cannot store null or []", DERIVED));
    }
    match field.value_type() {
        ValueType::Boolean => {
            Ok(one_of(key, &[false, true].map(Scalar::Bool), field.may_be_list()))
        }
        ValueType::Integer | ValueType::Number if !field.may_be_list() => {
            let sides = [Comparison::AtLeast, Comparison::Below];
            Ok(Tree::any(sides.map(|side| predicate(key, Operator::Compares(side), 0))))
        }
        _ => Err(NO_KEY_TEST),
    }
}

fn one_of(key: &str, values: &[Scalar], may_be_list: bool) -> Where {
    let is_float =
        |value: &Scalar| value.as_number().is_some_and(|number| number.as_i64().is_none());
    let mut parts = Vec::new();
    // A `$in` takes one type.
    for same_type in values.chunk_by(|a, b| a.scalar_type() == b.scalar_type()) {
        let (floats, plain): (Vec<_>, Vec<_>) = same_type.iter().partition(|value| is_float(value));
        match plain[..] {
            [] => {}
            [only] => parts.push(predicate(key, Operator::Equals, json!(only))),
            _ => parts.push(predicate(key, Operator::In, json!(plain))),
        }
        let floats = floats.into_iter().filter_map(Scalar::as_number);
        parts.extend(floats.map(|float| compared(key, Operator::Equals, float)));
    }
    for value in values.iter().filter(|_| may_be_list) {
        parts.push(predicate(key, Operator::Contains, json!(value)));
        // In a list, 1 and 1.0 differ.
        let integer = value.as_number().filter(|number| number.as_i64().is_some());
        parts.extend(integer.map(|integer| predicate(key, Operator::Contains, integer.to_f64())));
    }
    Tree::any(parts)
}

/// Against stored integers Chroma cuts an operand's fraction off. That misjudges one integer.
fn compared(key: &str, operator: Operator, number: Number) -> Where {
    let plain = predicate(key, operator, number);
    if number.as_i64().is_some() {
        return plain;
    }
    let cut = number.to_f64().trunc() as i64;
    let is_cut = predicate(key, Operator::Equals, cut);
    let accepts = |order| match operator {
        Operator::Compares(comparison) => comparison.accepts(order),
        _ => order == Ordering::Equal,
    };
    let is_found = accepts(Ordering::Equal);
    if is_found == accepts(Number::from(cut).cmp(&number)) {
        plain
    } else if is_found {
        Tree::all([plain, is_cut.negated()])
    } else {
        Tree::any([plain, is_cut])
    }
}

fn within(key: &str, field: &Field, check: &Check, range: &Range) -> Result<Where, Refusal> {
    if field.may_be_list() {
        return Err(Refusal::new("Chroma's ranges do not look into a list", DERIVED));
    }
    if range.scalar_type() == ScalarType::Number {
        let side = |(comparison, bound): (_, &Scalar)| {
            Some(compared(key, Operator::Compares(comparison), bound.as_number()?))
        };
        return Ok(Tree::all(range.comparisons().filter_map(side)));
    }
    let refusal =
        Refusal::new("Chroma cannot order strings", "give a date two bounds, or use `chroma`");
    let is_date = field.value_type() == ValueType::Timestamp(TimestampFormat::DATE);
    Ok(one_of(key, &is_date.then(|| days(check)).flatten().ok_or(refusal)?, false))
}

/// Every date in a range, if they are few.
fn days(check: &Check) -> Option<Vec<Scalar>> {
    let Some(Values::Instant(periods)) = narrow(check, ColumnType::Date).values() else {
        return Some(Vec::new());
    };
    let days = periods[0].start / MICROS_PER_DAY..periods[0].end / MICROS_PER_DAY;
    let date = |day| Scalar::String(TimestampFormat::DATE.format(day * MICROS_PER_DAY));
    (days.end - days.start <= MAX_LISTED).then(|| days.map(date).collect())
}

fn stored(document: &Canonical) -> Result<Map<String, Value>, DocumentError> {
    let field = |(key, value): (&String, &Value)| {
        Ok((key.clone(), storable(key, value).map_err(|why| DocumentError::new(key, why))?))
    };
    document.as_value().as_object().into_iter().flatten().map(field).collect()
}

impl Compiler for Native {
    fn query(&self, filter: &Filter) -> Result<Query, Error> {
        let plan = filter.plan();
        predicate::query(&plan, predicate::compile(&plan, |test, holds| self.literal(test, holds))?)
    }

    fn superset(&self, filter: &Filter) -> Result<Query, Error> {
        let plan = filter.plan();
        let literal =
            |test, holds| self.literal(test, holds).unwrap_or_else(|_| may_pass(test, holds));
        superset(&plan, literal, |tree| {
            predicate::check_variables(&plan, predicate::variables(&tree))?;
            predicate::query(&plan, tree)
        })
    }

    fn setup(&self, _: &str, _: &Filter) -> Setup {
        Setup::default().with_caveat(CAVEAT)
    }

    fn derive(&self, document: &Canonical) -> Result<Option<Value>, DocumentError> {
        stored(document).map(|_| None)
    }

    /// Chroma takes null for no metadata, and no empty object.
    fn own_fields(&self, document: &Canonical) -> Value {
        stored(document).ok().filter(|fields| !fields.is_empty()).into()
    }
}
