//! Operands that rarely do what they seem to.

use super::{Finding, Leaf, Linter};
use crate::ast::Operator;
use crate::explain::similar::numbers;
use crate::wording::{name, value};
use crate::{Code, Scalar, ScalarType};

impl<'a> Linter<'a> {
    pub(super) fn check_operand(&mut self, leaf: Leaf<'a>) {
        let operator = &leaf.condition.operator;
        if *operator == Operator::In(Vec::new()) {
            let warning = leaf.warning(
                Code::EmptyIn,
                format!(
                    "`$in` with an empty list never holds, whatever {} is",
                    name(&leaf.condition.field)
                ),
            );
            let dropped = (
                "without this condition".to_owned(),
                super::logic::without(self.filter.expr(), leaf.expr),
            );
            return self.report(warning, self.filter.expr(), [dropped]);
        }
        let in_text = match operator.values() {
            [Scalar::String(text)] => {
                self.date_finding(leaf, text).or_else(|| self.quoted_number(leaf, text))
            }
            _ => None,
        };
        if let Some(found) = in_text.or_else(|| self.pattern_finding(leaf)) {
            let warning = leaf.warning(found.code, found.message).with_help(found.help);
            self.report(warning, leaf.expr, found.repairs);
        }
    }

    fn quoted_number(&self, leaf: Leaf<'a>, text: &str) -> Option<Finding> {
        let operator = &leaf.condition.operator;
        // A year is a fine bound on dates, and a field of another type gets its own warning.
        let may_be_text = self.field(leaf.condition.field()).is_none_or(|field| {
            field.dates.is_empty()
                && field.types.as_ref().is_none_or(|types| types.contains(&ScalarType::String))
        });
        let readings = Some(text).filter(|_| operator.is_range() && may_be_text).map(numbers)?;
        let repair = |number: &Scalar| {
            ("as a number".to_owned(), leaf.with(operator.with_values(|_| number.clone())))
        };
        let message = format!("{} is in quotes, so it is compared as text", value(text.into()));
        let help = "it finds no numbers, and among strings \"9\" sorts after \"10\"";
        (!readings.is_empty()).then(|| {
            Finding::new(Code::QuotedNumber, message, help, readings.iter().map(repair).collect())
        })
    }
}
