//! Whole, valid filters to offer for an invalid one.
//!
//! A fault suggests edits to the JSON text, one per plausible meaning. An edited text may still
//! have faults, so those get their likeliest edit, round after round. Only what the validator
//! accepts in the end is offered, and its label names every condition that was left out.

pub(crate) mod build;
pub(crate) mod dialects;
mod edit;
mod keys;
mod loose;
mod nothing;
mod operands;
mod operators;
mod spelling;

use crate::filter::notation::Form;
use crate::syntax::{Node, json};
use crate::validate::{Fault, Reading, Site, validate};
use crate::{Code, Diagnostic, Filter, Fix, limits};
use edit::{Edit, Place, apply};

const MAX_ROUNDS: usize = 12;
/// Bytes of candidate text parsed for one filter, so that a large, very wrong one fails quickly.
const BUDGET: usize = 16 * limits::REPAIR_BYTES;

/// Adds fixes to the diagnostics that reading `text` gave.
pub(crate) fn offer(text: &str, form: Form, diagnostics: &mut [Diagnostic]) {
    if text.len() > limits::REPAIR_BYTES {
        return;
    }
    match (form.parse(text), diagnostics) {
        (Ok(tree), diagnostics) => match (from_dialect(&tree), &mut *diagnostics) {
            (Some(fix), [first, ..]) => first.offer(fix),
            _ => offer_for_faults(text, form, &tree, diagnostics),
        },
        (Err(_), [only]) if only.code == Code::Syntax => {
            let readings = loose::readings(text);
            let mut budget = BUDGET;
            for nulls in [Nulls::MayGo, Nulls::Stay] {
                let mut fixes = (readings.iter().cloned())
                    .filter_map(|(json, label)| complete(json, label, nulls, &mut budget));
                fixes.next().into_iter().for_each(|fix| only.offer(fix));
            }
        }
        (Err(_), _) => {}
    }
}

/// What the filter means in another system's language, if it is written in one.
pub(crate) fn from_dialect(tree: &Node<'_>) -> Option<Fix> {
    let (json, label) = dialects::guess(tree)?;
    completed(json, &label)
}

/// The JSON with each of its faults repaired in the likeliest way.
pub(crate) fn completed(json: String, label: &str) -> Option<Fix> {
    complete(json, label.to_owned(), Nulls::MayGo, &mut { BUDGET })
}

/// The diagnostics are those of the faults of `tree`, in order.
fn offer_for_faults(text: &str, form: Form, tree: &Node<'_>, diagnostics: &mut [Diagnostic]) {
    let (json, reading) = match form {
        Form::Json => (text.to_owned(), Reading::AsWritten),
        Form::Text => (tree.to_json(), Reading::Shallowest),
    };
    let Ok(tree) = json::parse(&json) else { return };
    let (_, faults) = validate(&tree, reading);
    let also = if faults.len() > 1 { ", other errors repaired too" } else { "" };
    let mut budget = BUDGET;
    for ((fault, site), diagnostic) in faults.iter().zip(diagnostics) {
        // A text-form field named like an operator is a different fault in JSON.
        if fault.diagnose(site).code != diagnostic.code {
            return;
        }
        for edit in (Place { text: &json, root: &tree, site: *site }).edits(fault) {
            let label = format!("{}{also}", edit.label);
            if let Some(fix) = complete(apply(&json, [&edit]), label, Nulls::MayGo, &mut budget) {
                diagnostic.offer(fix);
            }
        }
    }
}

/// Whether a repair may take a null for "not given".
#[derive(Clone, Copy, PartialEq)]
enum Nulls {
    MayGo,
    Stay,
}

fn complete(mut json: String, mut label: String, nulls: Nulls, budget: &mut usize) -> Option<Fix> {
    for _ in 0..MAX_ROUNDS {
        *budget = budget.checked_sub(json.len())?;
        let tree = json::parse(&json).ok()?;
        if let Some((translated, dialect)) = dialects::guess(&tree) {
            json = translated;
            label = format!("{label}, {dialect}");
            continue;
        }
        let (expr, faults) = validate(&tree, Reading::Shallowest);
        if faults.is_empty() {
            let filter =
                Filter::from_expr(&expr).ok().filter(|filter| !dialects::has_remains(filter))?;
            return Some(Fix { filter, label });
        }
        let likeliest = |(fault, site): &(Fault<'_>, Site<'_>)| {
            let edits = Place { text: &json, root: &tree, site: *site }.edits(fault);
            edits.into_iter().find(|edit| nulls == Nulls::MayGo || !edit.drops)
        };
        let mut edits: Vec<_> = faults.iter().filter_map(likeliest).collect();
        if edits.is_empty() {
            return None;
        }
        edits.sort_by_key(|edit| edit.range.start);
        for edit in edits.iter().filter(|edit| edit.drops || edit.differs) {
            if !label.contains(&edit.label) {
                label = format!("{label}, {}", edit.label);
            }
        }
        json = apply(&json, &edits);
    }
    None
}

impl Place<'_> {
    /// The likeliest meaning comes first.
    fn edits(self, fault: &Fault<'_>) -> Vec<Edit> {
        let edits = match (*fault, self.site.entry, self.site.operator) {
            (Fault::NotAFilter(node), ..) => Some(self.not_a_filter(node)),
            (_, None, _) => None,
            (Fault::UnknownOperator, Some(entry), None) => self.unknown_logic(entry),
            (Fault::UnknownOperator, _, Some(operator)) => self.unknown_operator(operator),
            (Fault::OperatorWithoutField, Some(entry), _) => self.operator_without_field(entry),
            (Fault::LogicUnderField, _, Some(operator)) => self.logic_under_field(operator),
            (Fault::DottedField, Some(entry), _) => self.dotted_field(entry),
            (Fault::NestedObject, Some(entry), Some(inner)) => self.nested_object(entry, inner),
            (Fault::EmptyField, Some(entry), _) => self.empty_field(entry),
            (Fault::DuplicateKey, Some(entry), _) => Some(self.duplicate_key(entry)),
            (Fault::NotAList(node), ..) => Some(self.not_a_list(node)),
            (Fault::NotAValue(node), Some(entry), _) => self.not_a_value(entry, node),
            (Fault::NotABoolean(node), ..) => self.not_a_boolean(node),
            (Fault::NumberOutOfRange(node, literal), ..) => {
                Some(operands::out_of_range(node, literal))
            }
            _ => None,
        };
        self.with_leaving_out(fault, edits.unwrap_or_default())
    }
}
