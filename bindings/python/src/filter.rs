//! The class behind `filterc.Filter`.

use std::sync::OnceLock;

use filterc_bindings as shared;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::values::{self, Selector, Subject, Writer, raise};

#[pyclass(frozen, module = "filterc._native")]
pub struct Filter {
    pub shared: shared::Filter,
    /// Built on first use: most filters only go to a database.
    selector: OnceLock<Selector>,
}

impl Filter {
    pub fn new(shared: shared::Filter) -> Self {
        Self { shared, selector: OnceLock::new() }
    }

    #[inline]
    fn passes(&self, document: &Bound<'_, PyAny>, subject: Subject) -> PyResult<bool> {
        let selector = self.selector.get_or_init(|| Selector::new(document.py(), &self.shared));
        match selector.matches(&self.shared, document) {
            Some(passes) => Ok(passes),
            None => {
                let json = values::picked_json(document, self.fields(), subject)?;
                self.shared.matches(&json).map_err(raise)
            }
        }
    }
}

#[pymethods]
impl Filter {
    #[staticmethod]
    fn parse(text: &Bound<'_, PyString>) -> PyResult<Self> {
        shared::Filter::parse(values::filter_text(text)?).map(Self::new).map_err(raise)
    }

    #[staticmethod]
    fn from_json(text: &Bound<'_, PyString>) -> PyResult<Self> {
        shared::Filter::from_json(values::filter_text(text)?).map(Self::new).map_err(raise)
    }

    /// Also gives the pointers of its points in time.
    #[staticmethod]
    fn from_object(source: &Bound<'_, PyAny>) -> PyResult<(Self, Vec<String>)> {
        let written = Writer::new(Subject::OwnFilter).finish(source)?;
        let filter = shared::Filter::from_json(&written.text).map_err(raise)?;
        Ok((Self::new(filter), written.instants))
    }

    fn join(&self, other: &Self) -> PyResult<Self> {
        self.shared.and(&other.shared).map(Self::new).map_err(raise)
    }

    #[pyo3(signature = (document, /))]
    fn matches(&self, document: &Bound<'_, PyAny>) -> PyResult<bool> {
        self.passes(document, Subject::Document)
    }

    fn matches_each(&self, documents: Vec<Bound<'_, PyAny>>) -> PyResult<Vec<bool>> {
        documents.iter().map(|document| self.passes(document, Subject::Document)).collect()
    }

    fn select<'py>(&self, documents: &Bound<'py, PyAny>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let mut selected = Vec::new();
        for (index, document) in documents.try_iter()?.enumerate() {
            let document = document?;
            if self.passes(&document, Subject::DocumentAt(index))? {
                selected.push(document);
            }
        }
        Ok(selected)
    }

    fn explain(
        &self,
        py: Python<'_>,
        options: &str,
        documents: Option<&Bound<'_, PyAny>>,
        now: i64,
    ) -> PyResult<String> {
        let fields = self.fields();
        let texts = documents.map(|each| values::surveyed_json(each, &fields)).transpose()?;
        py.detach(|| self.shared.explain(options, texts.as_deref(), now)).map_err(raise)
    }

    fn warnings(&self, py: Python<'_>, options: &str, now: i64) -> PyResult<String> {
        py.detach(|| self.shared.warnings(options, now)).map_err(raise)
    }

    fn check(&self, options: &str, now: i64) -> PyResult<()> {
        self.shared.check(options, now).map_err(raise)
    }

    fn with_instants(&self, pointers: Vec<String>, options: &str) -> PyResult<Self> {
        self.shared.with_instants(&pointers, options).map(Self::new).map_err(raise)
    }

    fn example(&self, py: Python<'_>, options: &str) -> PyResult<String> {
        py.detach(|| self.shared.example(options)).map_err(raise)
    }

    fn implies(&self, py: Python<'_>, other: &Self, options: &str) -> PyResult<bool> {
        py.detach(|| self.shared.implies(&other.shared, options)).map_err(raise)
    }

    fn compare(&self, py: Python<'_>, other: &Self, options: &str) -> PyResult<String> {
        py.detach(|| self.shared.compare(&other.shared, options)).map_err(raise)
    }

    fn equals(&self, other: &Self) -> bool {
        self.shared.core() == other.shared.core()
    }

    fn fields(&self) -> Vec<&str> {
        self.shared.core().fields()
    }

    fn source(&self) -> &str {
        self.shared.core().source()
    }

    fn json(&self) -> String {
        self.shared.core().to_json()
    }

    fn text(&self) -> String {
        self.shared.core().to_string()
    }
}
