//! A filter reduced to the few primitives that a backend translates.
//!
//! There are three tests on a field ([`Check`]), each possibly negated, joined by and and or.
//! The enums here are exhaustive on purpose: a backend that compiles handles every filter.

mod lower;
mod range;
mod simplify;

use std::borrow::Cow;
use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;

use crate::ast::Expr;
use crate::filter::notation::Form;
use crate::{Code, Diagnostic, Error, Filter, Scalar, Span};
pub(crate) use lower::lower;
pub use range::Range;

/// The simplified form of a [`Filter`], with the same meaning.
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

impl Filter {
    /// Lowers the filter to the primitives that a backend translates.
    pub fn plan(&self) -> Plan {
        Plan { root: lower(self.expr()), source: Arc::clone(&self.source), form: self.form() }
    }
}

impl Plan {
    /// The plan of a part of a filter, which has no text for errors to point into.
    pub(crate) fn of_part(expr: &Expr) -> Self {
        Self { root: lower(expr), source: Arc::default(), form: Form::Json }
    }

    /// The root node.
    pub fn root(&self) -> &Node {
        &self.root
    }

    /// Translates the plan from the leaves up, in written order.
    ///
    /// `leaf` gets each test, and whether it must hold or must not. `all` and `any` join parts.
    /// True is `all` of nothing, and false is `any` of nothing.
    ///
    /// ```
    /// let plan = filterc::Filter::parse("a = 1 and not (b > 2 and c exists)")?.plan();
    /// let outline = plan.fold(
    ///     |test, holds| format!("{}{}", if holds { "" } else { "!" }, test.field()),
    ///     |parts| format!("all({})", parts.join(" ")),
    ///     |parts| format!("any({})", parts.join(" ")),
    /// );
    /// assert_eq!(outline, "all(a any(!b !c))");
    /// # Ok::<(), filterc::Error>(())
    /// ```
    pub fn fold<'p, T>(
        &'p self,
        mut leaf: impl FnMut(&'p Test, bool) -> T,
        all: impl Fn(Vec<T>) -> T,
        any: impl Fn(Vec<T>) -> T,
    ) -> T {
        let Ok(folded) =
            self.try_fold(|test, holds| Ok::<T, Infallible>(leaf(test, holds)), all, any);
        folded
    }

    /// [`fold`](Self::fold) for a backend that may refuse a test. The first refusal ends it.
    pub fn try_fold<'p, T, E>(
        &'p self,
        mut leaf: impl FnMut(&'p Test, bool) -> Result<T, E>,
        all: impl Fn(Vec<T>) -> T,
        any: impl Fn(Vec<T>) -> T,
    ) -> Result<T, E> {
        self.root.fold(&mut leaf, &all, &any)
    }

    /// Every test in order, each with whether it must hold or must not.
    pub fn literals(&self) -> impl Iterator<Item = (&Test, bool)> {
        let mut literals = Vec::new();
        self.fold(|test, holds| literals.push((test, holds)), drop, drop);
        literals.into_iter()
    }

    /// Every test, negated or not, in order.
    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        self.literals().map(|(test, _)| test)
    }

    /// The `not_expressible` error of a backend that cannot run `test` exactly. `reason` says why,
    /// and `remedy` names the layout or setting that can.
    pub fn not_expressible(&self, test: &Test, reason: &str, remedy: &str) -> Error {
        let field = crate::wording::name(&test.field);
        let message = format!("this target cannot test {field} exactly: {reason}; {remedy}");
        let mut diagnostic = Diagnostic::new(Code::NotExpressible, test.span, message);
        if let Ok(tree) = self.form.parse(&self.source) {
            diagnostic.pointer = tree.pointer_to(test.span);
        }
        Error::new(Arc::clone(&self.source), diagnostic)
    }

    /// The `not_expressible` error for a whole query that passes a limit of its engine.
    pub fn too_large(&self, reason: &str, remedy: &str) -> Error {
        let message = format!("this filter is too large for this target: {reason}; {remedy}");
        let whole = Span::new(0..self.source.len());
        Error::new(Arc::clone(&self.source), Diagnostic::new(Code::NotExpressible, whole, message))
    }
}

impl Node {
    fn fold<'p, T, E>(
        &'p self,
        leaf: &mut impl FnMut(&'p Test, bool) -> Result<T, E>,
        all: &impl Fn(Vec<T>) -> T,
        any: &impl Fn(Vec<T>) -> T,
    ) -> Result<T, E> {
        let mut each = |parts: &'p [Self]| -> Result<Vec<T>, E> {
            parts.iter().map(|part| part.fold(leaf, all, any)).collect()
        };
        match self {
            Self::Constant(true) => Ok(all(Vec::new())),
            Self::Constant(false) => Ok(any(Vec::new())),
            Self::And(parts) => each(parts).map(all),
            Self::Or(parts) => each(parts).map(any),
            Self::Is(test) => leaf(test, true),
            Self::Not(test) => leaf(test, false),
        }
    }
}

impl Check {
    /// The listed values, or the bounds.
    pub fn operands(&self) -> Vec<&Scalar> {
        match self {
            Self::Exists => Vec::new(),
            Self::OneOf(values) => values.iter().collect(),
            Self::Range(range) => range.comparisons().map(|(_, bound)| bound).collect(),
        }
    }

    /// The checks that each need one value to pass them. In a list, each bound of a range may be
    /// met by another item.
    pub fn sides(&self, is_list: bool) -> Vec<Cow<'_, Self>> {
        match self {
            Self::Range(range) if is_list => {
                range.sides().map(Self::Range).map(Cow::Owned).collect()
            }
            whole => vec![Cow::Borrowed(whole)],
        }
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
