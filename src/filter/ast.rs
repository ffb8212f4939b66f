//! A read-only view of a valid filter, close to how it was written.
//!
//! Backends should translate the [`Plan`](crate::plan::Plan) instead, which has fewer cases.

use crate::{Scalar, Span};

/// A filter or a part of one.
///
/// An `And` never directly holds an `And`, nor an `Or` an `Or`, and neither has a single part.
/// The filter `{}` is an empty `And`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Expr {
    /// All parts hold.
    And(Vec<Expr>),
    /// At least one part holds.
    Or(Vec<Expr>),
    /// The part does not hold.
    Not(Box<Expr>),
    /// One operator on one field.
    Condition(Condition),
}

/// One operator on one field. Equality ignores where it was written.
#[derive(Clone, Debug, Eq)]
pub struct Condition {
    pub(crate) field: Box<str>,
    pub(crate) operator: Operator,
    pub(crate) field_span: Span,
    pub(crate) span: Span,
}

/// An operator with its operand.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operator {
    /// Some value equals this one.
    Eq(Scalar),
    /// No value equals this one, so also when the field is missing.
    Ne(Scalar),
    /// Some value of the same type is above this one.
    Gt(Scalar),
    /// Some value of the same type is this one or above.
    Gte(Scalar),
    /// Some value of the same type is below this one.
    Lt(Scalar),
    /// Some value of the same type is this one or below.
    Lte(Scalar),
    /// Some value equals one of these.
    In(Vec<Scalar>),
    /// Each of these equals some value.
    Contains(Vec<Scalar>),
    /// Whether the key is present.
    Exists(bool),
}

impl Expr {
    pub(crate) fn always() -> Self {
        Self::And(Vec::new())
    }

    pub(crate) fn is_always(&self) -> bool {
        matches!(self, Self::And(parts) if parts.is_empty())
    }

    pub(crate) fn all(parts: Vec<Self>) -> Self {
        Self::flattened(parts, Self::And, |part| match part {
            Self::And(inner) => Some(inner),
            _ => None,
        })
    }

    pub(crate) fn any(parts: Vec<Self>) -> Self {
        if parts.is_empty() {
            return Self::Not(Box::new(Self::always()));
        }
        Self::flattened(parts, Self::Or, |part| match part {
            Self::Or(inner) => Some(inner),
            _ => None,
        })
    }

    /// The same with every clause replaced for which `replacement` gives one.
    pub(crate) fn rewritten(&self, replacement: &impl Fn(&Self) -> Option<Self>) -> Self {
        let parts = || self.parts().iter().map(|part| part.rewritten(replacement)).collect();
        replacement(self).unwrap_or_else(|| match self {
            Self::And(_) => Self::all(parts()),
            Self::Or(_) => Self::any(parts()),
            Self::Not(part) => Self::Not(Box::new(part.rewritten(replacement))),
            Self::Condition(_) => self.clone(),
        })
    }

    fn flattened(
        mut parts: Vec<Self>,
        group: fn(Vec<Self>) -> Self,
        same_kind: fn(&mut Self) -> Option<&mut Vec<Self>>,
    ) -> Self {
        if parts.len() > 1 && parts.iter_mut().any(|part| same_kind(part).is_some()) {
            for mut part in std::mem::take(&mut parts) {
                match same_kind(&mut part) {
                    Some(inner) => parts.append(inner),
                    None => parts.push(part),
                }
            }
        }
        if parts.len() == 1 { parts.remove(0) } else { group(parts) }
    }

    /// The direct parts; none for a condition.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::And(parts) | Self::Or(parts) => parts,
            Self::Not(part) => std::slice::from_ref(part),
            Self::Condition(_) => &[],
        }
    }

    /// Every condition, in the order written.
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            loop {
                match pending.pop()? {
                    Self::Condition(condition) => return Some(condition),
                    group => pending.extend(group.parts().iter().rev()),
                }
            }
        })
    }
}

impl Condition {
    /// The name of the field.
    pub fn field(&self) -> &str {
        &self.field
    }

    /// The operator and its operand.
    pub fn operator(&self) -> &Operator {
        &self.operator
    }

    /// The place in [`Filter::source`](crate::Filter::source).
    pub fn span(&self) -> Span {
        self.span
    }
}

impl PartialEq for Condition {
    fn eq(&self, other: &Self) -> bool {
        self.field == other.field && self.operator == other.operator
    }
}

impl std::hash::Hash for Condition {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (&self.field, &self.operator).hash(state);
    }
}

impl Operator {
    /// The JSON key, such as `$gte`.
    pub fn key(&self) -> &'static str {
        match self {
            Self::Eq(_) => "$eq",
            Self::Ne(_) => "$ne",
            Self::Gt(_) => "$gt",
            Self::Gte(_) => "$gte",
            Self::Lt(_) => "$lt",
            Self::Lte(_) => "$lte",
            Self::In(_) => "$in",
            Self::Contains(_) => "$contains",
            Self::Exists(_) => "$exists",
        }
    }

    /// The values that the field is compared with; none for `$exists`.
    pub fn values(&self) -> &[Scalar] {
        match self {
            Self::Eq(value)
            | Self::Ne(value)
            | Self::Gt(value)
            | Self::Gte(value)
            | Self::Lt(value)
            | Self::Lte(value) => std::slice::from_ref(value),
            Self::In(values) | Self::Contains(values) => values,
            Self::Exists(_) => &[],
        }
    }

    pub(crate) fn is_range(&self) -> bool {
        matches!(self, Self::Gt(_) | Self::Gte(_) | Self::Lt(_) | Self::Lte(_))
    }

    /// The same operator with each of its values replaced.
    pub(crate) fn with_values(&self, new: impl Fn(&Scalar) -> Scalar) -> Self {
        match self {
            Self::Eq(value) => Self::Eq(new(value)),
            Self::Ne(value) => Self::Ne(new(value)),
            Self::Gt(value) => Self::Gt(new(value)),
            Self::Gte(value) => Self::Gte(new(value)),
            Self::Lt(value) => Self::Lt(new(value)),
            Self::Lte(value) => Self::Lte(new(value)),
            Self::In(values) => Self::In(values.iter().map(new).collect()),
            Self::Contains(values) => Self::Contains(values.iter().map(new).collect()),
            Self::Exists(_) => self.clone(),
        }
    }

    /// How many conditions this counts as.
    pub(crate) fn weight(&self) -> usize {
        match self {
            Self::Contains(values) => values.len(),
            _ => 1,
        }
    }
}
