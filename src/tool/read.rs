//! From what a model sent to a filter on known fields.

use super::{Tool, flat};
use crate::explain::Checker;
use crate::syntax::{Node, json};
use crate::{Code, Diagnostic, Error, Filter, limits, repair};

impl Tool {
    /// Reads the JSON that a model sent, for any flavour, bare or as the only parameter `filter`.
    ///
    /// What [`Checker::check`] refuses is an error here, such as a field that the schema lacks.
    /// Nothing that cannot be read is ever taken for "no filter".
    pub fn read(&self, arguments: &str) -> Result<Filter, Error> {
        self.read_at(arguments, None)
    }

    /// The same at a time, in microseconds since 1970, so that a relative date gets a repair.
    pub fn read_at(&self, arguments: &str, now: Option<i64>) -> Result<Filter, Error> {
        let filter = self.parse(arguments)?;
        Checker::new().with_schema(Some(&self.schema)).with_now(now).check(&filter)?;
        Ok(filter)
    }

    fn parse(&self, arguments: &str) -> Result<Filter, Error> {
        let tree =
            Some(arguments).filter(|text| text.len() <= limits::FILTER_BYTES).map(json::parse);
        let Some(Ok(whole)) = &tree else { return Filter::from_json(arguments) };
        let tree = match whole.members() {
            [only] if only.key == "filter" && self.schema.field("filter").is_none() => &only.value,
            _ => whole,
        };
        let is_flat = |tree: &Node<'_>| tree.members().iter().any(|entry| entry.key == "all_of");
        let as_written = Filter::from_json(&arguments[tree.span.range()]);
        match (as_written, is_flat(tree)) {
            (as_written, false) => as_written,
            (Ok(filter), true) if self.schema.field("all_of").is_some() => Ok(filter),
            _ => {
                Filter::from_json(flat::translate(tree).ok_or_else(|| misshapen(arguments, tree))?)
            }
        }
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
