//! Operands that rarely do what they seem to.

use super::{Leaf, Linter};
use crate::ast::{Expr, Operator};
use crate::explain::dates::{self, Spelling};
use crate::explain::similar::convert;
use crate::schema::TimestampFormat;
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
        let (true, [bound @ Scalar::String(text)]) = (operator.is_range(), operator.values())
        else {
            return;
        };
        let stored_dates = self.field(&leaf.condition.field).map_or(&[][..], |field| &field.dates);
        let has_dates_only = stored_dates == [Spelling::Iso(TimestampFormat::DATE)];
        let whole_day = |date: &str| match operator {
            Operator::Lte(_) if !has_dates_only => {
                Some(leaf.with(Operator::Lt(Scalar::String(dates::next_day(date)?))))
            }
            _ => None,
        };
        let with_bound = |text: &str| {
            whole_day(text).unwrap_or_else(|| {
                leaf.with(operator.with_values(|_| Scalar::String(text.to_owned())))
            })
        };
        let (shown, readings) = (value(bound.as_ref()), dates::iso_readings(text));

        let (code, message, help, repairs): (_, _, _, Vec<(String, Expr)>) = if let Some(repair) =
            whole_day(text)
        {
            let message = format!("this bound leaves out timestamps on {text}");
            let help =
                format!("dates are compared as text, and \"{text}T10:00:00Z\" sorts after {shown}");
            (
                Code::DateOnlyUpperBound,
                message,
                help,
                vec![("the whole day included".to_owned(), repair)],
            )
        } else if !readings.is_empty() {
            let repairs =
                readings.iter().map(|iso| (format!("read as {iso}"), with_bound(iso))).collect();
            let help = "dates are compared as text, which puts only YYYY-MM-DD in order".to_owned();
            (Code::UnsortableDate, format!("{shown} does not sort as a date"), help, repairs)
        } else if let Some(utc) = dates::in_utc(text) {
            let help = "times are compared as text, so the offset is not applied".to_owned();
            (
                Code::NonUtcOffset,
                format!("{shown} is not in UTC"),
                help,
                vec![("the same instant in UTC".to_owned(), with_bound(&utc))],
            )
        } else if let Some(number) = convert(bound, ScalarType::Number)
            // A year is a fine bound on dates, and a field of another type gets its own warning.
            && stored_dates.is_empty()
            && self.field(&leaf.condition.field).and_then(|field| field.types.as_ref()).is_none_or(|types| types.contains(&ScalarType::String))
        {
            let help = "it finds no numbers, and among strings \"9\" sorts after \"10\"".to_owned();
            let repair =
                ("as a number".to_owned(), leaf.with(operator.with_values(|_| number.clone())));
            (
                Code::QuotedNumber,
                format!("{shown} is in quotes, so it is compared as text"),
                help,
                vec![repair],
            )
        } else {
            return;
        };
        self.report(leaf.warning(code, message).with_help(help), leaf.expr, repairs);
    }
}
