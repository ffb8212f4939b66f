//! The ways to make a [`Filter`]: from text, from parsed values, and in code.

mod builder;
mod instants;
mod transcribe;

use std::str::FromStr;

use serde_json::Value;

use crate::ast::Expr;
use crate::filter::notation::Form;
use crate::{Error, Filter, repair, validate};
pub use builder::{Builder, FieldBuilder, Operand, field};

impl Filter {
    /// Reads either form: JSON if the text starts with `{` or `[`, else the text form.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self, Error> {
        parse(text.as_ref(), None)
    }

    /// Reads the JSON form. Prefer this to [`from_value`](Self::from_value) when you have the
    /// text: only here are duplicate keys and oversized integers still visible.
    pub fn from_json(text: impl AsRef<[u8]>) -> Result<Self, Error> {
        parse(text.as_ref(), Some(Form::Json))
    }

    /// Reads the text form.
    pub fn from_text(text: impl AsRef<[u8]>) -> Result<Self, Error> {
        parse(text.as_ref(), Some(Form::Text))
    }

    /// Reads JSON that is already parsed. Keys are taken in sorted order.
    pub fn from_value(value: &Value) -> Result<Self, Error> {
        Self::from_json(transcribe::value_to_text(value))
    }

    /// The filter that matches what both match. Whatever `self` holds, the result never matches
    /// a document that `other` does not, so this is how to add a tenant condition.
    ///
    /// Fails only if the two together are past a [limit](crate::limits).
    pub fn and(&self, other: &Self) -> Result<Self, Error> {
        Self::from_expr(&Expr::all(vec![self.expr.clone(), other.expr.clone()]))
    }
}

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text)
    }
}

fn parse(bytes: &[u8], form: Option<Form>) -> Result<Filter, Error> {
    validate::read(bytes, form).map_err(|mut error| {
        // The text of an error about size or encoding is not what was given.
        if let Some(text) = str::from_utf8(bytes).ok().filter(|text| *text == error.filter_text()) {
            let form = form.unwrap_or_else(|| Form::detect(text));
            repair::offer(text, form, error.diagnostics_mut());
        }
        error
    })
}
