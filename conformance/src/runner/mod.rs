//! Runs cases against a backend and judges the answers.

mod known_failures;
mod shrink;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use serde_json::Value;

use crate::generate::Scenario;
use crate::report::{CaseResult, Outcome, Report};
use crate::{Backend, Case, Expected, Failure, Level, Suite, json_text, reference};
pub use known_failures::KnownFailures;

/// After so many, the remaining cases are not run: each costs the whole time limit.
const MAX_TIMEOUTS: usize = 3;

/// What to run. By default, every built-in case and no generated ones.
#[derive(Clone, Debug)]
pub struct Runner {
    suite: Suite,
    known_failures: KnownFailures,
    random: usize,
    seed: u64,
    may_refuse: bool,
}

impl Default for Runner {
    fn default() -> Self {
        Self::new()
    }
}

impl Runner {
    /// Runs every built-in case.
    pub fn new() -> Self {
        Self::with_suite(Suite::builtin())
    }

    /// Runs these cases instead.
    pub fn with_suite(suite: Suite) -> Self {
        Self {
            suite,
            known_failures: KnownFailures::default(),
            random: 0,
            seed: 0,
            may_refuse: false,
        }
    }

    /// Lets these cases fail. One that passes then fails the run, so the list stays true.
    #[must_use]
    pub fn known_failures(self, known_failures: KnownFailures) -> Self {
        Self { known_failures, ..self }
    }

    /// Also runs so many generated filters. The first that fails is shrunk and ends them.
    #[must_use]
    pub fn random(self, filters: usize, seed: u64) -> Self {
        Self { random: filters, seed, ..self }
    }

    /// Counts a `not_expressible` and goes on. A wrong answer still fails the run, and so does a
    /// backend that refuses more than nine in ten valid filters.
    #[must_use]
    pub fn may_refuse(self) -> Self {
        Self { may_refuse: true, ..self }
    }

    /// Runs the cases.
    pub fn run(&self, backend: &mut dyn Backend) -> Report {
        let mut report = Report {
            backend: backend.name(),
            results: Vec::new(),
            random_passed: 0,
            random_refused: 0,
            random_failure: None,
        };
        let mut session =
            Session { backend, may_refuse: self.may_refuse, loaded: None, timeouts: 0 };
        for case in self.suite.cases() {
            let known_failure = self.known_failures.covers(&report.backend, case);
            report.results.push(CaseResult {
                case: case.clone(),
                outcome: session.run(case),
                known_failure,
            });
        }
        let scenarios = Scenario::stream(self.seed);
        let generated = scenarios.flat_map(|scenario| {
            let documents: Arc<[Value]> = scenario.documents.into();
            scenario.filters.into_iter().map(move |filter| (filter, Arc::clone(&documents)))
        });
        for (number, (filter, documents)) in generated.take(self.random).enumerate() {
            let id = format!("generated/seed-{}-{number}", self.seed);
            let case = generated_case(id, &filter, documents);
            match session.run(&case) {
                Outcome::Passed => report.random_passed += 1,
                Outcome::NotExpressible(_) => report.random_refused += 1,
                Outcome::NotRun => break,
                outcome => {
                    report.random_failure =
                        Some(shrink::minimal(&mut session, filter, case, outcome));
                    break;
                }
            }
        }
        report
    }
}

fn generated_case(id: String, filter: &Value, documents: Arc<[Value]>) -> Case {
    Case {
        id,
        purpose: "A generated filter, answered by the reference interpreter".into(),
        rule: "generated".into(),
        level: Level::Extended,
        filter: json_text(filter),
        expected: Expected::Matches(reference::select(filter, &documents)),
        documents,
    }
}

struct Session<'a> {
    backend: &'a mut dyn Backend,
    may_refuse: bool,
    loaded: Option<Arc<[Value]>>,
    timeouts: usize,
}

impl Session<'_> {
    fn run(&mut self, case: &Case) -> Outcome {
        if self.timeouts == MAX_TIMEOUTS {
            return Outcome::NotRun;
        }
        if !self.loaded.as_ref().is_some_and(|loaded| Arc::ptr_eq(loaded, &case.documents)) {
            self.loaded = None;
            if let Err(failure) = self.call(|backend| backend.load(&case.documents)) {
                return self.unanswered(failure);
            }
            self.loaded = Some(Arc::clone(&case.documents));
        }
        match (self.call(|backend| backend.matches(&case.filter)), &case.expected) {
            (Ok(actual), Expected::Matches(expected)) if actual == *expected => Outcome::Passed,
            (Ok(actual), _) => Outcome::WrongMatches(actual),
            (Err(Failure::Refused { .. }), Expected::AnyError) => Outcome::Passed,
            (Err(Failure::Refused { code, .. }), Expected::Error(expected))
                if code == *expected =>
            {
                Outcome::Passed
            }
            (Err(Failure::Refused { code, .. }), Expected::Error(_)) => Outcome::WrongCode(code),
            (Err(failure), _) => self.unanswered(failure),
        }
    }

    fn unanswered(&self, failure: Failure) -> Outcome {
        if self.may_refuse && failure.is_not_expressible() {
            Outcome::NotExpressible(failure.to_string())
        } else {
            Outcome::Failed(failure)
        }
    }

    fn call<T>(
        &mut self,
        request: impl FnOnce(&mut dyn Backend) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let result =
            catch_unwind(AssertUnwindSafe(|| request(self.backend))).unwrap_or_else(|panic| {
                let message = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref::<&str>().copied());
                Err(Failure::Crashed(format!("panicked: {}", message.unwrap_or("no message"))))
            });
        if let Err(failure @ (Failure::Crashed(_) | Failure::TimedOut)) = &result {
            // It may have been restarted, and then has no documents.
            self.loaded = None;
            self.timeouts += usize::from(*failure == Failure::TimedOut);
        }
        result
    }
}
