//! Reports for other programs.

use std::fmt::Write as _;

use serde_json::{Value, json};

use super::text::{REFUSES_TOO_MUCH, shown};
use super::{CaseResult, Outcome, Report};
use crate::{Expected, Failure};

/// Every result as JSON, with the details of those that did not pass.
pub fn json(reports: &[Report]) -> String {
    let backend = |report: &Report| {
        json!({
            "name": report.backend,
            "passed": report.passed(),
            "generated_passed": report.random_passed,
            "generated_refused": report.random_refused,
            "dirty_passed": report.dirty.passed,
            "dirty_refused": report.dirty.refused,
            "results": report.all_results().map(result).collect::<Value>(),
        })
    };
    let passed = reports.iter().all(Report::passed);
    crate::json_text(
        &json!({"version": 1, "passed": passed, "backends": reports.iter().map(backend).collect::<Value>()}),
    )
}

fn result(result: &CaseResult) -> Value {
    let case = &result.case;
    let mut entry = json!({
        "id": case.id,
        "rule": case.rule,
        "level": case.level,
        "outcome": result.outcome.label().replace(' ', "_"),
        "known_failure": result.known_failure,
    });
    entry["actual"] = match &result.outcome {
        Outcome::Passed | Outcome::NotRun => return entry,
        Outcome::WrongMatches(indexes) => json!({"matches": indexes}),
        Outcome::WrongCode(code) => json!({"error": code}),
        Outcome::NotExpressible(message) => json!({"error": "not_expressible", "message": message}),
        Outcome::Failed(Failure::Refused { code, message }) => {
            json!({"error": code, "message": message})
        }
        Outcome::Failed(failure) => json!({"message": failure.to_string()}),
    };
    entry["expected"] = match &case.expected {
        Expected::Matches(indexes) => json!({"matches": indexes}),
        Expected::Error(code) => json!({"error": code}),
        Expected::AnyError => json!({"error": "any"}),
    };
    entry["filter"] = shown(&case.filter).into();
    if let Some((index, _)) = result.differing_document() {
        entry["document"] = json!({"index": index, "metadata": case.documents[index]});
    }
    entry
}

/// JUnit XML with one test suite per backend. A known failure or an allowed refusal counts as skipped.
pub fn junit(reports: &[Report]) -> String {
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    for report in reports {
        let count =
            |wanted| report.all_results().filter(|result| element(result) == Some(wanted)).count();
        let (name, extra) =
            (escape(&shown(&report.backend)), usize::from(report.refuses_too_much()));
        let (tests, failures) = (report.all_results().count() + extra, count("failure") + extra);
        let [errors, skipped] = ["error", "skipped"].map(count);
        let _ = writeln!(
            xml,
            r#"  <testsuite name="{name}" tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}">"#
        );
        for result in report.all_results() {
            let [id, rule] = [&result.case.id, &result.case.rule].map(|text| escape(&shown(text)));
            let body = element(result).map(|element| {
                format!(
                    r#"<{element} message="{}">{}</{element}>"#,
                    result.outcome.label(),
                    escape(&result.to_string())
                )
            });
            let _ = writeln!(
                xml,
                r#"    <testcase classname="{name}.{rule}" name="{id}">{}</testcase>"#,
                body.unwrap_or_default()
            );
        }
        if report.refuses_too_much() {
            let _ = writeln!(
                xml,
                r#"    <testcase classname="{name}" name="refusals"><failure message="{REFUSES_TOO_MUCH}"/></testcase>"#
            );
        }
        xml.push_str("  </testsuite>\n");
    }
    xml + "</testsuites>\n"
}

fn element(result: &CaseResult) -> Option<&'static str> {
    match result.outcome {
        Outcome::NotExpressible(_) => Some("skipped"),
        _ if result.is_acceptable() => result.known_failure.then_some("skipped"),
        Outcome::Failed(Failure::Crashed(_) | Failure::TimedOut) | Outcome::NotRun => Some("error"),
        _ => Some("failure"),
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
