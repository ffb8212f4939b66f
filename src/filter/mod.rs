//! The validated filter, and the ways to make and print one.

pub mod ast;
mod builder;
mod parse;
mod print_json;
mod print_text;
mod transcribe;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::plan::Plan;
use crate::syntax::Form;
use crate::{Error, Matcher};
use ast::Expr;
pub use builder::{Builder, FieldBuilder, Operand, field};
use parse::Repairs;
use print_json::JsonForm;
pub(crate) use print_json::json_depth;

/// A valid filter. There is no way to make an invalid one.
///
/// `Display` prints the text form, and `Serialize` the JSON form. Two filters are equal if their
/// [expressions](Self::expr) are. The default filter is `{}`, which matches every document.
#[derive(Clone)]
pub struct Filter {
    expr: Expr,
    source: Arc<str>,
    form: Form,
}

impl Filter {
    /// Reads either form: JSON if the text starts with `{` or `[`, else the text form.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self, Error> {
        parse::parse(text.as_ref(), None, Repairs::Offer)
    }

    /// Reads the JSON form. Prefer this to [`from_value`](Self::from_value) when you have the
    /// text: only here are duplicate keys and oversized integers still visible.
    pub fn from_json(text: impl AsRef<[u8]>) -> Result<Self, Error> {
        parse::parse(text.as_ref(), Some(Form::Json), Repairs::Offer)
    }

    /// Reads the text form.
    pub fn from_text(text: impl AsRef<[u8]>) -> Result<Self, Error> {
        parse::parse(text.as_ref(), Some(Form::Text), Repairs::Offer)
    }

    /// Reads JSON that is already parsed. Keys are taken in sorted order.
    pub fn from_value(value: &Value) -> Result<Self, Error> {
        Self::from_json(transcribe::value_to_text(value))
    }

    /// Printing and reading back lets the one validator judge built filters too, and gives them
    /// a source for spans to point into.
    pub(crate) fn from_expr(expr: &Expr) -> Result<Self, Error> {
        parse::parse(JsonForm(expr).to_string().as_bytes(), Some(Form::Json), Repairs::Skip)
    }

    /// The filter that matches what both match. Whatever `self` holds, the result never matches
    /// a document that `other` does not, so this is how to add a tenant condition.
    ///
    /// Fails only if the two together are past a [limit](crate::limits).
    pub fn and(&self, other: &Self) -> Result<Self, Error> {
        Self::from_expr(&Expr::all(vec![self.expr.clone(), other.expr.clone()]))
    }

    /// The typed syntax tree.
    pub fn expr(&self) -> &Expr {
        &self.expr
    }

    /// The text that spans point into. For a filter that was not given as text, its JSON.
    pub fn source(&self) -> &str {
        &self.source
    }

    pub(crate) fn form(&self) -> Form {
        self.form
    }

    /// The fields the filter tests, sorted, each once.
    pub fn fields(&self) -> Vec<&str> {
        let mut fields: Vec<_> = self.expr.conditions().map(ast::Condition::field).collect();
        fields.sort_unstable();
        fields.dedup();
        fields
    }

    /// Lowers the filter to the primitives that a backend translates.
    pub fn plan(&self) -> Plan {
        Plan::new(&self.expr, Arc::clone(&self.source), self.form)
    }

    /// Compiles the filter for testing documents in memory.
    pub fn matcher(&self) -> Matcher {
        self.plan().matcher()
    }

    /// The JSON form on one line, nested as little as possible.
    pub fn to_json(&self) -> String {
        JsonForm(&self.expr).to_string()
    }

    /// The JSON form as a value.
    pub fn to_value(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}

impl Default for Filter {
    fn default() -> Self {
        Self { expr: Expr::always(), source: "{}".into(), form: Form::Json }
    }
}

impl PartialEq for Filter {
    fn eq(&self, other: &Self) -> bool {
        self.expr == other.expr
    }
}

impl Eq for Filter {}

impl fmt::Debug for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Filter({self})")
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.expr.fmt(f)
    }
}

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text)
    }
}

impl Serialize for Filter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        JsonForm(&self.expr).serialize(serializer)
    }
}
