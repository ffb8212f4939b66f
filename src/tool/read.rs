//! From what a model sent to a filter on known fields.

use super::{Tool, flat};
use crate::ast::Condition;
use crate::explain::warnings_with_closed_schema;
use crate::syntax::{Node, json};
use crate::wording::name;
use crate::{Code, Diagnostic, Error, Filter, limits, repair};

impl Tool {
    /// Reads the JSON that a model sent, for any flavour, bare or as the only parameter `filter`.
    ///
    /// A field that the schema lacks and a value of the wrong type are errors here, with repairs.
    /// Nothing that cannot be read is ever taken for "no filter".
    pub fn read(&self, arguments: &str) -> Result<Filter, Error> {
        let tree =
            Some(arguments).filter(|text| text.len() <= limits::FILTER_BYTES).map(json::parse);
        let Some(Ok(whole)) = &tree else { return self.known(Filter::from_json(arguments)?) };
        let tree = match whole.members() {
            [only] if only.key == "filter" && self.schema.field("filter").is_none() => &only.value,
            _ => whole,
        };
        let is_flat = |tree: &Node<'_>| tree.members().iter().any(|entry| entry.key == "all_of");
        let as_written = Filter::from_json(&arguments[tree.span.range()]);
        self.known(match (as_written, is_flat(tree)) {
            (as_written, false) => as_written?,
            (Ok(filter), true) if self.schema.field("all_of").is_some() => filter,
            _ => {
                Filter::from_json(flat::translate(tree).ok_or_else(|| misshapen(arguments, tree))?)?
            }
        })
    }

    fn known(&self, filter: Filter) -> Result<Filter, Error> {
        let is_misfit = |condition: &&Condition| match self.schema.field(condition.field()) {
            Some(field) => field.value_type().scalar_type().is_some_and(|only| {
                condition.operator().values().iter().any(|value| value.scalar_type() != only)
            }),
            None => true,
        };
        let Some(misfit) = filter.expr().conditions().find(is_misfit) else { return Ok(filter) };
        let as_error = |warning: Diagnostic| match warning.code {
            Code::UnknownField | Code::ForeignSyntax => {
                Some(Diagnostic { code: Code::InvalidField, ..warning })
            }
            Code::TypeMismatch => Some(Diagnostic { code: Code::InvalidOperand, ..warning }),
            _ => None,
        };
        let warnings = warnings_with_closed_schema(&filter, &self.schema);
        Error::unless_empty(filter.source(), warnings.into_iter().filter_map(as_error).collect())?;
        // Other warnings have crowded it out.
        let message =
            format!("this condition on {} does not fit the collection", name(misfit.field()));
        let diagnostic = Diagnostic::new(Code::InvalidField, misfit.span(), message);
        Err(Error::new(filter.source(), diagnostic))
    }
}

fn misshapen(arguments: &str, tree: &Node<'_>) -> Error {
    let form =
        r#"{"all_of": [{"any_of": [{"field": …, "not": false, "test": {"op": …, "value": …}}]}]}"#;
    let message = "the arguments do not fit the tool's schema";
    let help = format!(
        "write {form}, with at least one condition in each `any_of`, and no null for a value"
    );
    let mut diagnostic = Diagnostic::new(Code::InvalidOperand, tree.span, message).with_help(help);
    let fix = flat::loosely(tree)
        .and_then(|json| repair::completed(json, "the conditions that it names"));
    fix.into_iter().for_each(|fix| diagnostic.offer(fix));
    Error::new(arguments, diagnostic)
}
