//! Queries on an index that nobody rewrites. The schema says what the documents hold, and the
//! mapping what the engine made of that.

use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::ops::{Range, RangeInclusive};

use filterc::columns::{ColumnType, Set, Values, narrow};
use filterc::plan::{Check, Test};
use filterc::schema::{Field, Schema, TimestampFormat, ValueType};
use filterc::{Canonical, DocumentError, Error, Filter, Scalar, ScalarRef};
use serde::Serialize;
use serde_json::{Value, json};

use super::clause::{self, Clause};
use super::mapping::{Indexed, Kind, Mapping};
use crate::target::Compiler;
use crate::tree::{Refusal, Tree};
use crate::{Query, Setup};

/// Lucene refuses a longer term.
const MAX_KEYWORD_BYTES: usize = 32_766;
/// The longest timestamp that a schema can declare.
const TIMESTAMP_CHARS: u64 = 32;
/// Here a stored integer may have been rounded to a double on the other side of an operand.
const ROUNDED: RangeInclusive<f64> = 9_007_199_254_740_992.0..=9_223_372_036_854_775_808.0;
const DERIVED: &str = "use `opensearch`";
const CAVEAT: &str =
    "In a vector search the filter belongs inside `knn`; beside it, hits are lost.";

pub struct Native {
    pub schema: Schema,
    pub mapping: Mapping,
    /// Empty, or the path to the metadata and a dot.
    pub prefix: String,
    pub max_clauses: usize,
}

impl Native {
    fn test(&self, test: &Test) -> Result<Clause, Refusal> {
        let declared = (self.schema.field(test.field()))
            .filter(|field| field.value_type() != ValueType::Any)
            .ok_or(("the schema gives it no type", "declare one, or use `opensearch`"))?;
        let path = format!("{}{}", self.prefix, test.field());
        let Some(check) = possible(test.check(), declared.value_type()) else {
            return Ok(Tree::FALSE);
        };
        if check == Check::Exists {
            return self.exists(&path, declared);
        }
        let indexed = self.mapping.indexed(&path)?;
        // One `range` wants one item of a list to meet both bounds.
        let sides = check.sides(declared.may_be_list());
        let sides = sides.iter().map(|side| passes(&indexed, declared.value_type(), side));
        sides.collect::<Result<Vec<_>, _>>().map(Tree::all)
    }

    fn exists(&self, path: &str, declared: &Field) -> Result<Clause, Refusal> {
        if declared.may_be_null() {
            return Err(("OpenSearch takes null and [] for a missing field", DERIVED));
        } else if path.contains('*') {
            return Err(("OpenSearch takes * in its name for a wildcard", DERIVED));
        }
        let kind = self.mapping.indexed(path)?.kind;
        if longest(kind, declared.value_type()).is_some() && !self.mapping.is_text(path) {
            return Err(LONG_STRINGS);
        }
        Ok(clause::exists(path))
    }
}

const LONG_STRINGS: Refusal = (
    "`ignore_above` leaves long strings out of the index",
    "reindex it as a keyword without that, or use `opensearch`",
);

/// The check without the operands that no value of this type can meet, which the engine would convert.
fn possible(check: &Check, declared: ValueType) -> Option<Check> {
    match check {
        Check::OneOf(values) => {
            let admitted = values.iter().filter(|value| declared.admits(value.as_ref())).cloned();
            Some(Vec::from_iter(admitted)).filter(|values| !values.is_empty()).map(Check::OneOf)
        }
        Check::Range(range) if Some(range.scalar_type()) != declared.scalar_type() => None,
        other => Some(other.clone()),
    }
}

/// The length above which values of this type are left out, if any are.
fn longest(kind: Kind, declared: ValueType) -> Option<u64> {
    let Kind::Keyword { longest } = kind else { return None };
    longest.filter(|&units| units < TIMESTAMP_CHARS || !matches!(declared, ValueType::Timestamp(_)))
}

fn passes(indexed: &Indexed, declared: ValueType, check: &Check) -> Result<Clause, Refusal> {
    let column_type = match (indexed.kind, declared) {
        (Kind::Keyword { .. }, ValueType::String | ValueType::Timestamp(_)) => ColumnType::Text,
        (Kind::Date, ValueType::Timestamp(format)) => ColumnType::Timestamp(format),
        (Kind::Integer { .. }, ValueType::Integer) => ColumnType::Int64,
        (Kind::Double, ValueType::Integer | ValueType::Number) => ColumnType::Float64,
        (Kind::Boolean, ValueType::Boolean) => ColumnType::Boolean,
        (Kind::Integer { .. } | Kind::Float, ValueType::Integer | ValueType::Number) => {
            let remedy = "reindex it as a double, or use `opensearch`";
            return Err(("its mapped type has rounded the stored numbers", remedy));
        }
        _ => return Err(("its mapped type is not the declared one", DERIVED)),
    };
    if declared == ValueType::Number && check.operands().into_iter().any(is_rounded) {
        return Err(("a double rounds the integers of this size", DERIVED));
    }
    let path = &indexed.path;
    match (narrow(check, column_type).values(), indexed.kind) {
        (Some(Values::Text(set)), kind) => {
            let is_indexed = |units| match &set {
                Set::OneOf(texts) => texts.iter().all(|t| t.encode_utf16().count() as u64 <= units),
                Set::Between(..) => false,
            };
            let is_exact = longest(kind, declared).is_none_or(is_indexed);
            is_exact.then(|| within(path, set)).ok_or(LONG_STRINGS)
        }
        (Some(Values::Boolean(set)), _) => Ok(within(path, set)),
        (Some(Values::Integer(set)), Kind::Integer { bits }) => Ok(integers(path, set, bits)),
        (Some(Values::Float(set)), _) => Ok(within(path, with_both_zeros(set))),
        (Some(Values::Instant(periods)), _) => {
            let periods = periods.into_iter().map(|period| during(path, period));
            periods.collect::<Result<Vec<_>, _>>().map(Tree::any)
        }
        _ => Ok(Tree::FALSE),
    }
}

fn is_rounded(operand: &Scalar) -> bool {
    matches!(operand, Scalar::Number(number) if ROUNDED.contains(&number.to_f64().abs()))
}

fn within<T: Serialize>(path: &str, set: Set<T>) -> Clause {
    let edge = |bound, [inclusive, exclusive]: [&'static str; 2]| match bound {
        Included(value) => Some((inclusive, json!(value))),
        Excluded(value) => Some((exclusive, json!(value))),
        Unbounded => None,
    };
    match set {
        Set::OneOf(values) => clause::terms(path, &Vec::from_iter(values.iter().map(|v| json!(v)))),
        Set::Between(lower, upper) => {
            let edges = [edge(lower, ["gte", "gt"]), edge(upper, ["lte", "lt"])];
            clause::range(path, edges.into_iter().flatten().collect())
        }
    }
}

fn of_width(bits: u32) -> RangeInclusive<i64> {
    i64::MIN >> (64 - bits)..=i64::MAX >> (64 - bits)
}

/// An operand outside the mapped type is an error to the engine.
fn integers(path: &str, set: Set<i64>, bits: u32) -> Clause {
    let (held, or) = (of_width(bits), |edge: Bound<i64>, open| match edge {
        Included(edge) => edge,
        _ => open,
    });
    match set {
        Set::OneOf(values) => {
            within(path, Set::OneOf(values.into_iter().filter(|n| held.contains(n)).collect()))
        }
        Set::Between(lower, upper)
            if or(lower, i64::MIN) > *held.end() || or(upper, i64::MAX) < *held.start() =>
        {
            Tree::FALSE
        }
        Set::Between(lower, upper) => {
            let clamped = |edge: i64| edge.clamp(*held.start(), *held.end());
            within(path, Set::Between(lower.map(clamped), upper.map(clamped)))
        }
    }
}

/// To the engine, a stored -0.0 lies below 0.
fn with_both_zeros(set: Set<f64>) -> Set<f64> {
    match set {
        Set::OneOf(values) if values.contains(&0.0) => Set::OneOf([values, vec![-0.0]].concat()),
        Set::Between(Included(0.0), upper) => Set::Between(Included(-0.0), upper),
        other => other,
    }
}

fn during(path: &str, period: Range<i64>) -> Result<Clause, Refusal> {
    if period.start % 1000 != 0 || period.end % 1000 != 0 {
        let remedy = "reindex it as a keyword, or use `opensearch`";
        return Err(("a mapped date keeps only milliseconds", remedy));
    }
    let (start, end) = (period.start / 1000, period.end / 1000);
    Ok(clause::range(path, json!({"format": "epoch_millis", "gte": start, "lt": end})))
}

/// Whether the engine indexes the value as it is.
fn keeps(kind: Kind, value: ScalarRef<'_>) -> bool {
    match (kind, value) {
        (Kind::Keyword { longest }, ScalarRef::String(text)) => {
            longest.is_some() || text.len() <= MAX_KEYWORD_BYTES
        }
        (Kind::Date, ScalarRef::String(text)) => TimestampFormat::of(text).is_some(),
        (Kind::Integer { bits }, ScalarRef::Number(number)) => {
            number.as_i64().is_some_and(|integer| of_width(bits).contains(&integer))
        }
        (Kind::Float, _) => ColumnType::Float32.holds(value),
        (Kind::Double, _) => ColumnType::Float64.holds(value),
        (Kind::Boolean, _) => ColumnType::Boolean.holds(value),
        _ => false,
    }
}

impl Compiler for Native {
    fn query(&self, filter: &Filter) -> Result<Query, Error> {
        let plan = filter.plan();
        let tree = Tree::of(&plan, |test, holds| Ok(clause::signed(self.test(test)?, holds)))?;
        clause::query(&plan, tree, self.max_clauses)
    }

    fn setup(&self, _: &str, _: &Filter) -> Setup {
        Setup::default().with_caveat(CAVEAT)
    }

    fn derive(&self, document: &Canonical) -> Result<Option<Value>, DocumentError> {
        for field in document.fields() {
            let indexed = self.mapping.indexed(&format!("{}{}", self.prefix, field.name()));
            if indexed.is_ok_and(|Indexed { kind, .. }| {
                !field.values().into_iter().all(|value| keeps(kind, value))
            }) {
                let problem = "holds a value that its mapped type would round, convert or reject";
                return Err(DocumentError::new(field.name(), problem));
            }
        }
        Ok(None)
    }
}
