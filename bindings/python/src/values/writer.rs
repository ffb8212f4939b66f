//! Writes Python values as JSON that means the same, or says where that cannot be done.
//!
//! `json.dumps` would write NaN, turn the key 1 into "1", and name no place when it fails.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyMapping, PyString, PyTuple};

use super::subject::{Failure, Subject};

const NOT_IN_JSON: &str = "which JSON does not have";

pub struct Writer<'py> {
    subject: Subject,
    out: Vec<u8>,
    /// The containers around the current value, each with the step into it.
    path: Vec<(Bound<'py, PyAny>, Step<'py>)>,
    instants: Vec<String>,
}

pub struct Written {
    pub text: String,
    /// The pointers of the points in time, which are written in UTC.
    pub instants: Vec<String>,
}

enum Step<'py> {
    Key(Bound<'py, PyString>),
    Index(usize),
}

impl<'py> Writer<'py> {
    pub fn new(subject: Subject) -> Self {
        Self { subject, out: Vec::with_capacity(256), path: Vec::new(), instants: Vec::new() }
    }

    pub fn finish(mut self, value: &Bound<'py, PyAny>) -> PyResult<Written> {
        self.value(value)?;
        Ok(Written { text: String::from_utf8(self.out)?, instants: self.instants })
    }

    /// Writes a document, and `{}` for each value that cannot be stored and is not `named`.
    pub fn survey(mut self, document: &Bound<'py, PyAny>, named: &[&str]) -> PyResult<String> {
        let Ok(mapping) = document.cast::<PyMapping>() else {
            return Ok(self.finish(document)?.text);
        };
        self.out.push(b'{');
        for entry in mapping.items()? {
            let (key, value): (Bound<'py, PyAny>, Bound<'py, PyAny>) = entry.extract()?;
            let Some(name) = key.extract::<&str>().ok().filter(|name| !name.contains('\0')) else {
                continue;
            };
            let start = self.out.len();
            match self.entry(document, &key, &value) {
                Err(error)
                    if error.is_instance_of::<Failure>(key.py()) && !named.contains(&name) =>
                {
                    self.out.truncate(start);
                    self.path.clear();
                    self.entry(document, &key, &PyDict::new(key.py()))?;
                }
                written => written?,
            }
        }
        self.out.push(b'}');
        Ok(String::from_utf8(self.out)?)
    }

    fn value(&mut self, value: &Bound<'py, PyAny>) -> PyResult<()> {
        if let Ok(text) = value.cast::<PyString>() {
            self.string(text)?;
        } else if value.is_none() {
            self.out.extend(b"null");
        } else if let Ok(truth) = value.cast::<PyBool>() {
            self.scalar(truth.is_true());
        } else if let Ok(integer) = value.cast::<PyInt>() {
            self.integer(integer)?;
        } else if let Ok(float) = value.cast::<PyFloat>() {
            self.float(float.value())?;
        } else if let Ok(list) = value.cast::<PyList>() {
            self.list(value, list.iter())?;
        } else if let Ok(tuple) = value.cast::<PyTuple>() {
            self.list(value, tuple.iter())?;
        } else if let Ok(dict) = value.cast_exact::<PyDict>() {
            // Another thread may change the original meanwhile.
            self.object(value, dict.copy()?.iter().map(Ok))?;
        } else if let Ok(mapping) = value.cast::<PyMapping>() {
            self.object(value, mapping.items()?.iter().map(|entry| entry.extract()))?;
        } else {
            self.other(value)?;
        }
        // A few lists that share their items can stand for more text than memory holds.
        match self.subject.max_bytes() {
            Some(limit) if self.out.len() > limit => {
                let found = format!("more than {} MiB", limit >> 20);
                Err(self.refusal("limit_exceeded", &found, "which is the limit"))
            }
            _ => Ok(()),
        }
    }

    fn scalar(&mut self, value: impl serde::Serialize) {
        // Neither a scalar nor a vector can fail.
        let _ = serde_json::to_writer(&mut self.out, &value);
    }

    fn string(&mut self, text: &Bound<'py, PyString>) -> PyResult<()> {
        let Ok(text) = text.to_str() else {
            return Err(self.refusal("syntax", "a lone surrogate", "which is not Unicode text"));
        };
        if matches!(self.subject, Subject::Document | Subject::DocumentAt(_)) && text.contains('\0')
        {
            return Err(self.refusal("syntax", "U+0000", "which cannot be stored"));
        }
        self.scalar(text);
        Ok(())
    }

    fn integer(&mut self, integer: &Bound<'py, PyInt>) -> PyResult<()> {
        if let Ok(small) = integer.extract::<i64>() {
            self.scalar(small);
            return Ok(());
        } else if integer.extract::<f64>().is_err() {
            let reason = "which is too large for 64 bits";
            return Err(self.refusal("invalid_operand", "an integer", reason));
        }
        // Subclasses such as IntEnum print their own names.
        let digits = integer.py().get_type::<PyInt>().call_method1("__repr__", (integer,))?;
        self.out.extend(digits.extract::<&str>()?.bytes());
        Ok(())
    }

    fn float(&mut self, number: f64) -> PyResult<()> {
        if !number.is_finite() {
            return Err(self.refusal("syntax", &number.to_string().to_lowercase(), NOT_IN_JSON));
        }
        self.scalar(number);
        Ok(())
    }

    fn list(
        &mut self,
        list: &Bound<'py, PyAny>,
        items: impl Iterator<Item = Bound<'py, PyAny>>,
    ) -> PyResult<()> {
        self.open(list, b'[')?;
        for (index, item) in items.enumerate() {
            self.separate();
            self.inside(list, Step::Index(index), &item)?;
        }
        self.out.push(b']');
        Ok(())
    }

    fn object(
        &mut self,
        object: &Bound<'py, PyAny>,
        entries: impl Iterator<Item = PyResult<(Bound<'py, PyAny>, Bound<'py, PyAny>)>>,
    ) -> PyResult<()> {
        self.open(object, b'{')?;
        for entry in entries {
            let (key, value) = entry?;
            self.entry(object, &key, &value)?;
        }
        self.out.push(b'}');
        Ok(())
    }

    fn entry(
        &mut self,
        object: &Bound<'py, PyAny>,
        key: &Bound<'py, PyAny>,
        value: &Bound<'py, PyAny>,
    ) -> PyResult<()> {
        let Ok(key) = key.cast::<PyString>() else {
            let found = format!("a key of type {}", key.get_type().name()?);
            return Err(self.refusal("syntax", &found, "but keys are strings"));
        };
        self.separate();
        self.string(key)?;
        self.out.push(b':');
        self.inside(object, Step::Key(key.clone()), value)
    }

    fn open(&mut self, container: &Bound<'py, PyAny>, bracket: u8) -> PyResult<()> {
        if self.path.iter().any(|(outer, _)| outer.is(container)) {
            return Err(self.refusal("syntax", "a cycle", "where a value holds itself"));
        } else if self.path.len() == self.subject.max_depth() {
            let reason = format!("which is more than {} deep", self.path.len());
            return Err(self.refusal("limit_exceeded", "nesting", &reason));
        }
        self.out.push(bracket);
        Ok(())
    }

    fn separate(&mut self) {
        if !matches!(self.out.last(), Some(b'[' | b'{')) {
            self.out.push(b',');
        }
    }

    fn inside(
        &mut self,
        container: &Bound<'py, PyAny>,
        step: Step<'py>,
        item: &Bound<'py, PyAny>,
    ) -> PyResult<()> {
        self.path.push((container.clone(), step));
        self.value(item)?;
        self.path.pop();
        Ok(())
    }

    /// A value that JSON lacks, but that may stand for one of its values.
    fn other(&mut self, value: &Bound<'py, PyAny>) -> PyResult<()> {
        let py = value.py();
        let is_own = self.subject == Subject::OwnFilter;
        if is_own && value.is_instance(&py.import("filterc")?.getattr("Filter")?)? {
            self.out.extend(value.call_method0("to_json")?.extract::<&str>()?.bytes());
            return Ok(());
        }
        let host_values = py.import("filterc._host_values")?;
        let stood_for = host_values.call_method1("plain", (value,))?;
        if !stood_for.get_type().is(value.get_type()) {
            return self.value(&stood_for);
        }
        let datetime = py.import("datetime")?;
        let is_instant = value.is_instance(&datetime.getattr("datetime")?)?;
        if is_instant && is_own {
            let Ok(text) = host_values.call_method1("utc_text", (value,)) else {
                return Err(self.refusal("invalid_operand", "a time", "which UTC does not have"));
            };
            self.instants.push(self.pointer());
            return self.value(&text);
        }
        let advice = if is_instant || value.is_instance(&datetime.getattr("time")?)? {
            "but dates are strings: use isoformat(), in the format that you store"
        } else {
            NOT_IN_JSON
        };
        Err(self.refusal(
            "syntax",
            &format!("a value of type {}", value.get_type().name()?),
            advice,
        ))
    }

    fn pointer(&self) -> String {
        let spell = |(_, step): &(_, Step<'_>)| match step {
            Step::Key(key) => {
                format!("/{}", key.to_string_lossy().replace('~', "~0").replace('/', "~1"))
            }
            Step::Index(index) => format!("/{index}"),
        };
        self.path.iter().map(spell).collect()
    }

    fn refusal(&self, code: &str, found: &str, reason: &str) -> PyErr {
        let pointer = self.pointer();
        let place = if pointer.is_empty() { "the top level" } else { &pointer };
        let message = format!("{} has {found} at {place}, {reason}", self.subject);
        self.subject.error(code, &message, &pointer)
    }
}
