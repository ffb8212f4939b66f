//! The command, and the conformance suite on two Python functions.

use std::ffi::OsString;

use filterc_conformance::dirty::{BlindSpots, DirtyCollection};
use filterc_conformance::{Backend, Failure, KnownFailures, Level, Runner, Suite, report};
use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;
use serde_json::{Value, json};

#[pyfunction]
pub fn command(py: Python<'_>, line: Vec<OsString>) -> u8 {
    py.detach(|| filterc_cli::run(line))
}

/// `answer` takes a request's name and JSON, and gives the matches or an error's code and message.
struct Functions<'py> {
    name: String,
    answer: Bound<'py, PyAny>,
    /// Such as Ctrl-C, after which nothing more is asked.
    interruption: Option<PyErr>,
}

impl Functions<'_> {
    fn ask(&mut self, request: &str, json: &str) -> Result<Vec<usize>, Failure> {
        if self.interruption.is_some() {
            return Err(Failure::TimedOut);
        }
        match self.answer.call1((request, json)).and_then(|answer| answer.extract()) {
            Ok((matches, None::<(String, String)>)) => Ok(matches),
            Ok((_, Some((code, message)))) => Err(Failure::refused(code, message)),
            Err(error) if error.is_instance_of::<PyException>(self.answer.py()) => {
                Err(Failure::crashed(error))
            }
            Err(interruption) => {
                self.interruption = Some(interruption);
                Err(Failure::TimedOut)
            }
        }
    }
}

impl Backend for Functions<'_> {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn load(&mut self, documents: &[Value]) -> Result<(), Failure> {
        self.ask("load", &Value::from(documents).to_string()).map(drop)
    }

    fn load_dirty(&mut self, collection: &DirtyCollection) -> Result<(), Failure> {
        let arguments = json!([collection.documents, collection.schema, collection.unencoded()]);
        self.ask("load_dirty", &arguments.to_string()).map(drop)
    }

    fn matches(&mut self, filter: &str) -> Result<Vec<usize>, Failure> {
        self.ask("match", filter)
    }
}

/// Gives the report as text and as JSON. A dirty run comes with its blind spots.
#[pyfunction]
pub fn run_suite(
    name: String,
    answer: Bound<'_, PyAny>,
    only_required: bool,
    known_failures: &str,
    may_refuse: bool,
    random: (usize, u64),
    dirty: Option<&str>,
) -> PyResult<(String, String)> {
    let whole = Suite::builtin();
    let known = KnownFailures::parse(known_failures, &whole)
        .map_err(|error| PyValueError::new_err(format!("known_failures: {error}")))?;
    let suite = whole.retain(|case| !only_required || case.level == Level::Required);
    let mut runner = Runner::with_suite(suite).known_failures(known).random(random.0, random.1);
    if may_refuse {
        runner = runner.may_refuse();
    }
    if let Some(blind_spots) = dirty {
        let blind_spots = BlindSpots::parse(blind_spots)
            .map_err(|error| PyValueError::new_err(format!("blind_spots: {error}")))?;
        runner = runner.dirty(random.0, random.1).blind_spots(blind_spots);
    }
    let mut backend = Functions { name, answer, interruption: None };
    let report = runner.run(&mut backend);
    backend.interruption.map_or_else(|| Ok((report.to_string(), report::json(&[report]))), Err)
}
