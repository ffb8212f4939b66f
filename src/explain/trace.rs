//! One document, clause by clause.

use serde::Serialize;
use serde_json::Value;

use super::{condition_matcher, label};
use crate::Filter;
use crate::ast::Expr;
use crate::wording::cut;

/// How one clause judged one document.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trace {
    /// The clause on one line.
    pub clause: String,
    /// Whether the document passes it.
    pub holds: bool,
    /// For a condition, the name of its field.
    pub field: Option<String>,
    /// For a condition on a field that is present, what it holds as JSON, cut short.
    pub stored: Option<String>,
    /// The clauses inside this one.
    pub parts: Vec<Trace>,
}

/// Shows why a document passes a filter or does not.
pub fn trace(filter: &Filter, document: &Value) -> Trace {
    clause(filter.expr(), document)
}

fn clause(expr: &Expr, document: &Value) -> Trace {
    let parts: Vec<_> = expr.parts().iter().map(|part| clause(part, document)).collect();
    let (holds, field) = match expr {
        Expr::Condition(condition) => {
            (condition_matcher(expr).matches(document), Some(condition.field().to_owned()))
        }
        group => (super::analysis::combine(group, parts.iter().map(|part| part.holds)), None),
    };
    let stored = field.as_ref().and_then(|field| document.get(field)).map(|value| {
        let mut json = String::new();
        crate::document::write_sorted(value, 8, &mut json);
        cut(&json, 200)
    });
    Trace { clause: label(expr), holds, field, stored, parts }
}
