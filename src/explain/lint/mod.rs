//! Warnings on valid filters. Each check may offer expressions to put in place of a clause.

mod bounds;
mod collection;
mod logic;

use std::collections::BTreeSet;

use super::facts::{Facts, FieldFacts};
use crate::ast::{Condition, Expr, Operator};
use crate::{Code, Diagnostic, Filter, Fix, Span, limits};

pub(super) fn run(filter: &Filter, facts: Option<&Facts<'_>>) -> Vec<Diagnostic> {
    run_on_documents(filter, facts, 0)
}

pub(super) fn run_on_documents(
    filter: &Filter,
    facts: Option<&Facts<'_>>,
    documents: u64,
) -> Vec<Diagnostic> {
    let mut linter = Linter { filter, facts, documents, found: Vec::new(), said: BTreeSet::new() };
    linter.visit(filter.expr(), true);
    let mut found = linter.found;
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

struct Linter<'a> {
    filter: &'a Filter,
    facts: Option<&'a Facts<'a>>,
    documents: u64,
    found: Vec<Diagnostic>,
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
        mut diagnostic: Diagnostic,
        clause: &Expr,
        repairs: impl IntoIterator<Item = (String, Expr)>,
    ) {
        let whole = |(label, new): (String, Expr)| {
            (
                label,
                rewritten(self.filter.expr(), &|expr| {
                    std::ptr::eq(expr, clause).then(|| new.clone())
                }),
            )
        };
        if self.found.len() < limits::DIAGNOSTICS {
            for (label, expr) in repairs
                .into_iter()
                .take_while(|_| self.filter.source().len() <= limits::REPAIR_BYTES)
                .map(whole)
            {
                if let Ok(filter) = Filter::from_expr(&expr) {
                    diagnostic.offer(Fix { filter, label });
                }
            }
            self.found.push(diagnostic);
        }
    }

    /// The text that a clause's conditions cover, or the whole filter if it has none.
    fn span(&self, expr: &Expr) -> Span {
        let spans = expr.conditions().map(|condition| condition.field_span.to(condition.span));
        spans.reduce(Span::to).unwrap_or(Span::new(0..self.filter.source().len()))
    }
}

/// `expr` with every clause replaced for which `replacement` gives one.
fn rewritten(expr: &Expr, replacement: &impl Fn(&Expr) -> Option<Expr>) -> Expr {
    let parts = || expr.parts().iter().map(|part| rewritten(part, replacement)).collect();
    replacement(expr).unwrap_or_else(|| match expr {
        Expr::And(_) => Expr::all(parts()),
        Expr::Or(_) => Expr::any(parts()),
        Expr::Not(part) => Expr::Not(Box::new(rewritten(part, replacement))),
        Expr::Condition(_) => expr.clone(),
    })
}
