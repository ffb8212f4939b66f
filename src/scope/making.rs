//! What may become a scope. Whatever would leave a store open is an error.

use serde_json::{Map, Value};

use super::error::ScopeError;
use crate::reason::Reasoner;
use crate::schema::Schema;
use crate::wording::{excerpt, name};
use crate::{Filter, Matcher};

const EXAMPLE: &str = r#"write plain values, such as {"tenant": "acme"}"#;
const FOR_NO_SCOPE: &str = "for no scope, leave it out";
const FOR_OPERATORS: &str = "for operators, pass a Filter";

pub(super) fn filter_of_values(values: &Value) -> Result<Filter, ScopeError> {
    let problem = match values {
        Value::Object(fields) if fields.is_empty() => {
            format!("the scope is empty, which would open every tenant; {EXAMPLE}; {FOR_NO_SCOPE}")
        }
        Value::Object(fields) => {
            for (field, value) in fields {
                check_is_plain(field, value)?;
            }
            return Ok(Filter::from_value(values)?);
        }
        Value::Null => format!("the scope has no value; {EXAMPLE}; {FOR_NO_SCOPE}"),
        Value::String(_) => format!("the scope is a string; {EXAMPLE}; {FOR_OPERATORS}"),
        Value::Bool(_) | Value::Number(_) | Value::Array(_) => {
            format!("the scope is {}; {EXAMPLE}", excerpt(&values.to_string()))
        }
    };
    Err(ScopeError::new(problem))
}

fn check_is_plain(field: &str, value: &Value) -> Result<(), ScopeError> {
    let shown = name(field);
    if field.starts_with('$') {
        let problem = format!("the scope has the operator {shown}; {EXAMPLE}; {FOR_OPERATORS}");
        return Err(ScopeError::new(problem));
    }
    let problem = match value {
        Value::String(_) | Value::Number(_) | Value::Bool(_) => return Ok(()),
        Value::Null => {
            format!("the scope has no value for {shown}; give it a string, number or boolean")
        }
        Value::Array(_) | Value::Object(_) => format!(
            "the scope has {} for {shown}; give it a string, number or boolean; {FOR_OPERATORS}",
            excerpt(&value.to_string())
        ),
    };
    Err(ScopeError::new(problem))
}

/// Succeeds only with proof that some document fails the filter.
pub(super) fn check_excludes_some(
    filter: &Filter,
    matcher: &Matcher,
    schema: Option<&Schema>,
) -> Result<(), ScopeError> {
    // The empty document obeys every schema, and is that proof for nearly every scope.
    if !matcher.matches(&Map::new()) {
        return Ok(());
    }
    let scope = excerpt(&filter.to_string());
    let documents = if schema.is_some() { "document that obeys the schema" } else { "document" };
    let problem = match Reasoner::new().with_schema(schema).implies(&Filter::default(), filter) {
        Ok(false) => return Ok(()),
        Ok(true) => {
            format!("every {documents} passes the scope `{scope}`; {EXAMPLE}; {FOR_NO_SCOPE}")
        }
        Err(_) => format!(
            "the scope `{scope}` is too intricate to show that it excludes any document; \
             join it with an equality, such as tenant = \"acme\""
        ),
    };
    Err(ScopeError::new(problem))
}
