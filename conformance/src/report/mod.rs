//! What a run found, and its forms: text, JSON and JUnit XML.

mod machine;
mod text;

use std::collections::BTreeSet;

use crate::{Case, Expected, Failure};
pub use machine::{json, junit};
pub use text::matrix;

/// The results of one backend. `Display` prints each failure and a summary.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The backend's name.
    pub backend: String,
    /// One result per fixed case.
    pub results: Vec<CaseResult>,
    /// How many generated filters passed.
    pub random_passed: usize,
    /// How many were refused, where the run [allows that](crate::Runner::may_refuse).
    pub random_refused: usize,
    /// The first generated filter that failed, shrunk.
    pub random_failure: Option<CaseResult>,
    /// What a [dirty run](crate::Runner::dirty) found.
    pub dirty: DirtyReport,
}

/// The results on records that are not as declared.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DirtyReport {
    /// How many filters passed.
    pub passed: usize,
    /// How many were refused, where the run allows that.
    pub refused: usize,
    /// The first that failed, which ends the run.
    pub failure: Option<CaseResult>,
    /// The lines of the blind spots that were needed.
    pub blind_spots_met: BTreeSet<String>,
}

/// A case with what the backend made of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CaseResult {
    /// The case.
    pub case: Case,
    /// What happened.
    pub outcome: Outcome,
    /// Whether the case is listed as a known failure.
    pub known_failure: bool,
}

/// What happened to a case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The answer was right.
    Passed,
    /// The backend gave these matches, where others or an error were due.
    WrongMatches(Vec<usize>),
    /// The backend refused an invalid filter with this code instead of the right one.
    WrongCode(String),
    /// The backend refused a valid filter or its documents, crashed, or timed out.
    Failed(Failure),
    /// The backend had timed out too often to go on.
    NotRun,
    /// The backend refused with this message, and the run [allows that](crate::Runner::may_refuse).
    NotExpressible(String),
}

impl Outcome {
    pub(crate) const TIMED_OUT: &str = "timed out";
    pub(crate) const NOT_EXPRESSIBLE: &str = "not expressible";

    /// `passed`, `wrong`, `refused`, `crashed`, `timed out`, `not run` or `not expressible`.
    pub fn label(&self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::WrongMatches(_) | Self::WrongCode(_) => "wrong",
            Self::Failed(Failure::Refused { .. }) => "refused",
            Self::Failed(Failure::Crashed(_)) => "crashed",
            Self::Failed(Failure::TimedOut) => Self::TIMED_OUT,
            Self::NotRun => "not run",
            Self::NotExpressible(_) => Self::NOT_EXPRESSIBLE,
        }
    }
}

impl CaseResult {
    /// Whether the case passed, failed as listed, or was refused as the run allows.
    pub fn is_acceptable(&self) -> bool {
        match self.outcome {
            Outcome::Passed => !self.known_failure,
            Outcome::NotExpressible(_) => true,
            Outcome::NotRun => false,
            _ => self.known_failure,
        }
    }

    /// The first document on which the backend and the case disagree, and whether it should match.
    pub fn differing_document(&self) -> Option<(usize, bool)> {
        let (Expected::Matches(expected), Outcome::WrongMatches(actual)) =
            (&self.case.expected, &self.outcome)
        else {
            return None;
        };
        (0..self.case.documents.len())
            .map(|index| (index, expected.contains(&index)))
            .find(|(index, should_match)| actual.contains(index) != *should_match)
    }
}

impl Report {
    /// Whether every result is [acceptable](CaseResult::is_acceptable), and the backend did not get
    /// there by refusing nearly everything.
    pub fn passed(&self) -> bool {
        self.all_results().all(CaseResult::is_acceptable) && !self.refuses_too_much()
    }

    /// More than nine in ten of the valid cases, or of the generated filters.
    fn refuses_too_much(&self) -> bool {
        /// A few generated filters may all be refused by chance.
        const CHANCE: usize = 10;
        let valid = self
            .results
            .iter()
            .filter(|result| matches!(result.case.expected, Expected::Matches(_)));
        let (refused, answered): (Vec<_>, Vec<_>) =
            valid.partition(|result| matches!(result.outcome, Outcome::NotExpressible(_)));
        refused.len() > 9 * answered.len()
            || self.random_refused > 9 * self.random_passed + CHANCE
            || self.dirty.refused > 9 * self.dirty.passed + CHANCE
    }

    fn all_results(&self) -> impl Iterator<Item = &CaseResult> {
        self.results.iter().chain(&self.random_failure).chain(&self.dirty.failure)
    }
}
