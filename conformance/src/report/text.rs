use std::fmt::{self, Display, Formatter};

use super::{CaseResult, Outcome, Report};
use crate::{Expected, Rule, json_text};

/// Characters shown of a filter, a document or a backend's message.
const SHOWN: usize = 300;

/// A table of passed cases: one row per rule, one column per backend.
pub fn matrix(reports: &[Report]) -> String {
    let mut rules: Vec<&str> = Rule::all().iter().map(|rule| rule.id.as_str()).collect();
    for result in reports.iter().flat_map(|report| &report.results) {
        if !rules.contains(&result.case.rule.as_str()) {
            rules.push(&result.case.rule);
        }
    }
    let row = |name: &str, counts: &dyn Fn(&CaseResult) -> bool| {
        let cell = |report: &Report| {
            let results = || report.results.iter().filter(|result| counts(result));
            let (passed, all) = (
                results().filter(|result| result.outcome == Outcome::Passed).count(),
                results().count(),
            );
            let is_exact = results().all(|result| {
                matches!(result.outcome, Outcome::Passed | Outcome::NotExpressible(_))
            });
            (all > 0).then(|| format!("{}{passed}/{all}", if is_exact { "" } else { "✗ " }))
        };
        [Some(shown(name))].into_iter().chain(reports.iter().map(cell)).collect::<Option<Vec<_>>>()
    };
    let header =
        ["rule".to_owned()].into_iter().chain(reports.iter().map(|report| shown(&report.backend)));
    let mut rows = vec![header.collect::<Vec<_>>()];
    rows.extend(rules.iter().filter_map(|rule| row(rule, &|result| result.case.rule == *rule)));
    rows.extend(row("all", &|_| true));

    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let line = |row: &Vec<String>| {
        let cells: String =
            (1..row.len()).map(|column| format!("  {:>1$}", row[column], width(column))).collect();
        format!("{:<1$}{cells}\n", row[0], width(0))
    };
    rows.iter().map(line).collect()
}

/// Text from a case or a backend: cut short, and with nothing a terminal or XML would act on.
pub(super) fn shown(text: &str) -> String {
    let visible = |c: char| match c {
        _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.to_string(),
    };
    let start: String = text.chars().take(SHOWN).map(visible).collect();
    if text.chars().nth(SHOWN).is_some() {
        format!("{start}… ({} bytes)", text.len())
    } else {
        start
    }
}

/// The filter, the document that differs, the expected and actual answers, and the rule.
impl Display for CaseResult {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let case = &self.case;
        let mut line = |label: &str, text: &str| writeln!(f, "  {label:<9} {}", shown(text));
        line("purpose", &case.purpose)?;
        line("filter", &case.filter)?;
        if let Some((index, should_match)) = self.differing_document() {
            line("document", &format!("{index}: {}", json_text(&case.documents[index])))?;
            line(
                "",
                if should_match { "must match, but did not" } else { "must not match, but did" },
            )?;
        }
        line(
            "expected",
            &match &case.expected {
                Expected::Matches(indexes) => format!("matches {indexes:?}"),
                Expected::Error(code) => format!("error {code}"),
                Expected::AnyError => "an error".to_owned(),
            },
        )?;
        line(
            "actual",
            &match &self.outcome {
                Outcome::Passed => "the same; take it off the known failures".to_owned(),
                Outcome::WrongMatches(indexes) => format!("matches {indexes:?}"),
                Outcome::WrongCode(code) => format!("error {code}"),
                Outcome::Failed(failure) => failure.to_string(),
                Outcome::NotExpressible(message) => message.clone(),
                Outcome::NotRun => "not run after repeated time-outs".to_owned(),
            },
        )?;
        Rule::find(&case.rule)
            .map_or(Ok(()), |rule| line("rule", &format!("{}: {}", rule.id, rule.text)))
    }
}

impl Report {
    /// Each result that is not acceptable, as a block of text, and a generated one as a case file.
    pub fn failures(&self) -> String {
        let block = |result: &CaseResult| {
            format!(
                "{}: {}: {}\n{result}\n",
                shown(&self.backend),
                shown(&result.case.id),
                verdict(result)
            )
        };
        let failed = self
            .all_results()
            .filter(|result| !result.is_acceptable() && result.outcome != Outcome::NotRun);
        let as_file = self
            .random_failure
            .iter()
            .map(|failure| format!("As a case file:\n{}\n\n", failure.case.to_file()));
        failed.map(block).chain(as_file).collect()
    }

    /// The counts on one line.
    pub fn summary(&self) -> String {
        let count =
            |wanted: &str| self.results.iter().filter(|result| verdict(result) == wanted).count();
        let others = [
            "wrong",
            "refused",
            "crashed",
            Outcome::TIMED_OUT,
            "not run",
            Outcome::NOT_EXPRESSIBLE,
            FAILED_AS_KNOWN,
            PASSED_UNEXPECTEDLY,
        ];
        let others: String = others
            .iter()
            .filter(|other| count(other) > 0)
            .map(|other| format!(", {} {other}", count(other)))
            .collect();
        let (passed, refused) = (self.random_passed, self.random_refused);
        let mut line = format!("{}: {} passed{others}", shown(&self.backend), count("passed"));
        if self.random_failure.is_some() {
            line += &format!("; generated filter {} failed", passed + refused + 1);
        } else if refused > 0 {
            line += &format!("; {passed} generated filters passed, {refused} not expressible");
        } else if passed > 0 {
            line += &format!("; {passed} generated filters passed");
        }
        if self.dirty.failure.is_some() {
            line += "; failed on dirty data";
        } else if self.dirty.passed > 0 {
            line += &format!("; {} filters passed on dirty data", self.dirty.passed);
            if self.dirty.refused > 0 {
                line += &format!(", {} not expressible", self.dirty.refused);
            }
        }
        if self.refuses_too_much() {
            line += &format!("; {REFUSES_TOO_MUCH}");
        }
        line
    }
}

pub(super) const REFUSES_TOO_MUCH: &str = "failed, since it refuses more than nine in ten filters";
const FAILED_AS_KNOWN: &str = "failed as known";
const PASSED_UNEXPECTEDLY: &str = "passed unexpectedly";

fn verdict(result: &CaseResult) -> &'static str {
    match result.outcome {
        Outcome::Passed if result.known_failure => PASSED_UNEXPECTEDLY,
        _ if result.known_failure && result.is_acceptable() => FAILED_AS_KNOWN,
        _ => result.outcome.label(),
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.failures(), self.summary())
    }
}
