//! Documents as filters see them.

mod canonical;
mod record;
mod sorted_json;

use serde_json::{Map, Value};

use crate::ScalarRef;
pub use canonical::{Canonical, DocumentError, StoredField};
pub use record::{Content, Record};
pub(crate) use sorted_json::write_sorted;

/// Metadata that a [`Matcher`](crate::Matcher) can test. Implement it to filter your own type
/// without converting it to JSON.
///
/// ```
/// use filterc::{Document, Filter, ScalarRef};
///
/// struct Page { number: i64, tags: Vec<String> }
///
/// impl Document for Page {
///     fn any_value(&self, field: &str, mut test: impl FnMut(ScalarRef<'_>) -> bool) -> Option<bool> {
///         match field {
///             "number" => Some(test(self.number.into())),
///             "tags" => Some(self.tags.iter().any(|tag| test(tag.as_str().into()))),
///             _ => None,
///         }
///     }
/// }
///
/// let matcher = Filter::parse(r#"number < 10 and tags = "hr""#)?.matcher();
/// assert!(matcher.matches(&Page { number: 9, tags: vec!["hr".into()] }));
/// # Ok::<(), filterc::Error>(())
/// ```
pub trait Document {
    /// Whether `test` accepts some value of the field, or `None` if the field is missing.
    ///
    /// The values of a field are the field itself if it is a string, number or boolean, and those
    /// directly in it if it is a list. A null or an object has none, which gives `Some(false)`.
    fn any_value(&self, field: &str, test: impl FnMut(ScalarRef<'_>) -> bool) -> Option<bool>;
}

/// The values of a stored field.
#[inline]
pub(crate) fn values(field: &Value) -> impl Iterator<Item = ScalarRef<'_>> {
    items(field).iter().filter_map(ScalarRef::from_json)
}

/// A list's items, or the field itself.
#[inline]
pub(crate) fn items(field: &Value) -> &[Value] {
    match field {
        Value::Array(items) => items,
        single => std::slice::from_ref(single),
    }
}

impl Document for Map<String, Value> {
    #[inline]
    fn any_value(&self, field: &str, test: impl FnMut(ScalarRef<'_>) -> bool) -> Option<bool> {
        Some(values(self.get(field)?).any(test))
    }
}

/// A value that is no object has no fields.
impl Document for Value {
    #[inline]
    fn any_value(&self, field: &str, test: impl FnMut(ScalarRef<'_>) -> bool) -> Option<bool> {
        self.as_object()?.any_value(field, test)
    }
}

impl<D: Document + ?Sized> Document for &D {
    #[inline]
    fn any_value(&self, field: &str, test: impl FnMut(ScalarRef<'_>) -> bool) -> Option<bool> {
        (**self).any_value(field, test)
    }
}
