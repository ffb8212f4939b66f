//! A filter reduced to the few primitives that a backend translates.
//!
//! There are three tests on a field ([`Check`]), each possibly negated, joined by and and or.
//! The enums here are exhaustive on purpose: a backend that compiles handles every filter.

mod lower;
mod range;
mod simplify;
mod specialize;
mod test;
mod tree;

use std::sync::Arc;

use crate::ast::Expr;
use crate::filter::notation::Form;
use crate::{Code, Diagnostic, Error, Filter, Span};
pub(crate) use lower::lower;
pub use range::{Comparison, Range};
pub use specialize::Specialized;
pub use test::{Check, Node, Test};
pub use tree::{Junction, Tree};

/// The simplified form of a [`Filter`], with the same meaning.
#[derive(Clone, Debug)]
pub struct Plan {
    root: Node,
    source: Arc<str>,
    form: Form,
}

/// Why a target cannot run a test exactly, and what would help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal {
    reason: &'static str,
    remedy: &'static str,
}

impl Refusal {
    /// Each is a clause of a sentence, such as "it cannot order text" and "use `qdrant`".
    pub const fn new(reason: &'static str, remedy: &'static str) -> Self {
        Self { reason, remedy }
    }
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
        leaf: impl FnMut(&'p Test, bool) -> T,
        all: impl Fn(Vec<T>) -> T,
        any: impl Fn(Vec<T>) -> T,
    ) -> T {
        self.root.fold(leaf, all, any)
    }

    /// [`fold`](Self::fold) for a backend that may refuse a test. The first refusal ends it.
    pub fn try_fold<'p, T, E>(
        &'p self,
        mut leaf: impl FnMut(&'p Test, bool) -> Result<T, E>,
        all: impl Fn(Vec<T>) -> T,
        any: impl Fn(Vec<T>) -> T,
    ) -> Result<T, E> {
        self.root.try_fold(&mut leaf, &all, &any)
    }

    /// The plan over an engine's own tests. `leaf` gives those for a test that must hold, or must
    /// not, and its refusal becomes `not_expressible`.
    pub fn translate<'p, T>(
        &'p self,
        mut leaf: impl FnMut(&'p Test, bool) -> Result<Tree<T>, Refusal>,
    ) -> Result<Tree<T>, Error> {
        let leaf = |test, holds| leaf(test, holds).map_err(|refusal| self.refuse(test, refusal));
        self.try_fold(leaf, Tree::all, Tree::any)
    }

    /// The [`not_expressible`](Self::not_expressible) error for a refusal.
    pub fn refuse(&self, test: &Test, refusal: Refusal) -> Error {
        self.not_expressible(test, refusal.reason, refusal.remedy)
    }

    /// Whether a record that shows no fields would pass, although others do not. A derived layout
    /// must then keep out the records that were written without their derived data.
    pub fn needs_marker(&self) -> bool {
        let all = |parts: Vec<bool>| !parts.contains(&false);
        let any = |parts: Vec<bool>| parts.contains(&true);
        self.root != Node::Constant(true) && self.fold(|_, holds| !holds, all, any)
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
