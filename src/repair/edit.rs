//! Changes to a filter's JSON text, and the place of a fault in that text.

use std::ops::Range;

use super::build::{joined, not};
use super::dialects::{Difference, Stored, labelled};
use crate::Span;
use crate::syntax::{Member, Node};
use crate::validate::Site;

/// Applies edits in source order. One that overlaps an earlier one waits for the next round.
pub(super) fn apply<'a>(text: &str, edits: impl IntoIterator<Item = &'a Edit>) -> String {
    let mut out = String::new();
    let mut done = 0;
    for edit in edits {
        if let Some(between) = text.get(done..edit.range.start) {
            out.extend([between, &edit.text]);
            done = edit.range.end;
        }
    }
    out + &text[done..]
}

pub(super) struct Edit {
    pub label: String,
    pub range: Range<usize>,
    pub text: String,
    /// Whether it leaves a condition out, which every repair that has it must say.
    pub drops: bool,
    /// Whether its label names documents on which it changes the meaning, which must be said too.
    pub differs: bool,
}

impl Edit {
    pub fn new(label: impl Into<String>, span: Span, text: impl Into<String>) -> Self {
        let range = span.range();
        Self { label: label.into(), range, text: text.into(), drops: false, differs: false }
    }

    /// Says that the result differs from what was written where the field holds such things.
    pub fn differing(self, field: &str, causes: &[Stored]) -> Self {
        let differences = causes.iter().map(|stored| Difference::new(field, *stored)).collect();
        Self { label: labelled(&self.label, &differences), differs: true, ..self }
    }
}

/// A fault's site in the JSON text. Edits may leave an object with repeated keys: the next round
/// reads those as a conjunction.
#[derive(Clone, Copy)]
pub(super) struct Place<'t> {
    pub text: &'t str,
    pub root: &'t Node<'t>,
    pub site: Site<'t>,
}

impl<'t> Place<'t> {
    pub fn source(self, span: Span) -> &'t str {
        &self.text[span.range()]
    }

    /// The entries of an object, without its braces.
    pub fn inside(self, object: &Node<'_>) -> String {
        joined(object.members().iter().map(|member| self.source(member.span())))
    }

    /// The field's name as JSON.
    pub fn field(self) -> &'t str {
        self.site.entry.map_or("", |entry| self.source(entry.key_span))
    }

    /// The filter that applies `operators`, the inside of an object, to this field.
    pub fn on_field(self, operators: &str) -> String {
        format!("{{{}:{{{operators}}}}}", self.field())
    }

    /// Puts other operators in place of the faulty one, or of the field's plain value.
    pub fn with_operators(self, label: impl Into<String>, operators: &str) -> Edit {
        self.with_filter(label, &self.on_field(operators))
    }

    /// Puts the opposite of one operator in place of the faulty condition.
    pub fn with_negation(self, label: &str, operator: &str, operand: &str) -> Edit {
        self.with_filter(label, &not(self.on_field(&format!(r#""{operator}":{operand}"#))))
    }

    /// Puts a whole filter in place of the faulty condition.
    pub fn with_filter(self, label: impl Into<String>, filter: &str) -> Edit {
        let is_other = |member: &&Member<'_>| {
            self.site.operator.is_some_and(|faulty| !std::ptr::eq(*member, faulty))
        };
        let others =
            self.site.entry.into_iter().flat_map(|entry| entry.value.members()).filter(is_other);
        let kept: String = others
            .map(|other| format!("{}:{{{}}},", self.field(), self.source(other.span())))
            .collect();
        let span = self.site.entry.map(Member::span).unwrap_or_default();
        Edit::new(label, span, format!(r#"{kept}"$and":[{filter}]"#))
    }

    /// Puts `entry` in place of the faulty entry and of `other`, a sibling before it.
    pub fn merged_with(self, label: &str, other: &Member<'_>, entry: &str) -> Edit {
        let span = self.site.entry.map_or(other.span(), |faulty| other.span().to(faulty.span()));
        let between = self.site.siblings.iter().filter(|sibling| {
            other.span() < sibling.span()
                && self.site.entry.is_some_and(|faulty| sibling.span() < faulty.span())
        });
        let between: String =
            between.map(|sibling| format!(",{}", self.source(sibling.span()))).collect();
        Edit::new(label, span, format!("{entry}{between}"))
    }
}
