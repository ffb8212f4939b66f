//! A filter reduced to the few primitives that a backend translates.
//!
//! There are three tests on a field ([`Check`]), each possibly negated, joined by and and or.
//! The enums here are exhaustive on purpose: a backend that compiles handles every filter.

mod lower;
mod range;
mod simplify;

use std::fmt;
use std::sync::Arc;

use crate::ast::Expr;
use crate::syntax::Form;
use crate::{Code, Diagnostic, Error, Matcher, Scalar, Span};
pub(crate) use lower::lower;
pub use range::Range;

/// The simplified form of a [`Filter`](crate::Filter), with the same meaning.
#[derive(Clone, Debug)]
pub struct Plan {
    root: Node,
    source: Arc<str>,
    form: Form,
}

/// A node of a [`Plan`]. `And` and `Or` have two or more parts, none of their own kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    /// Every document, or none. Only ever the root.
    Constant(bool),
    /// All parts hold.
    And(Vec<Node>),
    /// At least one part holds.
    Or(Vec<Node>),
    /// The test holds.
    Is(Test),
    /// The test does not hold. There is no third truth value.
    Not(Test),
}

/// A check on one field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Test {
    field: Box<str>,
    check: Check,
    span: Span,
}

/// What a [`Test`] asks of its field.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Check {
    /// The key is present, whatever it holds.
    Exists,
    /// Some value of the field is one of these. They are sorted, distinct, and at least one.
    OneOf(Vec<Scalar>),
    /// Some value meets the lower bound, and some value, perhaps another, meets the upper.
    Range(Range),
}

impl Plan {
    pub(crate) fn new(expr: &Expr, source: Arc<str>, form: Form) -> Self {
        Self { root: lower(expr), source, form }
    }

    /// The root node.
    pub fn root(&self) -> &Node {
        &self.root
    }

    /// Compiles the plan for testing documents in memory.
    pub fn matcher(&self) -> Matcher {
        Matcher::new(&self.root)
    }

    /// Every test, negated or not, in order.
    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        let mut pending = vec![&self.root];
        std::iter::from_fn(move || {
            loop {
                match pending.pop()? {
                    Node::Is(test) | Node::Not(test) => return Some(test),
                    Node::And(parts) | Node::Or(parts) => pending.extend(parts.iter().rev()),
                    Node::Constant(_) => {}
                }
            }
        })
    }

    /// The `not_expressible` error of a backend that cannot run `test` exactly. `reason` says why,
    /// and `remedy` names the layout or setting that can.
    pub fn not_expressible(&self, test: &Test, reason: &str, remedy: &str) -> Error {
        let field = crate::diagnostic::wording::name(&test.field);
        let message = format!("this target cannot test {field} exactly: {reason}; {remedy}");
        let mut diagnostic = Diagnostic::new(Code::NotExpressible, test.span, message);
        if let Ok(tree) = self.form.parse(&self.source) {
            diagnostic.pointer = tree.pointer_to(test.span);
        }
        Error::new(Arc::clone(&self.source), diagnostic)
    }
}

impl Test {
    /// The name of the field.
    pub fn field(&self) -> &str {
        &self.field
    }

    /// What is asked of it.
    pub fn check(&self) -> &Check {
        &self.check
    }
}

/// A notation for people, such as `and(not(status one of "draft"), exists(date))`.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn list(items: &[impl ToString]) -> String {
            items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
        }
        match self {
            Self::Constant(value) => write!(f, "{value}"),
            Self::And(parts) => write!(f, "and({})", list(parts)),
            Self::Or(parts) => write!(f, "or({})", list(parts)),
            Self::Not(test) => write!(f, "not({})", Self::Is(test.clone())),
            Self::Is(Test { field, check, .. }) => match check {
                Check::Exists => write!(f, "exists({field})"),
                Check::OneOf(values) => write!(f, "{field} one of {}", list(values)),
                Check::Range(range) => write!(f, "{field} {range}"),
            },
        }
    }
}
