//! The module `filterc._native`. The Python code beside it is the public interface.

mod filter;
mod index;
mod scope;
mod suite;
mod target;
mod tool;
mod values;

use filterc_bindings as shared;
use pyo3::prelude::*;

use values::{Subject, raise};

#[pyfunction]
fn translate(source: &str, dialect: &str, metadata_key: Option<&str>) -> PyResult<String> {
    shared::translate(source, dialect, metadata_key).map_err(raise)
}

#[pyfunction]
fn filter_json(source: &Bound<'_, PyAny>) -> PyResult<String> {
    values::filter_json(source)
}

#[pyfunction]
fn options_json(options: &Bound<'_, PyAny>) -> PyResult<String> {
    values::json(options, Subject::Option)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::filter::Filter;
    #[pymodule_export]
    use super::index::Index;
    #[pymodule_export]
    use super::scope::{Scope, ScopeSchema};
    #[pymodule_export]
    use super::suite::{command, run_suite};
    #[pymodule_export]
    use super::target::{Target, targets};
    #[pymodule_export]
    use super::tool::{Tool, infer_schema};
    #[pymodule_export]
    use super::values::Failure;
    #[pymodule_export]
    use super::{filter_json, options_json, translate};
}
