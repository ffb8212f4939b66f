//! A payload derived from the metadata, on which Qdrant can run the whole language.
//!
//! ```json
//! "filterc_v1": {
//!   "tokens": ["$40", "date", "date.'2024-03-01"],
//!   "order": {"date": [1421474046612]}
//! }
//! ```
//!
//! One keyword index on `tokens` serves existence and equality for all fields. One integer index
//! on `order.<field>` serves that field's ranges.

mod order;

use std::sync::Arc;

use filterc::derived::{digits, tokens};
use filterc::plan::{Check, Plan, Test, Tree};
use filterc::schema::Schema;
use filterc::{Canonical, DocumentError, Error, Filter, limits};
use filterc_backend::{check_size, named_operand_bytes};
use serde_json::{Map, Value, json};

use crate::clause::{Condition, Predicate, on_key};
use crate::{IndexType, PayloadIndex, QdrantFilter};

/// The layout that stores a derived payload beside your own. It is exact for every filter whose
/// string range bounds fit [`max_bound_bytes`](Self::max_bound_bytes).
#[derive(Clone, Debug)]
pub struct Derived {
    max_bound_bytes: usize,
    schema: Schema,
}

impl Default for Derived {
    fn default() -> Self {
        Self::new()
    }
}

impl Derived {
    /// The payload key of the derived data. It carries the version of the format.
    pub const KEY: &str = "filterc_v1";
    /// Enough for a UUID, and for a timestamp with nanoseconds and an offset.
    pub const DEFAULT_BOUND_BYTES: usize = 40;

    /// The layout with its default settings.
    pub fn new() -> Self {
        Self { max_bound_bytes: Self::DEFAULT_BOUND_BYTES, schema: Schema::default() }
    }

    /// Sets the longest string that a range may have as a bound, up to the language's 256 bytes.
    /// So much of each stored string is encoded, at about three bytes of payload a byte.
    ///
    /// Write and compile with the same setting; [`unencoded`](Self::unencoded) finds points
    /// written with another.
    #[must_use]
    pub fn max_bound_bytes(self, bytes: usize) -> Self {
        Self { max_bound_bytes: bytes.min(limits::BOUND_BYTES), ..self }
    }

    /// Emits simpler filters, which may leave out points that break the schema. It does not change the payload.
    #[must_use]
    pub fn schema(self, schema: Schema) -> Self {
        Self { schema, ..self }
    }

    /// The value to store under [`KEY`](Self::KEY), at the top level of a point's payload.
    pub fn encode(&self, metadata: &Canonical) -> Value {
        let mut tokens = vec![tokens::marker(self.max_bound_bytes)];
        let mut order = Vec::new();
        for field in metadata.fields() {
            tokens.extend(tokens::of_field(field));
            let integers = order::encode(field, self.max_bound_bytes);
            if !integers.is_empty() {
                order.push((order_name(field.name()), Value::from(integers)));
            }
        }
        // Sorted, so that the text does not depend on how maps are ordered.
        order.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        json!({"order": Map::from_iter(order), "tokens": tokens})
    }

    /// A whole payload: the metadata's own fields, and the derived data beside them. Fails if the
    /// metadata has a field named [`KEY`](Self::KEY) itself.
    pub fn payload(&self, metadata: &Canonical) -> Result<Value, DocumentError> {
        let mut payload = metadata.as_value().as_object().cloned().unwrap_or_default();
        match payload.insert(Self::KEY.to_owned(), self.encode(metadata)) {
            Some(_) => Err(DocumentError::new(Self::KEY, "is reserved for the derived payload")),
            None => Ok(payload.into()),
        }
    }

    /// The payload indexes to create: one for all equality and existence tests, and one for each
    /// field that ranges are used on. Without its index a test is slower, but still exact.
    pub fn indexes<'a>(
        &self,
        range_fields: impl IntoIterator<Item = &'a str>,
    ) -> Vec<PayloadIndex> {
        let tokens = PayloadIndex { field_name: tokens_key(), index_type: IndexType::Keyword };
        let order =
            |field| PayloadIndex { field_name: order_key(field), index_type: IndexType::Integer };
        [tokens].into_iter().chain(range_fields.into_iter().map(order)).collect()
    }

    /// The [`indexes`](Self::indexes) that this filter uses.
    pub fn indexes_for(&self, filter: &Filter) -> Vec<PayloadIndex> {
        let plan = filter.plan();
        let ranges = plan.tests().filter(|test| matches!(test.check(), Check::Range(_)));
        self.indexes(ranges.map(Test::field).collect::<std::collections::BTreeSet<_>>())
    }

    /// Compiles a filter. Fails with `not_expressible` if a range bound is too long.
    pub fn compile(&self, filter: &Filter) -> Result<QdrantFilter, Error> {
        let plan = filter.plan();
        check_size(&plan, query_bytes)?;
        let leaf =
            |test, holds| Ok::<_, Error>(self.test(&plan, test, holds)?.negated_unless(holds));
        let condition = plan.try_fold(leaf, Tree::all, Tree::any)?;
        let needs_marker = plan.needs_marker()
            || plan.literals().any(|(test, holds)| may_admit_prefix(test, holds));
        Ok(QdrantFilter::new(Tree::all(
            [condition].into_iter().chain(needs_marker.then(|| self.is_encoded())),
        )))
    }

    /// A filter for the points that lack the derived payload in this version and setting. Compiled
    /// filters leave those out, so its count should be zero.
    pub fn unencoded(&self) -> QdrantFilter {
        QdrantFilter(self.is_encoded().negated().into())
    }

    fn is_encoded(&self) -> Condition {
        any_token(vec![tokens::marker(self.max_bound_bytes)])
    }

    fn test(&self, plan: &Plan, test: &Test, holds: bool) -> Result<Condition, Error> {
        let field = test.field();
        match test.check() {
            Check::Exists => Ok(any_token(vec![tokens::presence(field)])),
            Check::OneOf(values) => Ok(any_token(
                values.iter().filter_map(|value| tokens::value(field, value.as_ref())).collect(),
            )),
            Check::Range(range) => {
                let lengths =
                    range.comparisons().filter_map(|(_, bound)| Some(bound.as_str()?.len()));
                if let Some(needed) = lengths.max().filter(|&bytes| bytes > self.max_bound_bytes) {
                    let reason = format!(
                        "the bound has {needed} bytes and the layout orders {}",
                        self.max_bound_bytes
                    );
                    let remedy = format!(
                        "encode and compile with `max_bound_bytes` (--max-bound-bytes) of {needed} or more"
                    );
                    return Err(plan.not_expressible(test, &reason, &remedy));
                }
                // Overlooking a list that breaks the schema would let it pass a negation.
                let may_be_list = !holds
                    || self.schema.field(field).is_none_or(|declared| declared.may_be_list());
                Ok(order::compile(&Arc::from(order_key(field)), range, may_be_list))
            }
        }
    }
}

/// A point that was written with a smaller setting has only the start of its text, which lies below
/// a bound that the whole may lie above.
fn may_admit_prefix(test: &Test, holds: bool) -> bool {
    let Check::Range(range) = test.check() else { return false };
    range
        .comparisons()
        .any(|(comparison, bound)| bound.as_str().is_some() && comparison.is_lower() != holds)
}

fn query_bytes(test: &Test) -> usize {
    const CONDITION_BYTES: usize = 100;
    match test.check() {
        // Once for a single value, and once for several.
        Check::Range(range) => {
            2 * digits::count_tests(range) * (CONDITION_BYTES + order_name(test.field()).len())
        }
        _ => named_operand_bytes(test),
    }
}

fn any_token(tokens: Vec<String>) -> Condition {
    on_key(&tokens_key().into(), Predicate::Keywords(tokens))
}

fn tokens_key() -> String {
    format!("{}.tokens", Derived::KEY)
}

fn order_key(field: &str) -> String {
    format!("{}.order.{}", Derived::KEY, order_name(field))
}

/// The field's name in characters that Qdrant's key paths allow: other bytes become `-` and hex.
fn order_name(field: &str) -> String {
    let escape = |byte: u8| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => char::from(byte).to_string(),
        _ => format!("-{byte:02x}"),
    };
    field.bytes().map(escape).collect()
}
