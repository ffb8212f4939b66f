//! The text form of an expression.

use std::fmt::{self, Display, Formatter};

use super::ast::{Condition, Expr, Operator};
use super::notation::{KEYWORDS, OPERATORS};
use crate::Scalar;

/// Longer lists print without blanks, as in JSON, so that what fits the size limit there fits here.
const SPACED_LIST: usize = 12;

/// The text form.
impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::And(parts) if parts.is_empty() => f.write_str("true"),
            Self::And(parts) => chain(f, parts, " and "),
            Self::Or(parts) => chain(f, parts, " or "),
            Self::Not(part) if part.is_always() => f.write_str("false"),
            Self::Not(part) => write!(f, "not ({part})"),
            Self::Condition(condition) => condition.fmt(f),
        }
    }
}

fn chain(f: &mut Formatter<'_>, parts: &[Expr], keyword: &str) -> fmt::Result {
    for (index, part) in parts.iter().enumerate() {
        f.write_str(if index == 0 { "" } else { keyword })?;
        if part.parts().len() > 1 { write!(f, "({part})") } else { write!(f, "{part}") }?;
    }
    Ok(())
}

/// The text form.
impl Display for Condition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let field = FieldName(&self.field);
        let Some((symbol, _)) = OPERATORS.iter().find(|(_, key)| *key == self.operator.key())
        else {
            let not = if self.operator == Operator::Exists(false) { "not " } else { "" };
            return write!(f, "{not}{field} exists");
        };
        match self.operator.values() {
            [value] if !matches!(self.operator, Operator::In(_)) => {
                write!(f, "{field} {symbol} {value}")
            }
            values => {
                let separator = if values.len() <= SPACED_LIST { ", " } else { "," };
                let values: Vec<_> = values.iter().map(Scalar::to_string).collect();
                write!(f, "{field} {symbol} [{}]", values.join(separator))
            }
        }
    }
}

/// A field name, in backticks unless it is a plain word.
struct FieldName<'a>(&'a str);

impl Display for FieldName<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_letter = |c: char| c == '_' || c.is_ascii_alphabetic() || "äöüÄÖÜß".contains(c);
        let is_word = self.0.starts_with(is_letter)
            && self.0.chars().all(|c| is_letter(c) || c.is_ascii_digit())
            && !KEYWORDS.contains(&self.0);
        if is_word { f.write_str(self.0) } else { write!(f, "`{}`", self.0.replace('`', "``")) }
    }
}
