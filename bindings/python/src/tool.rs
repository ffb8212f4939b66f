//! What is behind `filterc.Tool` and `filterc.infer_schema`.

use filterc_bindings as shared;
use pyo3::prelude::*;

use crate::filter::Filter;
use crate::values::{self, raise};

#[pyclass(frozen, module = "filterc._native")]
pub struct Tool(shared::Tool);

#[pymethods]
impl Tool {
    #[new]
    fn new(options: &str) -> PyResult<Self> {
        shared::Tool::new(options).map(Self).map_err(raise)
    }

    fn json_schema(&self) -> String {
        self.0.json_schema()
    }

    fn prompt(&self, options: &str) -> PyResult<String> {
        self.0.prompt(options).map_err(raise)
    }

    fn read(&self, arguments: &Bound<'_, PyAny>, now: i64) -> PyResult<Filter> {
        self.0.read(&values::filter_json(arguments)?, now).map(Filter::new).map_err(raise)
    }
}

#[pyfunction]
pub fn infer_schema(documents: &Bound<'_, PyAny>, with_values: bool) -> PyResult<String> {
    shared::infer_schema(&values::surveyed_json(documents, &[])?, with_values).map_err(raise)
}
