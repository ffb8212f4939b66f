//! Python's objects as the library's values.

mod selector;
mod subject;
mod writer;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping, PyString};

pub use selector::Selector;
pub use subject::{Failure, Subject, raise};
pub use writer::Writer;

/// The JSON that means the same, or an error that says where there is none.
pub fn json(value: &Bound<'_, PyAny>, subject: Subject) -> PyResult<String> {
    Ok(Writer::new(subject).finish(value)?.text)
}

/// A string that holds a filter in either form.
pub fn filter_text<'a>(text: &'a Bound<'_, PyString>) -> PyResult<&'a str> {
    text.to_str().or_else(|error| {
        let index = error.value(text.py()).getattr("start")?;
        let message = format!("the filter has a lone surrogate at index {index}");
        Err(Subject::Filter.error("syntax", &message, ""))
    })
}

/// A filter as JSON text, whether it is given as such or as objects.
pub fn filter_json(source: &Bound<'_, PyAny>) -> PyResult<String> {
    match source.cast::<PyString>() {
        Ok(text) => filter_text(text).map(str::to_owned),
        Err(_) => json(source, Subject::Filter),
    }
}

/// The JSON of a document without its other fields, whose values then cannot be at fault.
pub fn picked_json(
    document: &Bound<'_, PyAny>,
    fields: Vec<&str>,
    subject: Subject,
) -> PyResult<String> {
    let Ok(mapping) = document.cast::<PyMapping>() else { return json(document, subject) };
    let picked = PyDict::new(document.py());
    for field in fields {
        // Asking first keeps a `defaultdict` from making the field.
        if mapping.contains(field)? {
            picked.set_item(field, mapping.get_item(field)?)?;
        }
    }
    json(&picked, subject)
}

/// The JSON of each document. Only the `named` fields must have values that can be stored; any
/// other that has none is written as `{}`: present, and without a value.
pub fn surveyed_json(documents: &Bound<'_, PyAny>, named: &[&str]) -> PyResult<Vec<String>> {
    let write = |(index, document): (usize, PyResult<Bound<'_, PyAny>>)| {
        Writer::new(Subject::DocumentAt(index)).survey(&document?, named)
    };
    documents.try_iter()?.enumerate().map(write).collect()
}
