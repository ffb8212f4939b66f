//! Runs filters on dirty collections, and each SQL condition under `NOT` too.

use serde_json::Value;

use super::session::Session;
use crate::dirty::{BlindSpots, DirtyCollection, DirtyScenario, judge};
use crate::report::{CaseResult, DirtyReport, Outcome};
use crate::{Case, Expected, Failure, Level, json_text};

/// Adds to the report, up to the first failure.
pub fn run(
    session: &mut Session<'_>,
    scenario: &DirtyScenario,
    blind_spots: &BlindSpots,
    report: &mut DirtyReport,
) {
    let collection = &scenario.collection;
    let loaded = session.load_dirty(collection);
    for filter in &scenario.filters {
        let judged = match &loaded {
            Ok(()) => run_filter(session, collection, filter, blind_spots, report),
            Err(failure) => Err(failure.clone()),
        };
        match judged.map_err(|failure| session.unanswered(failure)) {
            Ok(None) => report.passed += 1,
            Ok(wrong) => report.failure = wrong,
            Err(Outcome::NotExpressible(_)) => report.refused += 1,
            Err(outcome) => {
                let purpose = "A filter on records that are not all as declared".to_owned();
                let expected = crate::reference::select(filter, &collection.documents);
                report.failure = Some(result(collection, filter, purpose, expected, outcome));
            }
        }
        if report.failure.is_some() {
            return;
        }
    }
}

/// `None` if the answers are right.
fn run_filter(
    session: &mut Session<'_>,
    collection: &DirtyCollection,
    filter: &Value,
    blind_spots: &BlindSpots,
    report: &mut DirtyReport,
) -> Result<Option<CaseResult>, Failure> {
    let text = json_text(filter);
    let plain = session.call(|backend| backend.matches(&text))?;
    let negated = session.call(|backend| backend.matches_under_not(&text))?;
    for (under_not, actual) in
        [(false, plain)].into_iter().chain(negated.map(|actual| (true, actual)))
    {
        let verdict = judge(collection, filter, under_not, &actual, blind_spots);
        report.blind_spots_met.extend(verdict.blind_spots_met);
        if actual != verdict.expected {
            let problem =
                verdict.problem.unwrap_or_else(|| "Matches must be ascending positions".to_owned());
            let purpose =
                if under_not { format!("{problem}, with the SQL under NOT") } else { problem };
            return Ok(Some(result(
                collection,
                filter,
                purpose,
                verdict.expected,
                Outcome::WrongMatches(actual),
            )));
        }
    }
    Ok(None)
}

fn result(
    collection: &DirtyCollection,
    filter: &Value,
    purpose: String,
    expected: Vec<usize>,
    outcome: Outcome,
) -> CaseResult {
    let case = Case {
        id: "dirty".into(),
        purpose: format!(
            "{purpose}. The schema is {}",
            serde_json::json!(collection.schema)["fields"]
        ),
        rule: "dirty".into(),
        level: Level::Extended,
        filter: json_text(filter),
        expected: Expected::Matches(expected),
        documents: collection.documents.as_slice().into(),
    };
    CaseResult { case, outcome, known_failure: false }
}
