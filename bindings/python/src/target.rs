//! The class behind `filterc.Target`.

use filterc_bindings as shared;
use pyo3::prelude::*;

use crate::filter::Filter;
use crate::values::{self, Subject, raise};

#[pyclass(frozen, module = "filterc._native")]
pub struct Target(shared::Target);

#[pymethods]
impl Target {
    #[new]
    fn new(name: &str, options: &str) -> PyResult<Self> {
        shared::Target::new(name, options).map(Self).map_err(raise)
    }

    fn compile(&self, filter: &Filter) -> PyResult<String> {
        self.0.compile(&filter.shared).map_err(raise)
    }

    fn fragments(&self, filter: &Filter) -> PyResult<String> {
        self.0.fragments(&filter.shared).map_err(raise)
    }

    fn setup(&self, filter: &Filter, table: &str) -> PyResult<String> {
        self.0.setup(&filter.shared, table).map_err(raise)
    }

    fn encode(&self, document: &Bound<'_, PyAny>) -> PyResult<String> {
        self.0.encode(&values::json(document, Subject::Document)?).map_err(raise)
    }

    fn record(&self, document: &Bound<'_, PyAny>) -> PyResult<String> {
        self.0.record(&values::json(document, Subject::Document)?).map_err(raise)
    }

    fn unencoded(&self) -> PyResult<String> {
        self.0.unencoded().map_err(raise)
    }

    fn superset(&self, filter: &Filter) -> PyResult<String> {
        self.0.superset(&filter.shared).map_err(raise)
    }

    fn misfits(&self, filter: &Filter) -> PyResult<String> {
        self.0.misfits(&filter.shared).map_err(raise)
    }
}

#[pyfunction]
pub fn targets() -> PyResult<String> {
    shared::targets().map_err(raise)
}
