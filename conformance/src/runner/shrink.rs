//! Makes a failing generated case as small as it can be while it still fails the same way.

use serde_json::Value;

use super::session::{Session, generated_case};
use crate::report::{CaseResult, Outcome};
use crate::{Case, json_text};

const MAX_ATTEMPTS: usize = 3_000;

pub(super) fn minimal(
    session: &mut Session<'_>,
    mut filter: Value,
    mut case: Case,
    mut outcome: Outcome,
) -> CaseResult {
    // One document usually fails alone, and dropping the others one by one would take long.
    for document in case.documents.clone().chunks(1) {
        if outcome.label() == Outcome::TIMED_OUT {
            break;
        }
        let alone = generated_case(case.id.clone(), &filter, document.into());
        let alone_outcome = session.run(&alone);
        if alone_outcome.label() == outcome.label() {
            case = alone;
            outcome = alone_outcome;
            break;
        }
    }
    let mut attempts = 0;
    'smaller: while outcome.label() != Outcome::TIMED_OUT {
        let documents = Value::from(case.documents.to_vec());
        let fewer_documents = smaller(&documents).into_iter().filter_map(|candidate| {
            let list = candidate.as_array().filter(|list| list.iter().all(Value::is_object))?;
            Some((filter.clone(), list.as_slice().into()))
        });
        let simpler_filters = (smaller(&filter).into_iter())
            .filter(|candidate| filterc::Filter::from_json(json_text(candidate)).is_ok())
            .map(|candidate| (candidate, case.documents.clone()));

        for (next_filter, documents) in fewer_documents.chain(simpler_filters).collect::<Vec<_>>() {
            attempts += 1;
            if attempts > MAX_ATTEMPTS {
                break 'smaller;
            }
            let next_case = generated_case(case.id.clone(), &next_filter, documents);
            let next_outcome = session.run(&next_case);
            if next_outcome.label() == outcome.label() {
                (filter, case, outcome) = (next_filter, next_case, next_outcome);
                continue 'smaller;
            }
        }
        break;
    }
    CaseResult { case, outcome, known_failure: false }
}

/// Every value one step smaller, boldest first: a part in place of the whole, the whole less a
/// part, or the whole with a smaller part.
fn smaller(value: &Value) -> Vec<Value> {
    let mut candidates = Vec::new();
    match value {
        Value::Array(items) => {
            let without = |at| [&items[..at], &items[at + 1..]].concat().into();
            candidates.extend(items.iter().cloned());
            candidates.extend((0..items.len()).map(without));
            for (at, item) in items.iter().enumerate() {
                let with = |part| [&items[..at], &[part], &items[at + 1..]].concat().into();
                candidates.extend(smaller(item).into_iter().map(with));
            }
        }
        Value::Object(map) => {
            let mut entries: Vec<_> = map.iter().collect();
            entries.sort_unstable_by_key(|(key, _)| *key);
            let others = |key: &str| -> serde_json::Map<_, _> {
                map.iter()
                    .filter(|(other, _)| *other != key)
                    .map(|(key, value)| (key.clone(), value.clone()))
                    .collect()
            };
            for (key, part) in &entries {
                candidates
                    .extend(part.as_array().cloned().unwrap_or_else(|| vec![(*part).clone()]));
                candidates.push(others(key).into());
            }
            for (key, part) in entries {
                let with = |part| others(key).into_iter().chain([(key.clone(), part)]).collect();
                candidates.extend(smaller(part).into_iter().map(with));
            }
        }
        Value::String(text) if text.len() > 1 => {
            candidates.push(text[..text.floor_char_boundary(text.len() / 2)].into());
        }
        _ => {}
    }
    candidates
}
