//! Words and repairs for the clauses that are proved to be constant, or to change nothing.

use super::Linter;
use super::logic::without;
use crate::ast::{Expr, Operator};
use crate::reason::{Constant, Flaw, Redundant, Shape, review};
use crate::wording::{count, cut, name};
use crate::{Code, Diagnostic, Span};

/// Clauses that a message quotes.
const QUOTED_CLAUSES: usize = 6;
const QUOTED_CHARS: usize = 80;

/// These say better why a condition, or a pair of bounds, is constant.
const SHARPER_CAUSES: [Code; 6] = [
    Code::RelativeDate,
    Code::UnsortableDate,
    Code::EmptyIn,
    Code::TypeMismatch,
    Code::UnknownValue,
    Code::ReversedBounds,
];

impl<'a> Linter<'a> {
    pub(super) fn check_by_proof(&mut self) {
        for flaw in review(self.filter.expr(), |field| self.shape(field)) {
            match flaw {
                Flaw::Constant(constant) => self.report_constant(&constant),
                Flaw::Redundant(redundant) => self.report_redundant(&redundant),
            }
        }
    }

    fn shape(&self, field: &str) -> Shape<'a> {
        self.field(field).map_or(Shape::UNKNOWN, |facts| facts.shape)
    }

    fn report_constant(&mut self, constant: &Constant<'a>) {
        if self.has_sharper_cause(&constant.conditions) {
            return;
        }
        let spans = constant.conditions.iter().map(|condition| self.span(condition));
        let span = spans.reduce(Span::to).unwrap_or_else(|| self.span(constant.clause));
        let code = if constant.holds { Code::AlwaysTrue } else { Code::NeverTrue };
        let mut warning = Diagnostic::new(code, span, constant_message(constant));
        if let Some(help) = self.what_the_field_holds(&constant.conditions) {
            warning = warning.with_help(help);
        }
        self.report(warning, constant.clause, constant_repair(constant));
    }

    fn has_sharper_cause(&self, conditions: &[&Expr]) -> bool {
        let leaves = conditions.iter().flat_map(|expr| expr.conditions());
        let span = leaves.map(|condition| condition.span).reduce(Span::to);
        let mut warnings = self.found.iter().map(|report| &report.diagnostic);
        warnings.any(|other| SHARPER_CAUSES.contains(&other.code) && Some(other.span) == span)
    }

    /// For a clash that a reader who thinks of lists would not see.
    fn what_the_field_holds(&self, conditions: &[&Expr]) -> Option<String> {
        let leaves: Vec<_> = conditions.iter().flat_map(|expr| expr.conditions()).collect();
        let field = leaves.first()?.field();
        let is_unequal = |operator: &Operator| matches!(operator, Operator::Ne(_));
        let is_alike = leaves.iter().all(|condition| {
            condition.field() == field
                && !matches!(condition.operator(), Operator::Exists(_))
                && is_unequal(condition.operator()) == is_unequal(leaves[0].operator())
        });
        let atoms: usize = leaves.iter().map(|condition| condition.operator().weight()).sum();
        (is_alike && atoms > 1 && !self.shape(field).may_be_list())
            .then(|| format!("{} is no list, so it has one value at most", name(field)))
    }

    fn report_redundant(&mut self, redundant: &Redundant<'a>) {
        let Redundant { clause, group, because } = redundant;
        let span = self.span(clause);
        let (warning, label) = if because[..] == [*clause] {
            let message = "this condition repeats an earlier one";
            let warning = Diagnostic::new(Code::RepeatedCondition, span, message)
                .with_help("it changes nothing; perhaps another field or value was meant");
            (warning, "without the repeat")
        } else {
            let causes = listed(because.iter().map(|cause| quoted(cause)));
            let message = format!("{} changes nothing beside {causes}", quoted(clause));
            let warning = Diagnostic::new(Code::RedundantCondition, span, message)
                .with_help("the filter matches the same documents without it");
            (warning, "without it")
        };
        let repair = std::iter::once_with(|| (label.to_owned(), without(group, clause)));
        self.report(warning, group, repair);
    }
}

fn constant_message(constant: &Constant<'_>) -> String {
    let documents = if constant.holds { "every" } else { "no" };
    let as_they_count = constant.conditions.iter().zip(&constant.are_negated);
    let conditions = listed(as_they_count.map(|(condition, is_negated)| {
        if *is_negated {
            quoted(&Expr::Not(Box::new(Expr::clone(condition))))
        } else {
            quoted(condition)
        }
    }));
    let message = match (constant.clause, &constant.conditions[..]) {
        (Expr::Condition(_), _) => format!("{conditions} holds for {documents} document"),
        (_, []) => format!("this holds for {documents} document"),
        (Expr::And(_), [_, _, ..]) if !constant.holds => {
            format!("this holds for no document: {conditions} clash")
        }
        _ => format!("this holds for {documents} document, because of {conditions}"),
    };
    let fields: Vec<_> =
        constant.unless_lists.iter().take(QUOTED_CLAUSES).map(|it| name(it)).collect();
    if fields.is_empty() {
        message
    } else {
        format!("{message}, unless {} is a list", fields.join(" or "))
    }
}

/// The clause with `$and` and `$or` exchanged between the parts at fault, or without its `{}`.
fn constant_repair(constant: &Constant<'_>) -> Option<(String, Expr)> {
    let parts = constant.clause.parts();
    let is_at_fault = |part: &Expr| constant.parts.iter().any(|other| std::ptr::eq(*other, part));
    let at_fault = || constant.parts.iter().copied().cloned().collect();
    let replaced_by = |new: Expr| {
        let mut kept: Vec<_> = parts.iter().filter(|part| !is_at_fault(part)).cloned().collect();
        kept.insert(parts.iter().take_while(|part| !is_at_fault(part)).count(), new);
        kept
    };
    let can_swap = constant.parts.len() > 1 && !constant.is_constant_if_swapped;
    let (label, repair) = match constant.clause {
        Expr::Or(_) if parts.iter().any(Expr::is_always) => {
            let others: Vec<_> = parts.iter().filter(|part| !part.is_always()).cloned().collect();
            if others.is_empty() {
                return None;
            }
            ("at least one of these holds", Expr::any(others))
        }
        Expr::Or(_) if can_swap => {
            ("all of these hold", Expr::any(replaced_by(Expr::all(at_fault()))))
        }
        Expr::And(_) if can_swap => {
            ("at least one of these holds", Expr::all(replaced_by(Expr::any(at_fault()))))
        }
        _ => return None,
    };
    Some((label.to_owned(), repair))
}

fn quoted(clause: &Expr) -> String {
    format!("`{}`", cut(&clause.to_string(), QUOTED_CHARS))
}

/// The first few clauses, with commas and "and".
fn listed(mut clauses: impl ExactSizeIterator<Item = String>) -> String {
    let mut items: Vec<_> = clauses.by_ref().take(QUOTED_CLAUSES).collect();
    if clauses.len() > 0 {
        items.push(format!("{} more", count(clauses.len())));
    }
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}
