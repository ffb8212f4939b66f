use crate::{Case, Suite, SuiteError};

/// Cases that are allowed to fail.
#[derive(Clone, Debug, Default)]
pub struct KnownFailures {
    /// The backend, or `None` for all, and the pattern.
    entries: Vec<(Option<String>, String)>,
}

impl KnownFailures {
    /// Reads one entry a line: a [pattern](Case::is_selected_by), optionally after a backend's
    /// name and a space. `#` starts a comment. A pattern that names no case of `suite` is an error.
    pub fn parse(text: &str, suite: &Suite) -> Result<Self, SuiteError> {
        let mut entries = Vec::new();
        for (index, line) in text.lines().enumerate() {
            let entry = line.split('#').next().unwrap_or_default().trim();
            let (backend, pattern) = match entry.rsplit_once(char::is_whitespace) {
                Some((backend, pattern)) => (Some(backend.trim().to_owned()), pattern),
                None if entry.is_empty() => continue,
                None => (None, entry),
            };
            if !suite.cases().iter().any(|case| case.is_selected_by(pattern)) {
                return Err(SuiteError(format!(
                    "line {}: there is no case or rule {pattern:?}",
                    index + 1
                )));
            }
            entries.push((backend, pattern.to_owned()));
        }
        Ok(Self { entries })
    }

    pub(super) fn covers(&self, backend: &str, case: &Case) -> bool {
        (self.entries.iter()).any(|(only, pattern)| {
            only.as_ref().is_none_or(|only| only == backend) && case.is_selected_by(pattern)
        })
    }
}
