//! The class behind `filterc.Index`.

use filterc_bindings as shared;
use pyo3::prelude::*;

use crate::filter::Filter;
use crate::values::{self, Subject, raise};

/// No Python code runs while it is borrowed, so threads cannot meet in it.
#[pyclass(module = "filterc._native")]
#[derive(Default)]
pub struct Index(shared::Index);

#[pymethods]
impl Index {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn insert(slf: &Bound<'_, Self>, document: &Bound<'_, PyAny>) -> PyResult<usize> {
        let json = values::json(document, Subject::Document)?;
        slf.try_borrow_mut()?.0.insert(&json).map_err(raise)
    }

    fn remove(slf: &Bound<'_, Self>, id: usize) -> PyResult<bool> {
        Ok(slf.try_borrow_mut()?.0.remove(id))
    }

    fn select(slf: &Bound<'_, Self>, filter: &Filter) -> PyResult<Vec<usize>> {
        Ok(slf.try_borrow()?.0.select(&filter.shared))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }
}
