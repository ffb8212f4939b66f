//! Documents that can list their fields, which schemas and explanations need.

use serde_json::Value;

use super::{Canonical, Document, items, values};
use crate::{ScalarRef, ScalarType};

/// A [`Document`] that can list its fields.
pub trait Record: Document {
    /// Each key once, with what it holds, in any order.
    fn entries(&self) -> impl Iterator<Item = (&str, impl Content)>;
}

/// What one field holds. Its items are those of a list, or else the field itself.
pub trait Content {
    /// Whether it is a list.
    fn is_list(&self) -> bool;

    /// Whether it is null or the empty list.
    fn is_blank(&self) -> bool;

    /// The type of each item; `None` for a null, a list or an object. It spares decoding them.
    fn types(&self) -> impl Iterator<Item = Option<ScalarType>>;

    /// The items that are strings, numbers or booleans.
    fn values(&self) -> impl Iterator<Item = ScalarRef<'_>>;
}

/// A value that is no object has no fields.
impl Record for Value {
    fn entries(&self) -> impl Iterator<Item = (&str, impl Content)> {
        self.as_object().into_iter().flatten().map(|(key, held)| (key.as_str(), held))
    }
}

impl Record for Canonical {
    fn entries(&self) -> impl Iterator<Item = (&str, impl Content)> {
        self.as_value().entries()
    }
}

impl<R: Record + ?Sized> Record for &R {
    fn entries(&self) -> impl Iterator<Item = (&str, impl Content)> {
        (**self).entries()
    }
}

impl Content for &Value {
    fn is_list(&self) -> bool {
        self.is_array()
    }

    fn is_blank(&self) -> bool {
        self.is_null() || items(self).is_empty()
    }

    fn types(&self) -> impl Iterator<Item = Option<ScalarType>> {
        items(self).iter().map(|item| ScalarRef::from_json(item).map(ScalarRef::scalar_type))
    }

    fn values(&self) -> impl Iterator<Item = ScalarRef<'_>> {
        values(self)
    }
}
