//! Answers "what does this filter mean?" and "why does it find nothing?".
//!
//! ```
//! use filterc::explain::Analysis;
//! use serde_json::json;
//!
//! let filter = filterc::Filter::parse(r#"type = "playbook""#)?;
//! let mut analysis = Analysis::new(&filter);
//! analysis.add(&json!({"type": "Playbook"}));
//!
//! let findings = analysis.finish();
//! assert_eq!(findings.matches, 0);
//! assert_eq!(findings.warnings[0].fixes()[0].filter().to_string(), r#"type = "Playbook""#);
//! # Ok::<(), filterc::Error>(())
//! ```
//!
//! Every result type serialises to the JSON of `filterc explain --json`.

mod analysis;
mod checker;
mod date_words;
mod dates;
mod facts;
mod lint;
mod meaning;
mod relative;
mod similar;
mod trace;

pub use analysis::{Analysis, Clause, Findings};
pub use checker::Checker;
pub use meaning::{Language, Meaning, Statement, meaning};
pub use trace::{Trace, trace};

use crate::ast::{Condition, Expr, Operator};
use crate::columns::Columns;
use crate::schema::Schema;
use crate::wording::{count, excerpt, values};
use crate::{Diagnostic, Filter};

/// What is suspicious in a valid filter, in source order, with repairs. Ordinary filters get none.
pub fn warnings(filter: &Filter) -> Vec<Diagnostic> {
    Checker::new().warnings(filter)
}

/// [`warnings`], and those that a schema shows: unknown fields and operands of the wrong type.
pub fn warnings_with_schema(filter: &Filter, schema: &Schema) -> Vec<Diagnostic> {
    Checker::new().with_schema(Some(schema)).warnings(filter)
}

/// [`warnings`], and those that a table's columns show. A schema describes its other fields.
pub fn warnings_with_columns(
    filter: &Filter,
    columns: &Columns,
    of_rest: Option<&Schema>,
) -> Vec<Diagnostic> {
    Checker::new().with_columns(Some(columns)).with_schema(of_rest).warnings(filter)
}

/// A clause on one short line: a condition in the text form, or what joins its parts.
fn label(expr: &Expr) -> String {
    match expr {
        Expr::And(parts) if parts.is_empty() => "true".to_owned(),
        Expr::And(_) => "all of".to_owned(),
        Expr::Or(_) => "any of".to_owned(),
        Expr::Not(_) => "not".to_owned(),
        Expr::Condition(Condition {
            field,
            operator: Operator::In(list) | Operator::Contains(list),
            ..
        }) if list.len() > 6 => {
            let word =
                if matches!(expr, Expr::Condition(Condition { operator: Operator::In(_), .. })) {
                    "in"
                } else {
                    "contains"
                };
            format!("{} {word} [{}] ({} values)", excerpt(field), values(list), count(list.len()))
        }
        Expr::Condition(condition) => crate::wording::cut(&condition.to_string(), 200),
    }
}

/// Whether a document passes one condition.
fn condition_matcher(expr: &Expr) -> crate::Matcher {
    crate::plan::Plan::of_part(expr).matcher()
}
