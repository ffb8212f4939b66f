//! What the validator can find, and how each fault is worded.

use crate::diagnostic::past_limit::{too_deep, too_many_conditions, too_many_values};
use crate::field_name::Flaw;
use crate::filter::notation::{FIELD_OPERATORS, LOGICAL_OPERATORS, is_integer};
use crate::syntax::{Json, Member, Node};
use crate::wording::{count, excerpt, name};
use crate::{Code, Diagnostic, Span, limits};

/// Where in the tree a fault is.
#[derive(Clone, Copy, Default)]
pub(crate) struct Site<'t> {
    /// All entries of the filter object that holds `entry`.
    pub siblings: &'t [Member<'t>],
    /// The field or logical operator.
    pub entry: Option<&'t Member<'t>>,
    /// The key under the field.
    pub operator: Option<&'t Member<'t>>,
}

impl<'t> Site<'t> {
    /// The innermost member.
    pub(crate) fn member(&self) -> Option<&'t Member<'t>> {
        self.operator.or(self.entry)
    }

    pub(crate) fn key(&self) -> &'t str {
        self.member().map_or("", |member| &member.key)
    }

    pub(crate) fn field(&self) -> &'t str {
        self.entry.map_or("", |entry| &entry.key)
    }
}

/// A fault without a place of its own is at the key of its site's innermost member.
#[derive(Clone, Copy)]
pub(crate) enum Fault<'t> {
    UnknownOperator,
    OperatorWithoutField,
    LogicUnderField,
    OperatorAsField,
    DottedField,
    NestedObject,
    EmptyField,
    NulInField,
    LongField,
    DuplicateKey,
    NotAFilter(&'t Node<'t>),
    NotAList(&'t Node<'t>),
    NotAValue(&'t Node<'t>),
    NotABoolean(&'t Node<'t>),
    BooleanBound(&'t Node<'t>),
    NumberOutOfRange(&'t Node<'t>, &'t str),
    NulInString(&'t Node<'t>),
    Empty(&'t Node<'t>),
    LongString(&'t Node<'t>, usize),
    LongBound(&'t Node<'t>, usize),
    TooDeep(Span),
    TooManyConditions(Span),
    TooManyValues(Span),
}

const ONLY_TOP_LEVEL: &str = "filters test top-level metadata fields only";
const SHELL_ATE_IT: &str =
    "your shell probably expanded an operator such as `$gt`: put the filter in single quotes";

impl Fault<'_> {
    pub(crate) fn span(&self, site: &Site<'_>) -> Span {
        match *self {
            Self::NotAFilter(node)
            | Self::NotAList(node)
            | Self::NotAValue(node)
            | Self::NotABoolean(node)
            | Self::BooleanBound(node)
            | Self::NumberOutOfRange(node, _)
            | Self::NulInString(node)
            | Self::Empty(node)
            | Self::LongString(node, _)
            | Self::LongBound(node, _) => node.span,
            Self::TooDeep(span) | Self::TooManyConditions(span) | Self::TooManyValues(span) => span,
            _ => site.member().map(|member| member.key_span).unwrap_or_default(),
        }
    }

    pub(crate) fn diagnose(&self, site: &Site<'_>) -> Diagnostic {
        let span = self.span(site);
        let new = |code, message: String| Diagnostic::new(code, span, message);
        let invalid = |message| new(Code::InvalidOperand, message);
        let key = name(site.key());
        let field = name(site.field());
        let is_operator = |key| FIELD_OPERATORS.contains(&key) || LOGICAL_OPERATORS.contains(&key);

        match *self {
            Self::OperatorAsField if is_operator(site.key()) => {
                new(Code::InvalidField, format!("{key} is an operator and cannot name a field"))
            }
            Self::UnknownOperator | Self::OperatorAsField => {
                let help = match site.operator {
                    Some(_) => format!("a field takes {}", FIELD_OPERATORS.join(", ")),
                    None => {
                        format!("a filter takes field names and {}", LOGICAL_OPERATORS.join(", "))
                    }
                };
                new(Code::UnsupportedOperator, format!("{key} is not a supported operator"))
                    .with_help(help)
            }
            Self::OperatorWithoutField => {
                let help = format!(r#"write it under one: {{"field": {{"{}": …}}}}"#, site.key());
                new(Code::MisplacedOperator, format!("{key} has no field")).with_help(help)
            }
            Self::LogicUnderField => {
                new(Code::MisplacedOperator, format!("{key} cannot stand under the field {field}"))
                    .with_help("$and, $or and $not go around whole filters")
            }
            Self::DottedField => {
                new(Code::NestedPath, format!("{field} is a nested path")).with_help(ONLY_TOP_LEVEL)
            }
            Self::NestedObject if site.key().is_empty() => {
                new(Code::NestedPath, format!("the operator under {field} is empty"))
                    .with_help(SHELL_ATE_IT)
            }
            Self::NestedObject => {
                let message = format!("{key} under {field} is a nested field, not an operator");
                let help = format!("operators start with `$`, and {ONLY_TOP_LEVEL}");
                new(Code::NestedPath, message).with_help(help)
            }
            Self::EmptyField => new(Code::InvalidField, "a field name cannot be empty".into())
                .with_help(SHELL_ATE_IT),
            Self::NulInField => {
                new(Code::InvalidField, format!("the field name {field} holds U+0000"))
            }
            Self::DuplicateKey => {
                new(Code::DuplicateKey, format!("{key} appears twice in this object"))
                    .with_help("most JSON readers would silently drop one of the two")
            }
            Self::NotAFilter(node) => {
                let subject = match site.key() {
                    "" => "a filter".to_owned(),
                    "$not" => "the operand of `$not`".to_owned(),
                    _ => format!("each item of {key}"),
                };
                invalid(format!("{subject} must be an object, not {}", node.describe()))
            }
            Self::NotAList(node) => invalid(format!("{key} takes a list, not {}", node.describe())),
            Self::NotAValue(node) => {
                let help = match node.kind {
                    Json::Null => "null equals nothing: `$exists` tests whether a field is there",
                    Json::List(_) => "`$in` tests for any of several values, `$contains` for all",
                    _ => "a value is a string, a number or a boolean",
                };
                invalid(format!("{field} cannot be compared with {}", node.describe()))
                    .with_help(help)
            }
            Self::NotABoolean(node) => {
                invalid(format!("`$exists` takes true or false, not {}", node.describe()))
            }
            Self::BooleanBound(_) => {
                invalid(format!("{key} takes a number or a string, not a boolean"))
            }
            Self::NumberOutOfRange(_, literal) if is_integer(literal) => {
                invalid(format!("{} does not fit a 64-bit integer", excerpt(literal)))
                    .with_help("store and compare long identifiers as strings")
            }
            Self::NumberOutOfRange(_, literal) => {
                invalid(format!("{} is too large for a 64-bit float", excerpt(literal)))
            }
            Self::NulInString(_) => invalid("a string cannot hold U+0000".into()),
            Self::Empty(Node { kind: Json::List(_), .. }) => {
                new(Code::EmptyOperand, format!("{key} has an empty list"))
                    .with_help("that could mean everything or nothing: fill it or leave it out")
            }
            Self::Empty(_) => new(Code::EmptyOperand, format!("{field} has no condition")),
            Self::LongField => {
                too_long(span, "field name", site.field().len(), limits::FIELD_BYTES)
            }
            Self::LongString(_, bytes) => too_long(span, "string", bytes, limits::STRING_BYTES),
            Self::LongBound(_, bytes) => too_long(span, "range bound", bytes, limits::BOUND_BYTES),
            Self::TooDeep(_) => too_deep(span),
            Self::TooManyConditions(_) => too_many_conditions(span),
            Self::TooManyValues(_) => too_many_values(span),
        }
    }
}

fn too_long(span: Span, what: &str, bytes: usize, limit: usize) -> Diagnostic {
    let message = format!("this {what} has {} bytes; the limit is {}", count(bytes), count(limit));
    Diagnostic::new(Code::LimitExceeded, span, message)
}

impl From<Flaw> for Fault<'_> {
    fn from(flaw: Flaw) -> Self {
        match flaw {
            Flaw::Operator => Self::OperatorAsField,
            Flaw::Empty => Self::EmptyField,
            Flaw::TooLong => Self::LongField,
            Flaw::Nul => Self::NulInField,
            Flaw::Dot => Self::DottedField,
        }
    }
}
