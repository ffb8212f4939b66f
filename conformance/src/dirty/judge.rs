use std::collections::BTreeSet;

use filterc::Filter;
use filterc::plan::Check;
use serde_json::{Value, json};

use super::blind_spots::BlindSpots;
use super::collection::{DirtyCollection, Fault};
use crate::{json_text, reference};

/// What a backend's answer comes to.
#[derive(Debug, Default)]
pub struct Verdict {
    /// The right answer that is nearest to the backend's.
    pub expected: Vec<usize>,
    /// What is wrong with the first document on which the two differ.
    pub problem: Option<String>,
    /// The lines that excuse a wrong row.
    pub blind_spots_met: BTreeSet<String>,
}

/// `actual` is the answer to `filter`, or with `under_not` to its SQL under `NOT`.
pub fn judge(
    collection: &DirtyCollection,
    filter: &Value,
    under_not: bool,
    actual: &[usize],
    blind_spots: &BlindSpots,
) -> Verdict {
    let meant = if under_not { &json!({"$not": filter}) } else { filter };
    let mut verdict = Verdict::default();
    for (at, (document, fault)) in collection.documents.iter().zip(&collection.faults).enumerate() {
        let passes = reference::matches(meant, document);
        let is_returned = actual.contains(&at);
        let mut is_due = passes && (is_returned || fault.is_none());
        if let Some(fault) = fault.as_ref().filter(|_| is_returned && !passes) {
            let met = situations(collection, filter, fault, under_not);
            let excuse = met
                .iter()
                .find_map(|[declared, test]| blind_spots.covering([declared, fault.name(), test]));
            is_due = excuse.is_some();
            verdict.blind_spots_met.extend(excuse);
            if !is_due {
                let met = met
                    .iter()
                    .map(|[declared, test]| format!("{declared} {} {test}", fault.name()));
                let met = met.collect::<Vec<_>>().join("; ");
                verdict
                    .problem
                    .get_or_insert(format!("An excluded record that is not as declared ({met})"));
            }
        } else if is_due != is_returned {
            verdict.problem.get_or_insert("A sound record among others that are not".to_owned());
        }
        verdict.expected.extend(is_due.then_some(at));
    }
    verdict
}

/// The declared type and the kind of each test that meets the fault.
fn situations(
    collection: &DirtyCollection,
    filter: &Value,
    fault: &Fault,
    under_not: bool,
) -> BTreeSet<[String; 2]> {
    let Ok(filter) = Filter::from_json(json_text(filter)) else { return BTreeSet::new() };
    let plan = filter.plan();
    let schema = json!(collection.schema);
    let mut situations = BTreeSet::new();
    for (test, holds) in plan.literals() {
        if matches!(fault, Fault::Misfit(field, _) if field != test.field()) {
            continue;
        }
        let check = match test.check() {
            Check::Exists => "exists",
            Check::OneOf(_) => "equal",
            Check::Range(_) => "range",
        };
        let kind = if under_not {
            "under-not".to_owned()
        } else {
            format!("{}{check}", if holds { "" } else { "not-" })
        };
        let declared = schema["fields"][test.field()]["type"].as_str().unwrap_or("any");
        situations.insert([declared.to_owned(), kind]);
    }
    situations
}
