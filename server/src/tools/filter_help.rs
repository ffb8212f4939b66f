//! What an agent needs to correct its filter in one step.

use std::fmt::Write as _;

use anyhow::Result;
use filterc::explain::{Analysis, Clause, Language};
use filterc::schema::{Inference, Schema};
use filterc::tool::{Flavor, Tool};
use filterc::{Canonical, Code, Diagnostic, Error, Filter};

use super::one_line;
use crate::stores::View;

/// Chunks times conditions that a hint may cost.
const HINT_BUDGET: usize = 200_000;
const MAX_HINT_CHUNKS: usize = 20_000;
const MAX_DIAGNOSTICS: usize = 5;
/// A repair longer than this would crowd out the rest of an answer.
const MAX_FIX_BYTES: usize = 4_000;
const MAX_SCHEMA_CHUNKS: usize = 100_000;
/// With these, a filter finds something, but not what was meant.
const MOVED_BOUNDS: [Code; 4] =
    [Code::RelativeDate, Code::UnsortableDate, Code::NonUtcOffset, Code::BoundFormat];

/// The fields and values of the first chunks that the view's user may read.
pub fn schema_of(view: &dyn View) -> Result<Schema> {
    let mut inference = Inference::default();
    view.scan_metadata(MAX_SCHEMA_CHUNKS, &mut |metadata| {
        Canonical::new(metadata).iter().for_each(|metadata| inference.add(metadata));
    })?;
    Ok(inference.schema_with_values())
}

pub fn describe(view: &dyn View) -> Result<String> {
    let prompt = Tool::new(schema_of(view)?).prompt(Flavor::Plain, Language::English);
    Ok(prompt.lines().map(one_line).collect::<Vec<_>>().join("\n"))
}

/// A warning to go with the hits that `analysis` has seen, if a bound is not where it seems.
pub fn moved_bounds(analysis: Analysis<'_>) -> Option<String> {
    let mut warnings = analysis.finish().warnings;
    warnings.retain(|warning| MOVED_BOUNDS.contains(&warning.code()));
    (!warnings.is_empty()).then(|| {
        format!("Warning: this filter may not select what you meant.{}", described(&warnings))
    })
}

pub fn invalid(error: &Error) -> String {
    format!("The filter is invalid.{}", described(error.diagnostics()))
}

/// Why nothing matches, drawn only from what the user may read.
pub fn no_match(filter: &Filter, view: &dyn View) -> Result<String> {
    let limit = MAX_HINT_CHUNKS.min(HINT_BUDGET / filter.expr().conditions().count().max(1));
    let mut analysis = Analysis::new(filter);
    let scanned = view.scan_metadata(limit, &mut |metadata| analysis.add(&metadata))?;
    let findings = analysis.finish();

    let mut hint = String::new();
    for cause in causes(&findings.clause).into_iter().take(MAX_DIAGNOSTICS) {
        let clause = one_line(&spelled_out(cause));
        let _ = write!(hint, "\nThe clause `{clause}` keeps {} of {scanned} chunks", cause.keeps);
        let without = cause.without.map(|count| format!("; without it, {count} would match."));
        hint += without.as_deref().unwrap_or(".");
    }
    hint += &described(&findings.warnings);
    if scanned == limit && !hint.is_empty() {
        let _ = write!(hint, "\nThese hints come from the first {limit} chunks only.");
    }
    Ok(format!("No content matches this filter.{hint}"))
}

fn causes(clause: &Clause) -> Vec<&Clause> {
    if clause.empties { vec![clause] } else { clause.parts.iter().flat_map(causes).collect() }
}

fn spelled_out(clause: &Clause) -> String {
    let parts: Vec<_> = clause.parts.iter().take(4).map(spelled_out).collect();
    if parts.is_empty() {
        clause.text.clone()
    } else {
        format!("{} ({:.300})", clause.text, parts.join(", "))
    }
}

fn described(diagnostics: &[Diagnostic]) -> String {
    let mut text = String::new();
    let mut offered = Vec::new();
    for diagnostic in diagnostics.iter().take(MAX_DIAGNOSTICS) {
        let help = diagnostic.help().map(|help| format!("; {help}")).unwrap_or_default();
        let _ =
            write!(text, "\n{}: {}", diagnostic.code(), one_line(&format!("{diagnostic}{help}.")));
        for fix in diagnostic.fixes() {
            let json = fix.filter().to_json();
            if json.len() <= MAX_FIX_BYTES && !offered.contains(&json) {
                let _ = write!(text, "\n  Try ({}): {}", one_line(fix.label()), one_line(&json));
                offered.push(json);
            }
        }
    }
    text
}
