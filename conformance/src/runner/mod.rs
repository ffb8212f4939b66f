//! Runs cases against a backend and judges the answers.

mod dirty;
mod known_failures;
mod session;
mod shrink;

use std::sync::Arc;

use serde_json::Value;

use crate::dirty::{BlindSpots, DirtyScenario};
use crate::generate::Scenario;
use crate::report::{CaseResult, DirtyReport, Outcome, Report};
use crate::{Backend, Suite};
pub use known_failures::KnownFailures;
use session::{Session, generated_case};

/// One dirty scenario, for the fuzzers.
pub(crate) fn check_dirty(
    backend: &mut dyn Backend,
    scenario: &DirtyScenario,
    may_refuse: bool,
    blind_spots: &BlindSpots,
) -> DirtyReport {
    let mut report = DirtyReport::default();
    dirty::run(&mut Session::new(backend, may_refuse), scenario, blind_spots, &mut report);
    report
}

/// What to run. By default, every built-in case and no generated ones.
#[derive(Clone, Debug)]
pub struct Runner {
    suite: Suite,
    known_failures: KnownFailures,
    random: usize,
    seed: u64,
    may_refuse: bool,
    dirty: Option<DirtyRun>,
    blind_spots: BlindSpots,
}

#[derive(Clone, Copy, Debug)]
struct DirtyRun {
    generated: usize,
    seed: u64,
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
            dirty: None,
            blind_spots: BlindSpots::default(),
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

    /// Also runs filters on [dirty](crate::dirty) collections: a fixed set, and so many generated
    /// ones. An excluded record that comes back fails the run, and so does a sound one that is lost.
    /// SQL also runs under `NOT`.
    #[must_use]
    pub fn dirty(self, generated: usize, seed: u64) -> Self {
        Self { dirty: Some(DirtyRun { generated, seed }), ..self }
    }

    /// Lets a dirty run get excluded records where the engine cannot tell.
    #[must_use]
    pub fn blind_spots(self, blind_spots: BlindSpots) -> Self {
        Self { blind_spots, ..self }
    }

    /// Runs the cases.
    pub fn run(&self, backend: &mut dyn Backend) -> Report {
        let mut report = Report {
            backend: backend.name(),
            results: Vec::new(),
            random_passed: 0,
            random_refused: 0,
            random_failure: None,
            dirty: DirtyReport::default(),
        };
        let mut session = Session::new(backend, self.may_refuse);
        for case in self.suite.cases() {
            let known_failure = self.known_failures.covers(&report.backend, case);
            report.results.push(CaseResult {
                case: case.clone(),
                outcome: session.run(case),
                known_failure,
            });
        }
        let scenarios = Scenario::stream(self.seed).map(Scenario::with_deciding_documents);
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
        if let Some(run) = self.dirty {
            report.dirty = self.run_dirty(&mut session, run);
        }
        report
    }

    fn run_dirty(&self, session: &mut Session<'_>, run: DirtyRun) -> DirtyReport {
        let generated =
            DirtyScenario::stream(run.seed).scan(run.generated, |left, mut scenario| {
                scenario.filters.truncate(*left);
                *left -= scenario.filters.len();
                (!scenario.filters.is_empty()).then_some(scenario)
            });
        let mut report = DirtyReport::default();
        for scenario in DirtyScenario::fixed().chain(generated) {
            dirty::run(session, &scenario, &self.blind_spots, &mut report);
            if report.failure.is_some() {
                break;
            }
        }
        report
    }
}
