//! The conditions that say whose a document is.

use serde_json::Value;

use super::error::ScopeError;
use crate::ast::{Condition, Expr, Operator};
use crate::document::items;
use crate::wording::{excerpt, name, values};
use crate::{Filter, ScalarRef};

/// An `=` or `in` that the whole scope depends on.
///
/// For reading, one fitting item of a list is enough. For writing, every item must fit, or one
/// tenant could plant a document with another by naming both.
#[derive(Clone, Debug)]
pub(super) struct Claim(Condition);

impl Claim {
    pub(super) fn all_in(filter: &Filter) -> Vec<Self> {
        let required = match filter.expr() {
            Expr::And(parts) => parts,
            single => std::slice::from_ref(single),
        };
        let mut claims = Vec::new();
        for part in required {
            if let Expr::Condition(condition) = part
                && matches!(condition.operator(), Operator::Eq(_) | Operator::In(_))
            {
                claims.push(Self(condition.clone()));
            }
        }
        claims
    }

    /// The field and the value of an equality.
    pub(super) fn plain_value(&self) -> Option<(&str, Value)> {
        match self.0.operator() {
            Operator::Eq(value) => Some((self.0.field(), value.as_ref().into())),
            _ => None,
        }
    }

    pub(super) fn is_met_by(&self, metadata: &Value) -> bool {
        let allowed = self.0.operator().values();
        let is_allowed = |item: &Value| {
            ScalarRef::from_json(item)
                .is_some_and(|value| allowed.iter().any(|own| own.as_ref() == value))
        };
        let held = metadata.get(self.0.field()).map(items).unwrap_or_default();
        !held.is_empty() && held.iter().all(is_allowed)
    }

    pub(super) fn check(&self, metadata: &Value) -> Result<(), ScopeError> {
        if self.is_met_by(metadata) {
            return Ok(());
        }
        let field = name(self.0.field());
        let found = match metadata.get(self.0.field()) {
            Some(held) => format!("holds {}", excerpt(&held.to_string())),
            None => "is missing".to_owned(),
        };
        let allowed = match self.0.operator().values() {
            [] => "nothing".to_owned(),
            some => format!("only {}", values(some)),
        };
        Err(ScopeError::new(format!("the field {field} {found}, but this scope writes {allowed}")))
    }
}
