//! Plain Qdrant filters over a payload that nobody rewrites.

use std::ops::Bound;
use std::sync::Arc;

use filterc::columns::{ColumnType, Set, Values, narrow};
use filterc::plan::{Check, Test};
use filterc::schema::{Field, Schema, TimestampFormat, ValueType};
use filterc::{Error, Filter, Number, Scalar, ScalarRef};

use crate::clause::{Bounds, Clause, Predicate};
use crate::{IndexType, PayloadIndex, QdrantFilter};

/// Qdrant compares numbers as `f64`, which holds every integer up to here.
const MAX_INTEGER: i64 = (1 << 53) - 1;

/// Compiles filters for an existing collection, given what its fields hold.
///
/// The result is exact on points that obey the schema. What Qdrant cannot do exactly, such as a
/// range over free text, fails with `not_expressible`.
#[derive(Clone, Debug)]
pub struct Native {
    schema: Schema,
    parent: Option<String>,
}

/// Why a test cannot be compiled, and what would help besides the derived layout.
type Refusal = (&'static str, &'static str);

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
        let plan = filter.plan();
        let leaf = |test: &Test| {
            self.test(test).map_err(|(reason, remedy)| {
                plan.not_expressible(test, reason, &format!("{remedy}use the `qdrant` layout"))
            })
        };
        QdrantFilter::translate(&plan, leaf)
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
            return Err(("Qdrant cannot address a key with a quote or a backslash", ""));
        }
        let is_plain =
            field.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'));
        let quote = if is_plain { "" } else { "\"" };
        let parent = self.parent.as_ref().map(|parent| format!("{parent}.")).unwrap_or_default();
        Ok(format!("{parent}{quote}{field}{quote}"))
    }

    fn test(&self, test: &Test) -> Result<Clause, Refusal> {
        let key: Arc<str> = self.key(test.field())?.into();
        let field = self
            .schema
            .field(test.field())
            .ok_or(("the schema does not declare it", "declare it or "))?;
        let Some(scalar_type) = field.value_type().scalar_type() else {
            return Err(("it may hold several types", "declare one type or "));
        };
        match test.check() {
            Check::Exists if field.may_be_null() => {
                Err(("Qdrant takes null and [] for a missing field", ""))
            }
            Check::Exists => Ok(Clause::IsEmpty(key).negated()),
            Check::OneOf(values) => one_of(&key, field.value_type(), values),
            Check::Range(range) if range.scalar_type() != scalar_type => {
                Ok(Clause::constant(false))
            }
            range @ Check::Range(_) => within(&key, field, range),
        }
    }
}

fn one_of(key: &Arc<str>, value_type: ValueType, values: &[Scalar]) -> Result<Clause, Refusal> {
    let on_key = |predicate| Clause::Field(Arc::clone(key), predicate);
    let (mut clauses, mut keywords) = (Vec::new(), Vec::new());
    for value in values.iter().map(Scalar::as_ref).filter(|value| value_type.admits(*value)) {
        match (value, value_type) {
            (ScalarRef::String(text), ValueType::Timestamp(format)) => {
                clauses.extend(
                    format
                        .parse(text)
                        .map(|at| on_key(Predicate::Instants(Bounds::closed(at, at)))),
                );
            }
            (ScalarRef::String(text), _) => keywords.push(text.to_owned()),
            // A range, because `match` takes no float and finds a stored 1.0 only with an index.
            (ScalarRef::Number(number), _) => {
                let number = readable(number)?;
                clauses.push(on_key(Predicate::Range(Bounds::closed(number, number))));
            }
            (ScalarRef::Bool(value), _) => clauses.push(on_key(Predicate::Bool(value))),
        }
    }
    if !keywords.is_empty() {
        clauses.push(on_key(Predicate::Keywords(keywords)));
    }
    Ok(Clause::any(clauses))
}

fn within(key: &Arc<str>, field: &Field, check: &Check) -> Result<Clause, Refusal> {
    let side = |check: &Check| match (field.value_type(), check) {
        (ValueType::Timestamp(format), _) => Ok(stretch(key, check, ColumnType::Timestamp(format))),
        (ValueType::Integer, _) => Ok(stretch(key, check, ColumnType::Int64)),
        (ValueType::Number, Check::Range(range)) => numbers(key, range.lower(), range.upper()),
        _ => Err(("Qdrant cannot order free text", "declare a timestamp format or ")),
    };
    // Qdrant wants one item of a list to meet both bounds.
    let sides = check.sides(field.may_be_list());
    sides.iter().map(|check| side(check)).collect::<Result<Vec<_>, _>>().map(Clause::all)
}

fn stretch(key: &Arc<str>, check: &Check, column_type: ColumnType) -> Clause {
    let or = |edge: &Bound<i64>, open| if let Bound::Included(edge) = edge { *edge } else { open };
    match &narrow(check, column_type).values() {
        Some(Values::Integer(Set::Between(first, last))) => Clause::integers(
            key,
            or(first, i64::MIN).max(-MAX_INTEGER),
            or(last, i64::MAX).min(MAX_INTEGER),
        ),
        Some(Values::Instant(periods)) => Clause::any(periods.iter().map(|period| {
            let lt = Some(period.end).filter(|end| *end != TimestampFormat::INSTANTS.end);
            let is_needed = period.start != TimestampFormat::INSTANTS.start || lt.is_none();
            let bounds = Bounds { gte: is_needed.then_some(period.start), lt, ..Bounds::NONE };
            Clause::Field(Arc::clone(key), Predicate::Instants(bounds))
        })),
        _ => Clause::constant(false),
    }
}

type Edge<'a> = Bound<ScalarRef<'a>>;

fn numbers(key: &Arc<str>, lower: Edge<'_>, upper: Edge<'_>) -> Result<Clause, Refusal> {
    let split = |edge| match edge {
        Bound::Excluded(ScalarRef::Number(bound)) => {
            readable(bound).map(|bound| (Some(bound), None))
        }
        Bound::Included(ScalarRef::Number(bound)) => {
            readable(bound).map(|bound| (None, Some(bound)))
        }
        _ => Ok((None, None)),
    };
    let ((gt, gte), (lt, lte)) = (split(lower)?, split(upper)?);
    Ok(Clause::Field(Arc::clone(key), Predicate::Range(Bounds { gt, gte, lt, lte })))
}

fn readable(number: Number) -> Result<Number, Refusal> {
    let refusal = ("Qdrant would round this number", "use at most 15 digits or ");
    number.is_short().then_some(number).ok_or(refusal)
}
