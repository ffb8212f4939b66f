//! Clauses that repeat, contradict or cancel each other.

use foldhash::{HashMap, HashSet};

use super::Linter;
use crate::ast::{Condition, Expr, Operator};
use crate::explain::dates::Spelling;
use crate::plan::{Node, lower};
use crate::wording::{name, value};
use crate::{Code, Diagnostic, Scalar};

type Part<'a> = (&'a Expr, &'a Condition);

/// `root` less one of its clauses.
pub(super) fn without(root: &Expr, clause: &Expr) -> Expr {
    fn rest(expr: &Expr, clause: &Expr) -> Option<Expr> {
        let parts: Vec<_> = expr.parts().iter().filter_map(|part| rest(part, clause)).collect();
        match expr {
            _ if std::ptr::eq(expr, clause) || (parts.is_empty() && !expr.parts().is_empty()) => {
                None
            }
            Expr::And(_) => Some(Expr::all(parts)),
            Expr::Or(_) => Some(Expr::any(parts)),
            Expr::Not(_) => Some(Expr::Not(Box::new(Expr::all(parts)))),
            Expr::Condition(_) => Some(expr.clone()),
        }
    }
    rest(root, clause).unwrap_or_else(Expr::always)
}

/// `group` with `new` in place of the first of two parts, and without the second.
fn merged(group: &Expr, [first, second]: [&Expr; 2], new: Expr) -> Expr {
    let replaced = |part: &Expr| if std::ptr::eq(part, first) { new.clone() } else { part.clone() };
    let parts =
        group.parts().iter().filter(|part| !std::ptr::eq(*part, second)).map(replaced).collect();
    if matches!(group, Expr::Or(_)) { Expr::any(parts) } else { Expr::all(parts) }
}

impl<'a> Linter<'a> {
    pub(super) fn check_group(&mut self, group: &'a Expr) {
        self.check_repeats(group);
        let before = self.found.len();
        // Each condition is set against the last one on its field that could clash with it.
        let mut earlier: HashMap<(&str, &str), Part<'a>> = HashMap::default();
        for part in group.parts() {
            let Expr::Condition(condition) = part else { continue };
            let (kind, counterpart) = match (group, &condition.operator) {
                (Expr::And(_), Operator::Gt(_) | Operator::Gte(_)) => ("lower", "upper"),
                (Expr::And(_), Operator::Lt(_) | Operator::Lte(_)) => ("upper", "lower"),
                (Expr::And(_), Operator::Eq(_)) | (Expr::Or(_), Operator::Ne(_)) => {
                    ("value", "value")
                }
                _ => continue,
            };
            match earlier.get(&(condition.field(), counterpart)) {
                Some(&other) if kind == "value" => {
                    self.check_two_values(group, other, (part, condition))
                }
                Some(&other) if kind == "upper" => {
                    self.check_bounds(group, other, (part, condition))
                }
                Some(&other) => self.check_bounds(group, (part, condition), other),
                None => {}
            }
            earlier.insert((condition.field(), kind), (part, condition));
        }
        if self.found.len() == before {
            self.check_constant(group);
        }
    }

    fn check_repeats(&mut self, group: &'a Expr) {
        let mut seen = HashSet::default();
        for part in group
            .parts()
            .iter()
            .filter(|part| part.conditions().next().is_some() && !seen.insert(*part))
        {
            let warning = Diagnostic::new(
                Code::RepeatedCondition,
                self.span(part),
                "this condition repeats an earlier one",
            )
            .with_help("it changes nothing; perhaps another field or value was meant");
            self.report(
                warning,
                group,
                std::iter::once_with(|| ("without the repeat".to_owned(), without(group, part))),
            );
        }
    }

    fn check_bounds(&mut self, group: &'a Expr, lower: Part<'a>, upper: Part<'a>) {
        let (from, to) = (&lower.1.operator, &upper.1.operator);
        let ([low], [high]) = (from.values(), to.values()) else { return };
        let is_closed = matches!((from, to), (Operator::Gte(_), Operator::Lte(_)));
        let is_unsortable =
            |bound: &Scalar| bound.as_str().and_then(Spelling::of) == Some(Spelling::NotIso);
        if low.scalar_type() != high.scalar_type()
            || low < high
            || (low == high && is_closed)
            || is_unsortable(low)
        {
            return;
        }
        let bounded = |(_, condition): Part<'_>, bound: &Scalar| {
            Expr::Condition(Condition {
                operator: condition.operator.with_values(|_| bound.clone()),
                ..condition.clone()
            })
        };
        let pair = [lower.0, upper.0];
        let repairs = if low == high {
            vec![(
                "exactly this value",
                Expr::Condition(Condition {
                    operator: Operator::Eq(low.clone()),
                    ..lower.1.clone()
                }),
            )]
        } else {
            let outside = Expr::any(vec![upper.0.clone(), lower.0.clone()]);
            vec![
                ("between the two", Expr::all(vec![bounded(lower, high), bounded(upper, low)])),
                ("outside the two", outside),
            ]
        };
        let message = format!(
            "no value lies above {} and below {}",
            value(low.as_ref()),
            value(high.as_ref())
        );
        let warning = Diagnostic::new(Code::ReversedBounds, lower.1.span.to(upper.1.span), message)
            .with_help("only a list with items beyond both bounds would match");
        self.report(
            warning,
            group,
            repairs.into_iter().map(|(label, new)| (label.to_owned(), merged(group, pair, new))),
        );
    }

    /// `a = 1 and a = 2`, or `a != 1 or a != 2`. Both make sense on a list, and the first is usual.
    fn check_two_values(&mut self, group: &'a Expr, first: Part<'a>, second: Part<'a>) {
        let (field, is_and) = (first.1.field(), matches!(group, Expr::And(_)));
        let may_be_list = self.field(field).map(|facts| facts.may_be_list);
        if first.1 == second.1 || may_be_list.unwrap_or(is_and) {
            return;
        }
        let both = vec![first.0.clone(), second.0.clone()];
        let (code, message, label, new) = if is_and {
            (
                Code::NeverTrue,
                format!("{} is no list, so it cannot equal two values at once", name(field)),
                "either value",
                Expr::any(both),
            )
        } else {
            let message = format!(
                "one of these always holds, unless {} is a list with both values",
                name(field)
            );
            (Code::AlwaysTrue, message, "neither value", Expr::all(both))
        };
        let warning = Diagnostic::new(code, self.span(first.0).to(self.span(second.0)), message);
        self.report(
            warning,
            group,
            std::iter::once_with(|| (label.to_owned(), merged(group, [first.0, second.0], new))),
        );
    }

    /// Reports the innermost group that is constant. A bare `{}` is deliberate, and an empty `$in`
    /// has its own warning.
    fn check_constant(&mut self, group: &'a Expr) {
        let constant = |expr: &Expr| match lower(expr) {
            Node::Constant(value) => Some(value),
            _ => None,
        };
        let Some(value) = constant(group).filter(|_| !group.is_always()) else { return };
        if group.parts().iter().any(|part| !part.is_always() && constant(part).is_some()) {
            return;
        }
        let (code, message) = match value {
            true => (Code::AlwaysTrue, "this holds for every document"),
            false => {
                (Code::NeverTrue, "this holds for no document: the conditions rule each other out")
            }
        };
        let repair = match group {
            Expr::And(parts) => Expr::any(parts.clone()),
            Expr::Or(parts) if parts.iter().any(Expr::is_always) => {
                Expr::any(parts.iter().filter(|part| !part.is_always()).cloned().collect())
            }
            Expr::Or(parts) => Expr::all(parts.clone()),
            _ => group.clone(),
        };
        let label = if matches!(repair, Expr::And(_)) {
            "all of these hold"
        } else {
            "at least one of these holds"
        };
        let repairs = constant(&repair).is_none().then(|| (label.to_owned(), repair));
        self.report(Diagnostic::new(code, self.span(group), message), group, repairs);
    }
}
