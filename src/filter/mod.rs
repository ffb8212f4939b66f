//! The validated filter, and how it prints.

pub mod ast;
pub(crate) mod notation;
mod print_json;
mod print_text;

use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::Value;

use ast::Expr;
use notation::Form;
pub(crate) use print_json::{JsonForm, json_depth};

/// A valid filter. There is no way to make an invalid one.
///
/// `Display` prints the text form, and `Serialize` the JSON form. Two filters are equal if their
/// [expressions](Self::expr) are. The default filter is `{}`, which matches every document.
#[derive(Clone)]
pub struct Filter {
    pub(crate) expr: Expr,
    pub(crate) source: Arc<str>,
    form: Form,
}

impl Filter {
    /// For the validator alone.
    pub(crate) fn new(expr: Expr, source: &str, form: Form) -> Self {
        Self { expr, source: source.into(), form }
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

impl Serialize for Filter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        JsonForm(&self.expr).serialize(serializer)
    }
}
