//! Wildcards and regular expressions, written where a whole value belongs.

use super::{Finding, Leaf, Linter};
use crate::ast::Operator;
use crate::repair::build::{condition, quoted};
use crate::wording::value;
use crate::{Code, Scalar, repair};

const SPECIAL: &str = r"\.+*?()|[]{}^$%";

impl<'a> Linter<'a> {
    pub(super) fn pattern_finding(&self, leaf: Leaf<'a>) -> Option<Finding> {
        let operator = &leaf.condition.operator;
        let is_suspect = |operand: &&Scalar| {
            operand.as_str().is_some_and(is_pattern) && !self.is_known_value(leaf, operand)
        };
        let pattern = operator.values().iter().find(is_suspect).filter(|_| !operator.is_range())?;
        let message =
            format!("{} is compared as that text, not as a pattern", value(pattern.as_ref()));
        let help = "filters compare whole values; to find text inside one, search for it";
        let repair = prefix(pattern.as_str()?)
            .filter(|_| matches!(operator, Operator::Eq(_)))
            .map(|start| condition(leaf.condition.field(), "$startswith", &quoted(start)))
            .and_then(|json| repair::completed(json, "starts with this text"))
            .map(|fix| (fix.label, fix.filter.expr().clone()));
        Some(Finding::new(Code::PatternAsValue, message, help, Vec::from_iter(repair)))
    }

    fn is_known_value(&self, leaf: Leaf<'a>, operand: &Scalar) -> bool {
        self.field(leaf.condition.field()).is_some_and(|field| match field.profile {
            Some(profile) => profile.near(operand).is_none(),
            None => field.values.iter().any(|known| operand.as_str() == Some(known)),
        })
    }
}

/// `50%`, `A*`, `/usr/bin/` and a lone `*`, which stands for "everyone" in many lists of readers,
/// are ordinary values.
fn is_pattern(text: &str) -> bool {
    let is_wordy = |rest: &str| rest.chars().filter(|c| c.is_alphanumeric()).count() >= 2;
    let is_like = text.strip_prefix('%').is_some_and(|rest| rest.ends_with('%') && is_wordy(rest))
        || text.strip_suffix('%').is_some_and(|rest| {
            is_wordy(rest) && rest.ends_with(|c: char| !c.is_numeric() && c != ' ')
        })
        || text.starts_with("%.");
    let is_glob = text.strip_prefix('*').or(text.strip_suffix('*')).is_some_and(is_wordy);
    let is_regex = text.contains(".*")
        || text.starts_with("/^")
        || text.strip_prefix('^').is_some_and(|rest| rest.contains(char::is_lowercase))
        || text.strip_suffix("/i").is_some_and(|rest| rest.rfind('/') == Some(0));
    is_like || is_glob || is_regex
}

/// The text with which all matches start, if the pattern asks for nothing else.
fn prefix(pattern: &str) -> Option<&str> {
    let start = match pattern.strip_prefix('^') {
        Some(rest) => rest.trim_end_matches(".*"),
        None => pattern.strip_suffix(".*").or(pattern.strip_suffix(['*', '%']))?,
    };
    let has_wildcard = pattern.ends_with('%') && start.contains('_');
    Some(start).filter(|start| !has_wildcard && !start.contains(|c| SPECIAL.contains(c)))
}
