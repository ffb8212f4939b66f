//! The classes behind `filterc.Scope`.

use filterc_bindings as shared;
use pyo3::prelude::*;

use crate::filter::Filter;
use crate::values::{self, Subject, raise};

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
    fn from_values(plain: &Bound<'_, PyAny>) -> PyResult<Self> {
        shared::Scope::from_values(&values::json(plain, Subject::Scope)?).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn from_filter(filter: &Filter) -> PyResult<Self> {
        shared::Scope::from_filter(&filter.shared).map(Self).map_err(raise)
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
        Filter::new(self.0.filter())
    }

    fn values(&self) -> String {
        self.0.values()
    }

    fn fields(&self) -> Vec<&str> {
        self.0.core().fields()
    }

    fn restrict(&self, requested: &Filter) -> PyResult<Filter> {
        self.0.restrict(&requested.shared).map(Filter::new).map_err(raise)
    }

    fn may_change(&self, stored: &Bound<'_, PyAny>) -> PyResult<bool> {
        self.0.may_change(&self.tested_json(stored)?).map_err(raise)
    }

    fn check_overwrite(&self, id: &str, stored: &Bound<'_, PyAny>) -> PyResult<()> {
        self.0.check_overwrite(id, &self.tested_json(stored)?).map_err(raise)
    }

    fn stamp(&self, metadata: &Bound<'_, PyAny>) -> PyResult<String> {
        let json = values::picked_json(metadata, self.fields(), Subject::Document)?;
        self.0.stamp(&json).map_err(raise)
    }
}

impl Scope {
    fn tested_json(&self, stored: &Bound<'_, PyAny>) -> PyResult<String> {
        values::picked_json(stored, self.0.core().filter().fields(), Subject::Document)
    }
}
