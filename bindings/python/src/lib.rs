//! The module `filterc._native`. The Python code beside it is the public interface.

mod scope;
mod suite;

use filterc_bindings as shared;
use pyo3::prelude::*;

pyo3::create_exception!(_native, Failure, pyo3::exceptions::PyException, "Holds a JSON report.");

fn raise(failure: shared::Failure) -> PyErr {
    Failure::new_err(failure.to_string())
}

#[pyclass(frozen, module = "filterc._native")]
struct Filter(shared::Filter);

#[pymethods]
impl Filter {
    #[staticmethod]
    fn parse(text: &str) -> PyResult<Self> {
        shared::Filter::parse(text).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn from_json(text: &str) -> PyResult<Self> {
        shared::Filter::from_json(text).map(Self).map_err(raise)
    }

    fn join(&self, other: &Self) -> PyResult<Self> {
        self.0.and(&other.0).map(Self).map_err(raise)
    }

    fn matches(&self, document: &str) -> PyResult<bool> {
        self.0.matches(document).map_err(raise)
    }

    fn matches_each(&self, documents: &str) -> PyResult<Vec<bool>> {
        self.0.matches_each(documents).map_err(raise)
    }

    fn explain(
        &self,
        py: Python<'_>,
        options: &str,
        documents: Option<Vec<String>>,
        now: i64,
    ) -> PyResult<String> {
        py.detach(|| self.0.explain(options, documents.as_deref(), now)).map_err(raise)
    }

    fn warnings(&self, py: Python<'_>, options: &str, now: i64) -> PyResult<String> {
        py.detach(|| self.0.warnings(options, now)).map_err(raise)
    }

    fn check(&self, options: &str, now: i64) -> PyResult<()> {
        self.0.check(options, now).map_err(raise)
    }

    fn with_instants(&self, pointers: Vec<String>, options: &str) -> PyResult<Self> {
        self.0.with_instants(&pointers, options).map(Self).map_err(raise)
    }

    fn example(&self, py: Python<'_>, options: &str) -> PyResult<String> {
        py.detach(|| self.0.example(options)).map_err(raise)
    }

    fn implies(&self, py: Python<'_>, other: &Self, options: &str) -> PyResult<bool> {
        py.detach(|| self.0.implies(&other.0, options)).map_err(raise)
    }

    fn compare(&self, py: Python<'_>, other: &Self, options: &str) -> PyResult<String> {
        py.detach(|| self.0.compare(&other.0, options)).map_err(raise)
    }

    fn equals(&self, other: &Self) -> bool {
        self.0.core() == other.0.core()
    }

    fn fields(&self) -> Vec<&str> {
        self.0.core().fields()
    }

    fn source(&self) -> &str {
        self.0.core().source()
    }

    fn json(&self) -> String {
        self.0.core().to_json()
    }

    fn text(&self) -> String {
        self.0.core().to_string()
    }
}

#[pyclass(frozen, module = "filterc._native")]
struct Target(shared::Target);

#[pymethods]
impl Target {
    #[new]
    fn new(name: &str, options: &str) -> PyResult<Self> {
        shared::Target::new(name, options).map(Self).map_err(raise)
    }

    fn compile(&self, filter: &Filter) -> PyResult<String> {
        self.0.compile(&filter.0).map_err(raise)
    }

    fn fragments(&self, filter: &Filter) -> PyResult<String> {
        self.0.fragments(&filter.0).map_err(raise)
    }

    fn setup(&self, filter: &Filter, table: &str) -> PyResult<String> {
        self.0.setup(&filter.0, table).map_err(raise)
    }

    fn encode(&self, document: &str) -> PyResult<String> {
        self.0.encode(document).map_err(raise)
    }

    fn record(&self, document: &str) -> PyResult<String> {
        self.0.record(document).map_err(raise)
    }

    fn unencoded(&self) -> PyResult<String> {
        self.0.unencoded().map_err(raise)
    }

    fn superset(&self, filter: &Filter) -> PyResult<String> {
        self.0.superset(&filter.0).map_err(raise)
    }

    fn misfits(&self, filter: &Filter) -> PyResult<String> {
        self.0.misfits(&filter.0).map_err(raise)
    }
}

#[pyclass(frozen, module = "filterc._native")]
struct Tool(shared::Tool);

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

    fn read(&self, arguments: &str, now: i64) -> PyResult<Filter> {
        self.0.read(arguments, now).map(Filter).map_err(raise)
    }
}

#[pyfunction]
fn infer_schema(documents: Vec<String>, with_values: bool) -> PyResult<String> {
    shared::infer_schema(&documents, with_values).map_err(raise)
}

#[pyfunction]
fn translate(source: &str, dialect: &str, metadata_key: Option<&str>) -> PyResult<String> {
    shared::translate(source, dialect, metadata_key).map_err(raise)
}

#[pyfunction]
fn targets() -> PyResult<String> {
    shared::targets().map_err(raise)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::scope::{Scope, ScopeSchema};
    #[pymodule_export]
    use super::suite::{command, run_suite};
    #[pymodule_export]
    use super::{Failure, Filter, Target, Tool, infer_schema, targets, translate};

    #[pymodule_export]
    const DOCUMENT_DEPTH: usize = super::shared::DOCUMENT_DEPTH;
    #[pymodule_export]
    const FILTER_BYTES: usize = super::shared::FILTER_BYTES;
    #[pymodule_export]
    const FILTER_DEPTH: usize = super::shared::FILTER_DEPTH;
}
