//! What the dialects' readers share: fields, operands, refusals, and the differences they note.

use std::collections::BTreeSet;

use super::difference::{Difference, Stored};
use crate::field_name::is_field_name;
use crate::filter::notation::OPERATORS;
use crate::repair::build::{condition, not};
use crate::repair::spelling::spelled_differently;
use crate::schema::TimestampFormat;
use crate::syntax::{Json, Node};
use crate::wording::name;
use crate::{Code, Diagnostic, Span};

/// Our JSON for a part of a filter, or why there is none.
pub(crate) type Read<T = String> = Result<T, Box<Diagnostic>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// For a translation: only what the dialect accepts, and only what has a counterpart.
    Exact,
    /// For a repair: also near misses. The JSON may have faults, which later rounds mend.
    Guess,
}

pub(crate) struct Reader<'k> {
    mode: Mode,
    /// The key under which the source's documents keep their metadata.
    metadata_key: Option<&'k str>,
    pub differences: BTreeSet<Difference>,
}

pub(crate) fn untranslatable(span: Span, what: &str) -> Box<Diagnostic> {
    let message = format!("{what} has no exact counterpart");
    Box::new(Diagnostic::new(Code::Untranslatable, span, message))
}

/// The source is no filter in its own dialect.
pub(super) fn misshapen(node: &Node<'_>, expected: &str) -> Box<Diagnostic> {
    Box::new(Diagnostic::new(Code::InvalidOperand, node.span, format!("expected {expected}")))
}

pub(super) fn unknown_operator(span: Span, operator: &str) -> Box<Diagnostic> {
    let message = format!("{} is not an operator of this dialect", name(operator));
    Box::new(Diagnostic::new(Code::UnsupportedOperator, span, message))
}

pub(super) fn text<'n>(node: &'n Node<'_>) -> Read<&'n str> {
    node.text().ok_or_else(|| misshapen(node, "a string"))
}

/// The operand's items, or the operand itself.
pub(super) fn values<'n, 'a>(operand: &'n Node<'a>) -> &'n [Node<'a>] {
    match &operand.kind {
        Json::List(items) => items,
        _ => std::slice::from_ref(operand),
    }
}

/// The nearest float, if the operand is a number.
pub(super) fn number(operand: &Node<'_>) -> Option<f64> {
    if let Json::Number(literal) = operand.kind { literal.parse().ok() } else { None }
}

pub(super) fn is_range(operator: &str) -> bool {
    ["$gt", "$gte", "$lt", "$lte"].contains(&operator)
}

impl<'k> Reader<'k> {
    pub fn new(mode: Mode, metadata_key: Option<&'k str>) -> Self {
        Self { mode, metadata_key, differences: BTreeSet::new() }
    }

    pub(super) fn is_guess(&self) -> bool {
        self.mode == Mode::Guess
    }

    /// What follows is only near in meaning, so only a repair may go on.
    pub(super) fn approximate(&self, span: Span, what: &str) -> Read<()> {
        if self.is_guess() { Ok(()) } else { Err(untranslatable(span, what)) }
    }

    /// A repair never takes a group without conditions for "everything".
    pub(super) fn allow_empty(&self, group: &Node<'_>) -> Read<()> {
        if self.is_guess() { Err(misshapen(group, "a condition")) } else { Ok(()) }
    }

    pub(super) fn note(&mut self, field: &str, stored: Stored) {
        self.differences.insert(Difference::new(field, stored));
    }

    /// The items of a list. In a repair, one item may stand in its place.
    pub(super) fn list<'n, 'a>(&self, node: &'n Node<'a>) -> Read<&'n [Node<'a>]> {
        if self.is_guess() || matches!(node.kind, Json::List(_)) {
            Ok(values(node))
        } else {
            Err(misshapen(node, "a list"))
        }
    }

    /// The metadata field that a path of the source names.
    pub(super) fn field<'p>(&self, path: &'p str, span: Span) -> Read<&'p str> {
        let field = match self.metadata_key {
            Some(key) => path.strip_prefix(key).and_then(|rest| rest.strip_prefix('.')),
            None => Some(path),
        };
        let outside = || untranslatable(span, &format!("{}, outside the metadata,", name(path)));
        let field = field.ok_or_else(outside)?;
        if !is_field_name(field) {
            self.approximate(span, &format!("the path {}", name(path)))?;
        }
        Ok(field)
    }

    /// Our name for an operator. A dialect has the text form's inequalities and `in`, and its
    /// `own` spellings. A repair knows more.
    pub(super) fn operator(
        &self,
        node: &Node<'_>,
        own: &[(&str, &'static str)],
    ) -> Read<&'static str> {
        let written = text(node)?;
        let common = OPERATORS.iter().filter(|(_, ours)| !["$eq", "$contains"].contains(ours));
        let mut spellings = own.iter().chain(common);
        let known = spellings.find(|(spelling, _)| *spelling == written).map(|(_, ours)| *ours);
        let guessed =
            || written.rsplit('.').next().and_then(spelled_differently).filter(|_| self.is_guess());
        known.or_else(guessed).ok_or_else(|| unknown_operator(node.span, written))
    }

    /// The condition for one of our operators, or for `$nin`.
    pub(super) fn test(&self, field: &str, operator: &str, operand: &Node<'_>) -> Read {
        self.check_operand(operator, operand)?;
        Ok(match operator {
            "$nin" => not(condition(field, "$in", &operand.to_json())),
            _ => condition(field, operator, &operand.to_json()),
        })
    }

    fn check_operand(&self, operator: &str, operand: &Node<'_>) -> Read<()> {
        let values = match operator {
            "$in" | "$nin" => self.list(operand)?,
            "$contains" if !operand.items().is_empty() => operand.items(),
            _ => std::slice::from_ref(operand),
        };
        if is_range(operator) && matches!(operand.kind, Json::Bool(_)) {
            self.approximate(operand.span, "a boolean as a bound")?;
        }
        values.iter().try_for_each(|value| self.check_value(value))
    }

    pub(super) fn check_value(&self, value: &Node<'_>) -> Read<()> {
        if value.is_scalar() {
            return Ok(());
        }
        self.approximate(value.span, &format!("a comparison with {}", value.describe()))
    }

    /// For a source that compares in Python, where `True` is 1.
    pub(super) fn note_python(&mut self, field: &str, operator: &str, operand: &Node<'_>) {
        let meets_other_type = |value: &Node<'_>| {
            matches!(value.kind, Json::Bool(_))
                || number(value).is_some_and(|n| is_range(operator) || n == 0.0 || n == 1.0)
        };
        if values(operand).iter().any(meets_other_type) {
            self.note(field, Stored::OtherType);
        }
    }

    /// For a source that compares numbers as floats.
    pub(super) fn note_large_number(&mut self, field: &str, operand: &Node<'_>) {
        if number(operand).is_some_and(|number| number.abs() >= 2_f64.powi(53)) {
            self.note(field, Stored::LargeNumber);
        }
    }

    /// For a source that reads a bound in quotes as a point in time.
    pub(super) fn note_time_bound(&mut self, field: &str, bound: &Node<'_>) -> Read<()> {
        let Some(text) = bound.text() else { return Ok(()) };
        if TimestampFormat::of(text).is_none() {
            self.approximate(bound.span, "a bound in quotes that is no ISO date in UTC")?;
        }
        self.note(field, Stored::OtherDateFormat);
        Ok(())
    }
}
