//! Queries on an index that nobody rewrites. The schema says what the documents hold, and the
//! mapping what the engine made of that.

use std::ops::Bound::{Excluded, Included, Unbounded};
use std::ops::{Range, RangeInclusive};

use filterc::columns::{ColumnType, Set, Values, narrow};
use filterc::plan::{Check, Refusal, Specialized, Test, Tree};
use filterc::schema::{Field, Schema, TimestampFormat, ValueType};
use filterc::{Canonical, DocumentError, Error, Filter, Scalar, ScalarRef};
use filterc_backend::options::file;
use filterc_backend::{Compiler, Query, Setup, check_size, named_operand_bytes, superset};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::clause::{self, Clause};
use crate::mapping::{Indexed, MappedType, Mapping, of_width};
use crate::untyped;

/// Lucene refuses a longer term.
const MAX_KEYWORD_BYTES: usize = 32_766;
/// The longest timestamp that a schema can declare.
const TIMESTAMP_CHARS: u64 = 32;
/// Here a stored integer may have been rounded to a double on the other side of an operand.
const ROUNDED: RangeInclusive<f64> = 9_007_199_254_740_992.0..=9_223_372_036_854_775_808.0;
const DERIVED: &str = "use `opensearch`";
const CAVEAT: &str =
    "In a vector search the filter belongs inside `knn`; beside it, hits are lost.";

#[derive(Deserialize)]
pub struct Native {
    #[serde(deserialize_with = "file")]
    schema: Schema,
    #[serde(deserialize_with = "file")]
    mapping: Mapping,
    payload_key: Option<String>,
    max_clauses: usize,
}

impl Native {
    fn path(&self, field: &str) -> String {
        self.payload_key.as_ref().map_or_else(|| field.to_owned(), |key| format!("{key}.{field}"))
    }

    fn literal(&self, test: &Test, holds: bool) -> Result<Clause, Refusal> {
        let untyped =
            Refusal::new("the schema gives it no type", "declare one, or use `opensearch`");
        let Specialized { field: declared, check } =
            test.specialize(&self.schema).ok_or(untyped)?;
        let path = self.path(test.field());
        let passes = match &check {
            None => Tree::Constant(false),
            Some(Check::Exists) => self.exists(&path, declared)?,
            // One `range` wants one item of a list to meet both bounds. Overlooking a list that
            // breaks the schema would let it pass a negation.
            Some(check) => {
                let indexed = self.mapping.indexed(&path)?;
                let sides = check.sides(declared.may_be_list() || !holds);
                let sides = sides.iter().map(|side| passes(&indexed, declared.value_type(), side));
                Tree::all(sides.collect::<Result<Vec<_>, _>>()?)
            }
        };
        Ok(if holds {
            passes
        } else {
            Tree::any([passes, self.misfits_that_may_pass(test, declared)?]).negated()
        })
    }

    /// The records that break the schema in a way that the index still shows.
    fn misfits_that_may_pass(&self, test: &Test, declared: &Field) -> Result<Clause, Refusal> {
        let path = self.path(test.field());
        let indexed = self.mapping.indexed(&path)?;
        let (wider_type, was_dropped) = match indexed.mapped_type {
            MappedType::Keyword { .. } => (ValueType::String, Tree::Constant(false)),
            // With the index setting `ignore_malformed`, the engine notes what it could not read.
            MappedType::Double => (ValueType::Number, clause::terms("_ignored", &[path.into()])),
            _ => (declared.value_type(), clause::terms("_ignored", &[path.into()])),
        };
        let Check::OneOf(values) = test.check() else { return Ok(was_dropped) };
        let is_stray = |value: &&Scalar| {
            wider_type.admits(value.as_ref()) && !declared.value_type().admits(value.as_ref())
        };
        let strays: Vec<_> = values.iter().filter(is_stray).map(|value| json!(value)).collect();
        Ok(Tree::any([clause::terms(&indexed.path, &strays), was_dropped]))
    }

    fn exists(&self, path: &str, declared: &Field) -> Result<Clause, Refusal> {
        if declared.may_be_null() {
            return Err(Refusal::new("OpenSearch takes null and [] for a missing field", DERIVED));
        } else if path.contains('*') {
            return Err(Refusal::new("OpenSearch takes * in its name for a wildcard", DERIVED));
        }
        let mapped_type = self.mapping.indexed(path)?.mapped_type;
        if longest(mapped_type, declared.value_type()).is_some() && !self.mapping.is_text(path) {
            return Err(LONG_STRINGS);
        }
        Ok(clause::exists(path))
    }
}

const LONG_STRINGS: Refusal = Refusal::new(
    "`ignore_above` leaves long strings out of the index",
    "reindex it as a keyword without that, or use `opensearch`",
);

/// The length above which values of this type are left out, if any are.
fn longest(mapped_type: MappedType, declared: ValueType) -> Option<u64> {
    let MappedType::Keyword { longest } = mapped_type else { return None };
    longest.filter(|&units| units < TIMESTAMP_CHARS || !matches!(declared, ValueType::Timestamp(_)))
}

fn passes(indexed: &Indexed, declared: ValueType, check: &Check) -> Result<Clause, Refusal> {
    let column_type = match (indexed.mapped_type, declared) {
        (MappedType::Keyword { .. }, ValueType::String | ValueType::Timestamp(_)) => {
            ColumnType::Text
        }
        (MappedType::Date, ValueType::Timestamp(format)) => ColumnType::Timestamp(format),
        (MappedType::Integer { .. }, ValueType::Integer) => ColumnType::Int64,
        (MappedType::Double, ValueType::Integer | ValueType::Number) => ColumnType::Float64,
        (MappedType::Boolean, ValueType::Boolean) => ColumnType::Boolean,
        (
            MappedType::Integer { .. } | MappedType::Float,
            ValueType::Integer | ValueType::Number,
        ) => {
            let remedy = "reindex it as a double, or use `opensearch`";
            return Err(Refusal::new("its mapped type has rounded the stored numbers", remedy));
        }
        _ => return Err(Refusal::new("its mapped type is not the declared one", DERIVED)),
    };
    if declared == ValueType::Number && check.operands().into_iter().any(is_rounded) {
        return Err(Refusal::new("a double rounds the integers of this size", DERIVED));
    }
    let path = &indexed.path;
    match (narrow(check, column_type).values(), indexed.mapped_type) {
        (Some(Values::Text(set)), mapped_type) => {
            let is_indexed = |units| match &set {
                Set::OneOf(texts) => texts.iter().all(|t| t.encode_utf16().count() as u64 <= units),
                Set::Between(..) => false,
            };
            let is_exact = longest(mapped_type, declared).is_none_or(is_indexed);
            is_exact.then(|| within(path, set)).ok_or(LONG_STRINGS)
        }
        (Some(Values::Boolean(set)), _) => Ok(within(path, set)),
        (Some(Values::Integer(set)), MappedType::Integer { bits }) => Ok(integers(path, set, bits)),
        (Some(Values::Float(set)), _) => Ok(within(path, set.with_both_zeros())),
        (Some(Values::Instant(periods)), _) => {
            let periods = periods.into_iter().map(|period| during(path, period));
            periods.collect::<Result<Vec<_>, _>>().map(Tree::any)
        }
        _ => Ok(Tree::Constant(false)),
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

/// An operand outside the mapped type is an error to the engine.
fn integers(path: &str, set: Set<i64>, bits: u32) -> Clause {
    let held = of_width(bits);
    match set {
        Set::OneOf(mut values) => {
            values.retain(|value| held.contains(value));
            within(path, Set::OneOf(values))
        }
        Set::Between(Included(first), _) if first > *held.end() => Tree::Constant(false),
        Set::Between(_, Included(last)) if last < *held.start() => Tree::Constant(false),
        Set::Between(lower, upper) => {
            let clamped = |edge: i64| edge.clamp(*held.start(), *held.end());
            within(path, Set::Between(lower.map(clamped), upper.map(clamped)))
        }
    }
}

fn during(path: &str, period: Range<i64>) -> Result<Clause, Refusal> {
    if period.start % 1000 != 0 || period.end % 1000 != 0 {
        let remedy = "reindex it as a keyword, or use `opensearch`";
        return Err(Refusal::new("a mapped date keeps only milliseconds", remedy));
    }
    let bounds =
        json!({"format": "epoch_millis", "gte": period.start / 1000, "lt": period.end / 1000});
    Ok(clause::range(path, bounds))
}

/// Whether the engine indexes the value as it is.
fn keeps(mapped_type: MappedType, value: ScalarRef<'_>) -> bool {
    match (mapped_type, value) {
        (MappedType::Keyword { longest }, ScalarRef::String(text)) => {
            longest.is_some() || text.len() <= MAX_KEYWORD_BYTES
        }
        (MappedType::Date, ScalarRef::String(text)) => TimestampFormat::of(text).is_some(),
        (MappedType::Integer { bits }, ScalarRef::Number(number)) => {
            number.as_i64().is_some_and(|integer| of_width(bits).contains(&integer))
        }
        (MappedType::Float, _) => ColumnType::Float32.holds(value),
        (MappedType::Double, _) => ColumnType::Float64.holds(value),
        (MappedType::Boolean, _) => ColumnType::Boolean.holds(value),
        _ => false,
    }
}

impl Compiler for Native {
    fn query(&self, filter: &Filter) -> Result<Query, Error> {
        let plan = filter.plan();
        // Each time on a mapped date is a clause of its own, with the name in it.
        let is_date = |test: &Test| {
            self.mapping
                .indexed(&self.path(test.field()))
                .is_ok_and(|field| field.mapped_type == MappedType::Date)
        };
        check_size(&plan, |test| if is_date(test) { 32 * named_operand_bytes(test) } else { 0 })?;
        let tree = plan.translate(|test, holds| self.literal(test, holds))?;
        clause::query(&plan, tree, self.max_clauses)
    }

    fn superset(&self, filter: &Filter) -> Result<Query, Error> {
        let plan = filter.plan();
        let untyped = |test: &Test, holds| {
            let path = self.path(test.field());
            match self.mapping.indexed(&path) {
                Ok(indexed) => untyped::may_pass(&path, &indexed, test.check(), holds),
                Err(_) => Tree::Constant(true),
            }
        };
        let literal =
            |test, holds| self.literal(test, holds).unwrap_or_else(|_| untyped(test, holds));
        superset(&plan, literal, |tree| clause::query(&plan, tree, self.max_clauses))
    }

    fn setup(&self, _: &str, _: &Filter) -> Setup {
        Setup::default().with_caveat(CAVEAT)
    }

    fn derive(&self, document: &Canonical) -> Result<Option<Value>, DocumentError> {
        for field in document.fields() {
            let indexed = self.mapping.indexed(&self.path(field.name()));
            if indexed.is_ok_and(|Indexed { mapped_type, .. }| {
                !field.values().into_iter().all(|value| keeps(mapped_type, value))
            }) {
                let problem = "holds a value that its mapped type would round, convert or reject";
                return Err(DocumentError::new(field.name(), problem));
            }
        }
        Ok(None)
    }
}
