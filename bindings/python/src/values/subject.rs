//! What a value is read as, which decides its limits and the kind of error.

use std::fmt;

use filterc_bindings::{DOCUMENT_DEPTH, FILTER_BYTES, FILTER_DEPTH};
use pyo3::prelude::*;
use serde_json::json;

pyo3::create_exception!(_native, Failure, pyo3::exceptions::PyException, "Holds a JSON report.");

pub fn raise(failure: filterc_bindings::Failure) -> PyErr {
    Failure::new_err(failure.to_string())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// A filter that may hold other filters and points in time.
    OwnFilter,
    Filter,
    Scope,
    Option,
    Document,
    /// One of several documents.
    DocumentAt(usize),
}

impl Subject {
    pub fn max_depth(self) -> usize {
        match self {
            Self::Document | Self::DocumentAt(_) => DOCUMENT_DEPTH,
            _ => FILTER_DEPTH,
        }
    }

    pub fn max_bytes(self) -> Option<usize> {
        matches!(self, Self::OwnFilter | Self::Filter | Self::Scope).then_some(FILTER_BYTES)
    }

    /// In the form of the library's own reports.
    pub fn error(self, code: &str, message: &str, pointer: &str) -> PyErr {
        let report = match self {
            Self::OwnFilter | Self::Filter => json!({"kind": "filter", "diagnostics": [
                {"code": code, "message": message, "pointer": pointer, "help": null, "fixes": []}
            ]}),
            Self::Scope => {
                let advice = "write strings, numbers or booleans, or pass one Filter";
                json!({"kind": "scope", "message": format!("{message}; {advice}")})
            }
            Self::Option => json!({"kind": "argument", "message": message}),
            Self::Document => json!({"kind": "document", "message": message, "pointer": pointer}),
            Self::DocumentAt(index) => {
                let pointer = format!("/{index}{pointer}");
                json!({"kind": "document", "message": message, "pointer": pointer})
            }
        };
        Failure::new_err(report.to_string())
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OwnFilter | Self::Filter => f.write_str("the filter"),
            Self::Scope => f.write_str("the scope"),
            Self::Option => f.write_str("an option"),
            Self::Document => f.write_str("the document"),
            Self::DocumentAt(index) => write!(f, "document {index}"),
        }
    }
}
