//! The sections of `filterc explain`.

use filterc::explain::{Clause, Findings, Meaning, Statement, Trace};
use filterc_targets::{Query, Setup, Step};
use serde::Serialize;

use super::{BOLD, ERROR, FAINT, GOOD, PLAIN, Page, json};

/// Characters shown of a query; `filterc compile` prints it whole.
const MAX_QUERY_CHARS: usize = 4_000;
/// Deeper clauses are not indented further, so that their text keeps some room.
const MAX_INDENT: usize = 12;

fn indentation(depth: usize) -> String {
    "  ".repeat(depth.min(MAX_INDENT))
}

pub fn meaning(page: &mut Page, meaning: &Meaning) {
    fn statement(page: &mut Page, Statement { text, parts, .. }: &Statement, depth: usize) {
        let lead = if depth == 0 { String::new() } else { format!("{}- ", indentation(depth)) };
        page.wrapped((PLAIN, &lead), lead.len(), if depth == 0 { BOLD } else { PLAIN }, text);
        parts.iter().for_each(|part| statement(page, part, depth + 1));
    }
    statement(page, &meaning.selects, 0);
    meaning.notes.iter().for_each(|note| page.paragraph(0, note));
}

pub fn counts(page: &mut Page, findings: &Findings) {
    fn rows<'a>(clause: &'a Clause, depth: usize, all: &mut Vec<(usize, &'a Clause)>) {
        all.push((depth, clause));
        clause.parts.iter().for_each(|part| rows(part, depth + 1, all));
    }
    let mut all = Vec::new();
    rows(&findings.clause, 0, &mut all);

    page.heading(&format!("{} of {} documents match", findings.matches, findings.documents));
    let width = findings.documents.to_string().len().max("without".len());
    page.line([(FAINT, &*format!("  {:>width$}  {:>width$}  clause", "keeps", "without"))]);
    for (depth, clause) in &all {
        let without = clause.without.map(|count| count.to_string()).unwrap_or_default();
        let lead =
            format!("  {:>width$}  {without:>width$}  {}", clause.keeps, indentation(*depth));
        let (style, mark) =
            if clause.empties { (ERROR, "  <- empties the result") } else { (PLAIN, "") };
        page.wrapped((PLAIN, &lead), lead.len() + 2, style, &format!("{}{mark}", clause.text));
    }

    let causes: Vec<_> =
        all.iter().map(|(_, clause)| clause).filter(|clause| clause.empties).collect();
    if findings.matches > 0 || findings.documents == 0 {
        return;
    }
    if causes.is_empty() {
        let text =
            "No single clause empties the result: only together do they rule everything out.";
        page.paragraph(2, text);
    } else if let [Clause { without: Some(count @ 1..), .. }] = causes[..] {
        page.paragraph(2, &format!("Without the marked clause, {count} would match."));
    } else if causes.iter().all(|cause| cause.keeps > 0) {
        let text = "Each marked clause keeps some documents, but not those that pass the rest.";
        page.paragraph(2, text);
    }
}

pub fn trace(page: &mut Page, number: u64, line: usize, root: &Trace) {
    fn clause(page: &mut Page, trace: &Trace, depth: usize) {
        let (style, verdict) = if trace.holds { (GOOD, "yes") } else { (ERROR, "no") };
        let lead = format!("  {verdict:<5}{}", indentation(depth));
        page.wrapped((style, &lead), lead.len() + 2, PLAIN, &trace.clause);
        if trace.field.is_some() {
            let held = match &trace.stored {
                Some(stored) => format!("it holds {stored}"),
                None => "the field is missing".to_owned(),
            };
            page.wrapped((PLAIN, &" ".repeat(lead.len() + 2)), lead.len() + 4, FAINT, &held);
        }
        trace.parts.iter().for_each(|part| clause(page, part, depth + 1));
    }
    let verdict = if root.holds { "matches" } else { "does not match" };
    page.heading(&format!("Document {number} (line {line}) {verdict}"));
    clause(page, root, 0);
}

pub fn target(page: &mut Page, name: &str, query: &Query, setup: &Setup) {
    page.heading(name);
    match query {
        Query::Sql(condition) => sql(page, condition.sql(), condition.params()),
        other => page.paragraph(2, &shortened(&spaced(&other.to_string()))),
    }
    if !setup.steps.is_empty() {
        page.line([(FAINT, "  served by:")]);
    }
    for step in &setup.steps {
        let step = match step {
            Step::Statement(sql) => format!("{sql};"),
            request => spaced(&request.to_string()),
        };
        page.wrapped((PLAIN, "    "), 6, PLAIN, &step);
    }
    if let Some(caveat) = &setup.caveat {
        page.wrapped((PLAIN, "  "), 2, FAINT, caveat);
    }
}

fn sql(page: &mut Page, sql: &str, params: &[impl Serialize]) {
    page.paragraph(2, &shortened(sql));
    if !params.is_empty() {
        page.wrapped((FAINT, "  parameters: "), 4, PLAIN, &shortened(&spaced(&json(&params))));
    }
}

/// Compact JSON with a blank after each comma outside strings, so that it can wrap.
fn spaced(json: &str) -> String {
    let mut out = String::new();
    let mut in_string = false;
    let mut escaped = false;
    for c in json.chars() {
        in_string ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        out.push(c);
        out.extend((c == ',' && !in_string).then_some(' '));
    }
    out
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(MAX_QUERY_CHARS) {
        Some((end, _)) => format!("{} … (`filterc compile` prints it whole)", &text[..end]),
        None => text.to_owned(),
    }
}
