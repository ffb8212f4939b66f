//! Plain Qdrant filters over a payload that nobody rewrites.

mod field;
mod indexes;
mod untyped;

use filterc::plan::{Check, Refusal, Specialized, Test, Tree};
use filterc::schema::{Schema, ValueType};
use filterc::{Error, Filter};
use filterc_backend::{check_size, superset};

use crate::clause::Condition;
use crate::{IndexType, PayloadIndex, QdrantFilter};
use field::{DERIVED, PayloadField};
pub use indexes::ExistingIndexes;

/// Compiles filters for an existing collection, given what its fields hold.
///
/// The result is exact on points that obey the schema, and may leave out others. What Qdrant cannot
/// do exactly, such as a range over free text, fails with `not_expressible`.
#[derive(Clone, Debug)]
pub struct Native {
    pub(crate) schema: Schema,
    parent: Option<String>,
    pub(crate) existing: ExistingIndexes,
}

impl Native {
    /// A compiler for payloads that obey the schema.
    pub fn new(schema: Schema) -> Self {
        Self { schema, parent: None, existing: ExistingIndexes::default() }
    }

    /// The metadata lies under this payload key, in Qdrant's path syntax. LangChain uses `metadata`.
    #[must_use]
    pub fn under(self, key: impl Into<String>) -> Self {
        Self { parent: Some(key.into()), ..self }
    }

    /// Compiles a filter, or fails with `not_expressible`.
    pub fn compile(&self, filter: &Filter) -> Result<QdrantFilter, Error> {
        let plan = filter.plan();
        check_size(&plan, |test| self.query_bytes(test))?;
        plan.translate(|test, holds| self.literal(test, holds)).map(QdrantFilter::new)
    }

    /// A filter for the points that pass **and perhaps others**, so each hit must be checked. It
    /// needs no field to be declared.
    pub fn superset(&self, filter: &Filter) -> Result<QdrantFilter, Error> {
        let untyped = |test: &Test, holds| match self.key(test.field()) {
            Ok(key) => untyped::may_pass(key, test.check(), holds),
            Err(_) => Tree::Constant(true),
        };
        let literal =
            |test: &Test, holds| self.literal(test, holds).unwrap_or_else(|_| untyped(test, holds));
        superset(&filter.plan(), literal, |condition| Ok(QdrantFilter::new(condition)))
    }

    /// A filter for the points in which Qdrant sees no value of the declared type, or a list where
    /// none is declared, in a field that the filter tests. `None` if it tests no declared field.
    pub fn misfits(&self, filter: &Filter) -> Option<QdrantFilter> {
        let field = |name| Some(PayloadField::new(self.key(name).ok()?, self.schema.field(name)?));
        let fields = filter.fields().into_iter().filter_map(field);
        let all_fit = Tree::all(fields.map(|field| field.fits()));
        (all_fit != Tree::Constant(true)).then(|| QdrantFilter::new(all_fit.negated()))
    }

    /// Only plain strings share one condition.
    fn query_bytes(&self, test: &Test) -> usize {
        const CONDITION_BYTES: usize = 200;
        let is_text = self
            .schema
            .field(test.field())
            .is_some_and(|field| field.value_type() == ValueType::String);
        let operands = test.check().operands();
        let conditions =
            operands.iter().filter(|operand| !is_text || operand.as_str().is_none()).count();
        conditions * (CONDITION_BYTES + 2 * test.field().len())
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

    fn literal(&self, test: &Test, holds: bool) -> Result<Condition, Refusal> {
        let key = self.key(test.field())?;
        let untyped =
            Refusal::new("the schema gives it no type", "declare one or use the `qdrant` layout");
        let Specialized { field: declared, check } =
            test.specialize(&self.schema).ok_or(untyped)?;
        let compares_numbers =
            declared.value_type() == ValueType::Number && *test.check() != Check::Exists;
        if compares_numbers && self.existing.is_integer(&key) {
            return Err(Refusal::new(
                "its integer index leaves fractions out",
                "index it as a float",
            ));
        }
        let field = PayloadField::new(key, declared);
        let passes = match &check {
            Some(check) => field.passes(check)?,
            None => Tree::Constant(false),
        };
        Ok(if holds {
            field.surely(passes, check.as_ref())
        } else {
            field.fails(passes, test.check())
        })
    }
}
