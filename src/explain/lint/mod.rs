//! Warnings on valid filters. Each check may offer expressions to put in place of a clause.

mod bounds;
mod collection;
mod logic;
mod patterns;
mod proved;
mod times;

use std::collections::BTreeSet;

use super::facts::{Facts, FieldFacts};
use crate::ast::{Condition, Expr, Operator};
use crate::{Code, Diagnostic, Filter, Fix, Span, limits, repair};

/// Slips in one operand. They come in series, so a repair for one mends the others too.
const SERIAL: [Code; 6] = [
    Code::RelativeDate,
    Code::UnsortableDate,
    Code::NonUtcOffset,
    Code::BoundFormat,
    Code::QuotedNumber,
    Code::TypeMismatch,
];

pub(super) fn run(filter: &Filter, facts: Option<&Facts<'_>>, now: Option<i64>) -> Vec<Diagnostic> {
    run_on_documents(filter, facts, 0, now)
}

pub(super) fn run_on_documents(
    filter: &Filter,
    facts: Option<&Facts<'_>>,
    documents: u64,
    now: Option<i64>,
) -> Vec<Diagnostic> {
    if let Some(warning) = foreign_syntax(filter, facts) {
        return vec![warning];
    }
    let mut linter =
        Linter { filter, facts, documents, now, found: Vec::new(), said: BTreeSet::new() };
    linter.visit(filter.expr(), true);
    linter.check_by_proof();
    let mut found = linter.finish();
    found.sort_by_key(|diagnostic| diagnostic.span.range().start);
    if !found.is_empty()
        && let Ok(tree) = filter.form().parse(filter.source())
    {
        found
            .iter_mut()
            .for_each(|diagnostic| diagnostic.pointer = tree.pointer_to(diagnostic.span));
    }
    found
}

/// Beside this, other warnings would be about fields that nobody meant.
fn foreign_syntax(filter: &Filter, facts: Option<&Facts<'_>>) -> Option<Diagnostic> {
    let is_suspect = |condition: &&Condition| {
        let field = condition.field();
        (field.contains("__") || ["operator", "op", "comparator"].contains(&field))
            && facts.is_none_or(|facts| !facts.names.contains(field))
    };
    let suspect = filter.expr().conditions().find(is_suspect)?;
    let source = Some(filter.source()).filter(|source| source.len() <= limits::REPAIR_BYTES)?;
    let tree = filter.form().parse(source).ok()?;
    let message =
        format!("{} is taken for the name of a field", crate::wording::name(suspect.field()));
    let mut warning = Diagnostic::new(Code::ForeignSyntax, suspect.field_span, message)
        .with_help("this looks like the filter of another system");
    warning.pointer = tree.pointer_to(warning.span);
    warning.offer(repair::from_dialect(&tree)?);
    Some(warning)
}

/// What is wrong with one condition, and what to put in its place.
struct Finding {
    code: Code,
    message: String,
    help: String,
    repairs: Vec<(String, Expr)>,
}

impl Finding {
    fn new(
        code: Code,
        message: String,
        help: impl Into<String>,
        repairs: Vec<(String, Expr)>,
    ) -> Self {
        Self { code, message, help: help.into(), repairs }
    }
}

/// A warning, with a label and an expression for each way to replace `clause`.
struct Report<'a> {
    diagnostic: Diagnostic,
    clause: &'a Expr,
    repairs: Vec<(String, Expr)>,
}

struct Linter<'a> {
    filter: &'a Filter,
    facts: Option<&'a Facts<'a>>,
    documents: u64,
    /// In microseconds since 1970.
    now: Option<i64>,
    found: Vec<Report<'a>>,
    /// What was said about a field as a whole, so that it is said once.
    said: BTreeSet<(&'static str, &'a str)>,
}

/// A clause that is a condition.
#[derive(Clone, Copy)]
struct Leaf<'a> {
    expr: &'a Expr,
    condition: &'a Condition,
    /// Whether documents need a fitting value to pass, as opposed to passing without one.
    is_demand: bool,
}

impl Leaf<'_> {
    fn with(self, operator: Operator) -> Expr {
        Expr::Condition(Condition { operator, ..self.condition.clone() })
    }

    fn warning(self, code: Code, message: String) -> Diagnostic {
        Diagnostic::new(code, self.condition.span, message)
    }
}

impl<'a> Linter<'a> {
    /// `wanted` is false under an odd number of `$not`.
    fn visit(&mut self, expr: &'a Expr, wanted: bool) {
        if self.found.len() >= limits::DIAGNOSTICS {
            return;
        }
        if let Expr::Condition(condition) = expr {
            let passes_without =
                matches!(condition.operator, Operator::Ne(_) | Operator::Exists(false));
            let leaf = Leaf { expr, condition, is_demand: wanted != passes_without };
            self.check_operand(leaf);
            self.check_against_collection(leaf);
        } else {
            self.check_group(expr);
            expr.parts()
                .iter()
                .for_each(|part| self.visit(part, wanted != matches!(expr, Expr::Not(_))));
        }
    }

    fn field(&self, name: &str) -> Option<&'a FieldFacts<'a>> {
        self.facts?.fields.get(name)
    }

    fn is_first_time(&mut self, code: Code, field: &'a str) -> bool {
        self.said.insert((code.as_str(), field))
    }

    /// Each of `repairs` is a label and what to put in place of `clause`.
    fn report(
        &mut self,
        diagnostic: Diagnostic,
        clause: &'a Expr,
        repairs: impl IntoIterator<Item = (String, Expr)>,
    ) {
        if self.found.len() < limits::DIAGNOSTICS {
            let is_small = self.filter.source().len() <= limits::REPAIR_BYTES;
            let repairs = repairs.into_iter().take_while(|_| is_small).collect();
            self.found.push(Report { diagnostic, clause, repairs });
        }
    }

    fn finish(self) -> Vec<Diagnostic> {
        // Bounds that do not sort are in no order that could be wrong.
        let is_spurious = |Report { diagnostic, .. }: &Report<'_>| {
            let within = |other: &&Report<'_>| diagnostic.span.contains(other.diagnostic.span);
            diagnostic.code == Code::ReversedBounds
                && self.found.iter().filter(within).any(|other| {
                    [Code::UnsortableDate, Code::RelativeDate].contains(&other.diagnostic.code)
                })
        };
        let reports = self.found.iter().filter(|report| !is_spurious(report));
        reports.map(|report| self.with_fixes(report)).collect()
    }

    fn with_fixes(&self, report: &Report<'a>) -> Diagnostic {
        let is_serial = |report: &Report<'_>| SERIAL.contains(&report.diagnostic.code);
        let is_alike = |other: &&Report<'_>| {
            is_serial(report)
                && is_serial(other)
                && !other.repairs.is_empty()
                && !std::ptr::eq(other.clause, report.clause)
        };
        let others: Vec<_> = self.found.iter().filter(is_alike).collect();
        let also = if others.is_empty() { "" } else { ", other values likewise" };
        let mut diagnostic = report.diagnostic.clone();
        for (choice, (label, new)) in report.repairs.iter().enumerate() {
            let replacement = |expr: &Expr| {
                if std::ptr::eq(expr, report.clause) {
                    return Some(new.clone());
                }
                let repairs =
                    &others.iter().find(|other| std::ptr::eq(expr, other.clause))?.repairs;
                repairs.get(choice).or(repairs.first()).map(|(_, new)| new.clone())
            };
            if let Ok(filter) = Filter::from_expr(&self.filter.expr().rewritten(&replacement)) {
                diagnostic.offer(Fix { filter, label: format!("{label}{also}") });
            }
        }
        diagnostic
    }

    /// The text that a clause's conditions cover, or the whole filter if it has none.
    fn span(&self, expr: &Expr) -> Span {
        let spans = expr.conditions().map(|condition| condition.field_span.to(condition.span));
        spans.reduce(Span::to).unwrap_or(Span::new(0..self.filter.source().len()))
    }
}
