//! Repairs, warnings and counts on generated filters.

use filterc::ast::Expr;
use filterc::explain::{self, Analysis, Clause};
use filterc::{Diagnostic, Filter};
use filterc_conformance::generate::Scenario;
use filterc_conformance::reference;
use serde_json::{Value, json};

/// What models write instead of the right thing.
#[rustfmt::skip]
const SLIPS: &[(&str, &str)] = &[
    ("$in", "$nin"), ("$or", "$nor"), ("$contains", "$all"), ("$in", "$between"), ("$in", "$eq"), ("$eq", "$in"),
    ("$gt", "gt"), ("$lte", ""), ("$and", ""), ("$or", "$not"), ("$not", "$or"), ("$ne", "$not"), ("$in", "$or"),
    ("{\"", "{\"metadata."), ("true", "null"), ("false", "\"false\""), ("\"", "'"), ("}", ",}"), ("$lt", "$gt"),
];

fn count_valid_fixes(diagnostics: &[Diagnostic]) -> usize {
    let fixes = diagnostics.iter().flat_map(Diagnostic::fixes);
    fixes
        .inspect(|fix| {
            assert!(Filter::from_value(&fix.filter().to_value()).is_ok() && !fix.label().is_empty())
        })
        .count()
}

#[test]
fn every_offered_repair_is_valid() {
    let (mut random, mut repaired, mut broken) = (fastrand::Rng::with_seed(1), 0, 0);
    for filter in Scenario::stream(1).take(200).flat_map(|scenario| scenario.filters) {
        let mut text = Filter::from_value(&filter).unwrap().to_json();
        for _ in 0..4 {
            let (right, wrong) = SLIPS[random.usize(..SLIPS.len())];
            text = text.replace(right, wrong);
        }
        if let Err(error) = Filter::from_json(&text) {
            broken += 1;
            repaired += usize::from(count_valid_fixes(error.diagnostics()) > 0);
        }
    }
    assert!(broken > 800 && repaired * 2 > broken, "{repaired} of {broken}");
}

#[test]
fn the_repair_for_nor_keeps_the_meaning() {
    for Scenario { documents, filters } in Scenario::stream(2).take(10) {
        for filter in filters {
            let error = Filter::from_value(&json!({"$nor": [filter]})).unwrap_err();
            let negated = reference::select(&json!({"$not": filter}), &documents);
            assert_eq!(
                reference::select(&error.first().fixes()[0].filter().to_value(), &documents),
                negated
            );
        }
    }
}

/// The filter as JSON, with one clause left out of its group.
fn without(expr: &Expr, left_out: &Expr) -> Value {
    let parts: Vec<_> = expr
        .parts()
        .iter()
        .filter(|part| !std::ptr::eq(*part, left_out))
        .map(|part| without(part, left_out))
        .collect();
    match expr {
        Expr::And(_) => json!({"$and": parts}),
        Expr::Or(_) => json!({"$or": parts}),
        Expr::Not(_) => json!({"$not": parts[0]}),
        condition => Filter::from_text(condition.to_string()).unwrap().to_value(),
    }
}

#[test]
fn counts_and_traces_agree_with_the_reference_interpreter() {
    fn check(root: &Expr, expr: &Expr, clause: &Clause, documents: &[Value]) {
        let count = |filter| reference::select(&filter, documents).len() as u64;
        assert_eq!(clause.keeps, count(without(expr, root)), "{expr}");
        assert!(
            clause.without.is_none_or(|reported| reported == count(without(root, expr))),
            "{root} without {expr}"
        );
        expr.parts()
            .iter()
            .zip(&clause.parts)
            .for_each(|(part, clause)| check(root, part, clause, documents));
    }
    let mut fixes = 0;
    for Scenario { documents, filters } in Scenario::stream(3).take(60) {
        for json in filters {
            let filter = Filter::from_value(&json).unwrap();
            let mut analysis = Analysis::new(&filter);
            for document in &documents {
                analysis.add(document);
                assert_eq!(
                    explain::trace(&filter, document).holds,
                    reference::matches(&json, document)
                );
            }
            let findings = analysis.finish();
            check(filter.expr(), filter.expr(), &findings.clause, &documents);
            fixes += count_valid_fixes(&findings.warnings);
        }
    }
    assert!(fixes > 100);
}
