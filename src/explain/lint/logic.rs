//! Bounds in the wrong order, and how to take a clause out of its group.

use foldhash::HashMap;

use super::Linter;
use crate::ast::{Condition, Expr, Operator};
use crate::explain::dates::Spelling;
use crate::wording::value;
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

/// An `$and` with `new` in place of the first of two parts, and without the second.
fn merged(group: &Expr, [first, second]: [&Expr; 2], new: Expr) -> Expr {
    let replaced = |part: &Expr| if std::ptr::eq(part, first) { new.clone() } else { part.clone() };
    let parts =
        group.parts().iter().filter(|part| !std::ptr::eq(*part, second)).map(replaced).collect();
    Expr::all(parts)
}

impl<'a> Linter<'a> {
    /// Sets each bound against the last one on its field that faces the other way.
    pub(super) fn check_group(&mut self, group: &'a Expr) {
        let Expr::And(parts) = group else { return };
        let mut lower_bounds: HashMap<&str, Part<'a>> = HashMap::default();
        let mut upper_bounds: HashMap<&str, Part<'a>> = HashMap::default();
        for part in parts {
            let Expr::Condition(condition) = part else { continue };
            let field = condition.field();
            match condition.operator {
                Operator::Gt(_) | Operator::Gte(_) => lower_bounds.insert(field, (part, condition)),
                Operator::Lt(_) | Operator::Lte(_) => upper_bounds.insert(field, (part, condition)),
                _ => continue,
            };
            if let Some((lower, upper)) = lower_bounds.get(field).zip(upper_bounds.get(field)) {
                self.check_bounds(group, *lower, *upper);
            }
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
}
