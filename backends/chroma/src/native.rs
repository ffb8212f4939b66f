//! A `where` on a collection that nobody rewrites, given what its fields hold.

use std::cmp::Ordering;
use std::ops::Bound::Included;

use filterc::columns::{ColumnType, Set, Values, narrow};
use filterc::plan::{Check, Comparison, Range, Refusal, Specialized, Test, Tree};
use filterc::schema::{Field, Schema, TimestampFormat, ValueType};
use filterc::{Canonical, DocumentError, Error, Filter, Number, Scalar, ScalarRef};
use filterc_backend::{Compiler, Query, Setup};
use serde_json::{Map, Value, json};

use crate::predicate::{self, Operator, Where, predicate};
use crate::storable::{is_key, is_short_float, storable};

/// A range that Chroma cannot test becomes a list of its values, if it has no more than these.
const MAX_LISTED: i64 = 4_000;
const MICROS_PER_DAY: i64 = 86_400_000_000;
const DERIVED: &str = "use `chroma`";
const ROUNDED: Refusal =
    Refusal::new("Chroma would round this number", "keep to 15 digits, or use `chroma`");
const CAVEAT: &str =
    "Chroma's `upsert` keeps a field that the new version lacks, and filters still find it.";

pub struct Native(pub Schema);

impl Native {
    /// The `where` for the test itself. It can be negated if the test need not hold.
    fn test(&self, test: &Test, holds: bool) -> Result<Where, Refusal> {
        let key = test.field();
        let untyped = Refusal::new("the schema gives it no type", "declare one, or use `chroma`");
        let Specialized { field, check } = test.specialize(&self.0).ok_or(untyped)?;
        if !is_key(key) {
            return Err(Refusal::new("Chroma keeps this name for itself", DERIVED));
        }
        match &check {
            None => Ok(Tree::Constant(false)),
            Some(Check::Exists) => exists(key, field, holds),
            Some(Check::OneOf(values)) => one_of(key, field, values),
            Some(Check::Range(_)) if field.may_be_list() => {
                Err(Refusal::new("Chroma's ranges do not look into a list", DERIVED))
            }
            Some(check @ Check::Range(range)) => within(key, field, check, range, holds),
        }
    }
}

fn exists(key: &str, field: &Field, holds: bool) -> Result<Where, Refusal> {
    match field.value_type() {
        _ if field.may_be_null() => Err(Refusal::new("Chroma cannot store null or []", DERIVED)),
        ValueType::Boolean => one_of(key, field, &[false, true].map(Scalar::Bool)),
        ValueType::Integer | ValueType::Number if holds && !field.may_be_list() => Ok(Tree::any(
            [Comparison::AtLeast, Comparison::Below]
                .map(|side| predicate(key, Operator::Compares(side), 0)),
        )),
        _ => Err(Refusal::new("Chroma has no test for a missing key", DERIVED)),
    }
}

fn one_of(key: &str, field: &Field, values: &[Scalar]) -> Result<Where, Refusal> {
    let mut plain = Vec::new();
    let mut parts = Vec::new();
    for value in values.iter().map(Scalar::as_ref) {
        let mut as_items = vec![Value::from(value)];
        match value {
            ScalarRef::Number(number) if !number.is_short() => return Err(ROUNDED),
            ScalarRef::Number(number) if field.may_be_list() && !is_short_float(number) => {
                return Err(ROUNDED);
            }
            ScalarRef::Number(number) if number.as_i64().is_none() => {
                parts.push(compared(key, Operator::Equals, number));
            }
            ScalarRef::Number(number) => {
                plain.push(Value::from(value));
                // In a list, 1 and 1.0 differ.
                as_items.push(json!(number.to_f64()));
            }
            _ => plain.push(Value::from(value)),
        }
        if field.may_be_list() {
            parts.extend(as_items.into_iter().map(|item| predicate(key, Operator::Contains, item)));
        }
    }
    match <[Value; 1]>::try_from(plain) {
        Ok([only]) => parts.insert(0, predicate(key, Operator::Equals, only)),
        Err(several) if !several.is_empty() => {
            parts.insert(0, predicate(key, Operator::In, several))
        }
        Err(_) => {}
    }
    Ok(Tree::any(parts))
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

fn within(
    key: &str,
    field: &Field,
    check: &Check,
    range: &Range,
    holds: bool,
) -> Result<Where, Refusal> {
    match field.value_type() {
        ValueType::Integer | ValueType::Number if holds => {
            let side = |(sign, bound): (Comparison, &Scalar)| match bound {
                Scalar::Number(n) if n.is_short() => {
                    Ok(compared(key, Operator::Compares(sign), *n))
                }
                _ => Err(ROUNDED),
            };
            range.comparisons().map(side).collect::<Result<Vec<_>, _>>().map(Tree::all)
        }
        ValueType::Integer | ValueType::Number => {
            let listed = listed(check, field.value_type());
            one_of(
                key,
                field,
                &listed.ok_or(Refusal::new("Chroma cannot negate a range", DERIVED))?,
            )
        }
        declared => {
            let refusal = Refusal::new(
                "Chroma cannot order strings",
                "give a date two bounds, or use `chroma`",
            );
            one_of(key, field, &listed(check, declared).ok_or(refusal)?)
        }
    }
}

/// Every integer or date in a range, if they are few.
fn listed(check: &Check, declared: ValueType) -> Option<Vec<Scalar>> {
    let column_type = match declared {
        ValueType::Integer => ColumnType::Int64,
        ValueType::Timestamp(TimestampFormat::DATE) => ColumnType::Date,
        _ => return None,
    };
    let few =
        |first: i64, last: i64| (last.checked_sub(first)? < MAX_LISTED).then_some(first..=last);
    match narrow(check, column_type).values() {
        None => Some(Vec::new()),
        Some(Values::Integer(Set::Between(Included(first), Included(last)))) => {
            Some(few(first, last)?.map(|integer| Scalar::Number(integer.into())).collect())
        }
        Some(Values::Instant(periods)) => {
            let period = periods.first()?;
            let days = few(period.start / MICROS_PER_DAY, period.end / MICROS_PER_DAY - 1)?;
            let date = |day| Scalar::String(TimestampFormat::DATE.format(day * MICROS_PER_DAY));
            Some(days.map(date).collect())
        }
        _ => None,
    }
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
        let leaf = |test: &Test, holds| Ok(self.test(test, holds)?.negated_unless(holds));
        predicate::query(&plan, plan.translate(leaf)?)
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
