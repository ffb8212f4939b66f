//! One backend during a run: what it has loaded, and how its answers are judged.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use serde_json::Value;

use crate::dirty::DirtyCollection;
use crate::report::Outcome;
use crate::{Backend, Case, Expected, Failure, Level, json_text, reference};

/// After so many, the remaining cases are not run: each costs the whole time limit.
const MAX_TIMEOUTS: usize = 3;

pub fn generated_case(id: String, filter: &Value, documents: Arc<[Value]>) -> Case {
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

pub struct Session<'a> {
    backend: &'a mut dyn Backend,
    may_refuse: bool,
    loaded: Option<Arc<[Value]>>,
    timeouts: usize,
}

impl<'a> Session<'a> {
    pub fn new(backend: &'a mut dyn Backend, may_refuse: bool) -> Self {
        Self { backend, may_refuse, loaded: None, timeouts: 0 }
    }

    pub fn run(&mut self, case: &Case) -> Outcome {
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

    pub fn load_dirty(&mut self, collection: &DirtyCollection) -> Result<(), Failure> {
        self.loaded = None;
        self.call(|backend| backend.load_dirty(collection))
    }

    pub fn unanswered(&self, failure: Failure) -> Outcome {
        if self.may_refuse && failure.is_not_expressible() {
            Outcome::NotExpressible(failure.to_string())
        } else {
            Outcome::Failed(failure)
        }
    }

    pub fn call<T>(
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
