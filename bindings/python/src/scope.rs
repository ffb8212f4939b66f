//! The classes behind `filterc.Scope`.

use filterc_bindings as shared;
use pyo3::prelude::*;

use crate::{Filter, raise};

#[pyclass(frozen, module = "filterc._native")]
pub(crate) struct ScopeSchema(shared::ScopeSchema);

#[pymethods]
impl ScopeSchema {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        shared::ScopeSchema::new(json).map(Self).map_err(raise)
    }
}

#[pyclass(frozen, module = "filterc._native")]
pub(crate) struct Scope(shared::Scope);

#[pymethods]
impl Scope {
    #[staticmethod]
    fn from_values(json: &str) -> PyResult<Self> {
        shared::Scope::from_values(json).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn from_filter(filter: &Filter) -> PyResult<Self> {
        shared::Scope::from_filter(&filter.0).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn unrestricted() -> Self {
        Self(shared::Scope::unrestricted())
    }

    fn with_schema(&self, schema: &ScopeSchema) -> PyResult<Self> {
        self.0.with_schema(&schema.0).map(Self).map_err(raise)
    }

    fn narrow(&self, other: &Self) -> PyResult<Self> {
        self.0.narrow(&other.0).map(Self).map_err(raise)
    }

    fn is_unrestricted(&self) -> bool {
        self.0.core().is_unrestricted()
    }

    fn filter(&self) -> Filter {
        Filter(self.0.filter())
    }

    fn values(&self) -> String {
        self.0.values()
    }

    fn fields(&self) -> Vec<&str> {
        self.0.core().fields()
    }

    fn restrict(&self, requested: &Filter) -> PyResult<Filter> {
        self.0.restrict(&requested.0).map(Filter).map_err(raise)
    }

    fn may_read(&self, metadata: &str) -> PyResult<bool> {
        self.0.may_read(metadata).map_err(raise)
    }

    fn may_read_each(&self, documents: &str) -> PyResult<Vec<bool>> {
        self.0.may_read_each(documents).map_err(raise)
    }

    fn may_change(&self, stored: &str) -> PyResult<bool> {
        self.0.may_change(stored).map_err(raise)
    }

    fn check_overwrite(&self, id: &str, stored: &str) -> PyResult<()> {
        self.0.check_overwrite(id, stored).map_err(raise)
    }

    fn stamp(&self, metadata: &str) -> PyResult<String> {
        self.0.stamp(metadata).map_err(raise)
    }
}
