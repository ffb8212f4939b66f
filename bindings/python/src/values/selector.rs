//! Tests dictionaries where they lie, reading only the fields that the filter names.

use filterc::{Document, Number, ScalarRef};
use filterc_bindings::Filter;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString};
use smallvec::SmallVec;

/// A filter's fields as Python's strings, whose hashes it keeps.
pub struct Selector(Vec<Py<PyString>>);

/// For each of the filter's fields, what the dictionary holds.
struct Picked<'a, 'py> {
    filter: &'a Filter,
    held: SmallVec<[Option<Bound<'py, PyAny>>; 8]>,
}

impl Selector {
    pub fn new(py: Python<'_>, filter: &Filter) -> Self {
        Self(filter.fields().iter().map(|name| PyString::new(py, name).unbind()).collect())
    }

    /// `None` for anything but a `dict` whose tested fields hold plain values or lists of those.
    #[inline]
    pub fn matches(&self, filter: &Filter, document: &Bound<'_, PyAny>) -> Option<bool> {
        let dict = document.cast_exact::<PyDict>().ok()?;
        let mut picked = Picked { filter, held: SmallVec::new() };
        for key in &self.0 {
            let held = dict.get_item(key.bind(dict.py())).ok()?;
            held.as_ref().is_none_or(is_plain).then_some(())?;
            picked.held.push(held);
        }
        Some(filter.matcher().matches(&picked))
    }
}

#[inline]
fn is_plain(held: &Bound<'_, PyAny>) -> bool {
    match held.cast_exact::<PyList>() {
        Ok(list) => list.iter().all(|item| is_plain_item(&item)),
        Err(_) => is_plain_item(held),
    }
}

#[inline]
fn is_plain_item(item: &Bound<'_, PyAny>) -> bool {
    match scalar(item) {
        Some(ScalarRef::String(text)) => !text.contains('\0'),
        Some(_) => true,
        None => item.is_none(),
    }
}

#[inline]
fn scalar<'a>(item: &'a Bound<'_, PyAny>) -> Option<ScalarRef<'a>> {
    if let Ok(text) = item.cast_exact::<PyString>() {
        text.to_str().ok().map(ScalarRef::String)
    } else if let Ok(integer) = item.cast_exact::<PyInt>() {
        integer.extract::<i64>().ok().map(Into::into)
    } else if let Ok(float) = item.cast_exact::<PyFloat>() {
        Number::from_f64(float.value()).map(ScalarRef::Number)
    } else {
        item.cast_exact::<PyBool>().ok().map(|truth| truth.is_true().into())
    }
}

impl Document for Picked<'_, '_> {
    #[inline]
    fn any_value(&self, field: &str, mut test: impl FnMut(ScalarRef<'_>) -> bool) -> Option<bool> {
        let held = self.held[self.filter.position(field)?].as_ref()?;
        Some(match held.cast_exact::<PyList>() {
            Ok(list) => list.iter().any(|item| scalar(&item).is_some_and(&mut test)),
            Err(_) => scalar(held).is_some_and(test),
        })
    }
}
