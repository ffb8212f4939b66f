//! Plain Qdrant filters over a payload that nobody rewrites.

use std::ops::Bound;
use std::sync::Arc;

use filterc::columns::{ColumnType, Set, Values, narrow};
use filterc::plan::{Check, Comparison, Refusal, Specialized, Test, Tree};
use filterc::schema::{Field, Schema, TimestampFormat, ValueType};
use filterc::{Error, Filter, Number, Scalar};

use crate::clause::{Clause, Condition, Predicate, closed, integers, on_key};
use crate::{IndexType, PayloadIndex, QdrantFilter};

/// Qdrant compares numbers as `f64`, which holds every integer up to here.
const MAX_INTEGER: i64 = (1 << 53) - 1;
const DERIVED: &str = "use the `qdrant` layout";

/// Compiles filters for an existing collection, given what its fields hold.
///
/// The result is exact on points that obey the schema. What Qdrant cannot do exactly, such as a
/// range over free text, fails with `not_expressible`.
#[derive(Clone, Debug)]
pub struct Native {
    schema: Schema,
    parent: Option<String>,
}

impl Native {
    /// A compiler for payloads that obey the schema.
    pub fn new(schema: Schema) -> Self {
        Self { schema, parent: None }
    }

    /// The metadata lies under this payload key, in Qdrant's path syntax. LangChain uses `metadata`.
    #[must_use]
    pub fn under(self, key: impl Into<String>) -> Self {
        Self { parent: Some(key.into()), ..self }
    }

    /// Compiles a filter, or fails with `not_expressible`.
    pub fn compile(&self, filter: &Filter) -> Result<QdrantFilter, Error> {
        let leaf = |test: &Test, holds| Ok(self.test(test)?.negated_unless(holds));
        filter.plan().translate(leaf).map(QdrantFilter::new)
    }

    /// The payload indexes for those of these fields that can be filtered.
    pub fn indexes<'a>(&self, fields: impl IntoIterator<Item = &'a str>) -> Vec<PayloadIndex> {
        let index = |name| {
            let index_type = match self.schema.field(name)?.value_type() {
                ValueType::String => IndexType::Keyword,
                ValueType::Timestamp(_) => IndexType::Datetime,
                ValueType::Integer => IndexType::Integer,
                ValueType::Number => IndexType::Float,
                ValueType::Boolean => IndexType::Bool,
                _ => return None,
            };
            Some(PayloadIndex { field_name: self.key(name).ok()?, index_type })
        };
        fields.into_iter().filter_map(index).collect()
    }

    fn key(&self, field: &str) -> Result<String, Refusal> {
        if field.contains(['"', '\\']) {
            return Err(Refusal::new(
                "Qdrant cannot address a key with a quote or a backslash",
                DERIVED,
            ));
        }
        let is_plain =
            field.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'));
        let quote = if is_plain { "" } else { "\"" };
        let parent = self.parent.as_ref().map(|parent| format!("{parent}.")).unwrap_or_default();
        Ok(format!("{parent}{quote}{field}{quote}"))
    }

    fn test(&self, test: &Test) -> Result<Condition, Refusal> {
        let key: Arc<str> = self.key(test.field())?.into();
        let untyped =
            Refusal::new("the schema gives it no type", "declare one or use the `qdrant` layout");
        let Specialized { field, check } = test.specialize(&self.schema).ok_or(untyped)?;
        match &check {
            None => Ok(Tree::Constant(false)),
            Some(Check::Exists) if field.may_be_null() => {
                Err(Refusal::new("Qdrant takes null and [] for a missing field", DERIVED))
            }
            Some(Check::Exists) => Ok(Tree::Not(Clause::IsEmpty(key))),
            Some(Check::OneOf(values)) => one_of(&key, field.value_type(), values),
            Some(range @ Check::Range(_)) => within(&key, field, range),
        }
    }
}

fn one_of(key: &Arc<str>, declared: ValueType, values: &[Scalar]) -> Result<Condition, Refusal> {
    let mut predicates = Vec::new();
    let mut keywords = Vec::new();
    for value in values {
        match (value, declared) {
            (Scalar::String(text), ValueType::Timestamp(format)) => {
                predicates.extend(format.parse(text).map(|at| Predicate::Instants(closed(at, at))));
            }
            (Scalar::String(text), _) => keywords.push(text.clone()),
            // A range, because `match` takes no float and finds a stored 1.0 only with an index.
            (Scalar::Number(number), _) => {
                predicates.push(Predicate::Range(closed(readable(*number)?, *number)))
            }
            (Scalar::Bool(value), _) => predicates.push(Predicate::Bool(*value)),
        }
    }
    predicates.extend((!keywords.is_empty()).then_some(Predicate::Keywords(keywords)));
    Ok(Tree::any(predicates.into_iter().map(|predicate| on_key(key, predicate))))
}

fn within(key: &Arc<str>, field: &Field, check: &Check) -> Result<Condition, Refusal> {
    let side = |check: &Check| match (field.value_type(), check) {
        (ValueType::Timestamp(format), _) => Ok(stretch(key, check, ColumnType::Timestamp(format))),
        (ValueType::Integer, _) => Ok(stretch(key, check, ColumnType::Int64)),
        (ValueType::Number, Check::Range(range)) => {
            let bounds =
                range.comparisons().filter_map(|(sign, bound)| Some((sign, bound.as_number()?)));
            let bounds = bounds.map(|(sign, bound)| Ok((sign, readable(bound)?)));
            Ok(on_key(key, Predicate::Range(bounds.collect::<Result<_, _>>()?)))
        }
        _ => Err(Refusal::new(
            "Qdrant cannot order free text",
            "declare a timestamp format or use the `qdrant` layout",
        )),
    };
    // Qdrant wants one item of a list to meet both bounds.
    let sides = check.sides(field.may_be_list());
    sides.iter().map(|check| side(check)).collect::<Result<Vec<_>, _>>().map(Tree::all)
}

fn stretch(key: &Arc<str>, check: &Check, column_type: ColumnType) -> Condition {
    match narrow(check, column_type).values() {
        Some(Values::Integer(Set::Between(first, last))) => {
            let first = if let Bound::Included(first) = first { first } else { i64::MIN };
            let last = if let Bound::Included(last) = last { last } else { i64::MAX };
            integers(key, first.max(-MAX_INTEGER), last.min(MAX_INTEGER))
        }
        Some(Values::Instant(periods)) => Tree::any(periods.iter().map(|period| {
            let has_end = period.end != TimestampFormat::INSTANTS.end;
            let has_start = period.start != TimestampFormat::INSTANTS.start || !has_end;
            let start = has_start.then_some((Comparison::AtLeast, period.start));
            let end = has_end.then_some((Comparison::Below, period.end));
            on_key(key, Predicate::Instants(start.into_iter().chain(end).collect()))
        })),
        _ => Tree::Constant(false),
    }
}

fn readable(number: Number) -> Result<Number, Refusal> {
    let refusal = Refusal::new(
        "Qdrant would round this number",
        "use at most 15 digits or use the `qdrant` layout",
    );
    number.is_short().then_some(number).ok_or(refusal)
}
