//! Keys that are paths, lack their `$`, were eaten by a shell, or stand twice.

use super::build::{joined, quoted};
use super::edit::{Edit, Place};
use super::operators::renamed;
use super::spelling::spelled_differently;
use crate::syntax::{Kind, Member};

/// What other systems put around or before the metadata.
pub(super) const WRAPPERS: [&str; 7] =
    ["metadata", "meta", "payload", "cmetadata", "filter", "filters", "where"];

impl Place<'_> {
    pub(super) fn dotted_field(self, entry: &Member<'_>) -> Option<Vec<Edit>> {
        let (prefix, field) = entry
            .key
            .split_once('.')
            .filter(|(prefix, _)| WRAPPERS.contains(&&*prefix.to_lowercase()))?;
        Some(vec![Edit::new(
            format!("the field without `{prefix}.`"),
            entry.key_span,
            quoted(field),
        )])
    }

    pub(super) fn nested_object(self, entry: &Member<'_>, inner: &Member<'_>) -> Option<Vec<Edit>> {
        if inner.key.is_empty() {
            return Some(
                eaten_operators(entry, inner).iter().map(|name| renamed(inner, name)).collect(),
            );
        }
        let as_operator = match (spelled_differently(&inner.key), &*inner.key.to_lowercase()) {
            (Some(name), _) => Some(renamed(inner, name)),
            (_, logic @ ("and" | "or" | "not")) => Some(renamed(inner, &format!("${logic}"))),
            _ => None,
        };
        Some(self.entry_without_dollar(entry).into_iter().chain(as_operator).collect())
    }

    /// A supposed field that is a wrapper or a logical operator.
    pub(super) fn entry_without_dollar(self, entry: &Member<'_>) -> Option<Edit> {
        let name = entry.key.to_lowercase();
        let holds_filters = match &entry.value.kind {
            Kind::List(items) => items.iter().any(|item| matches!(item.kind, Kind::Object(_))),
            kind => matches!(kind, Kind::Object(_)),
        };
        if !holds_filters {
            None
        } else if WRAPPERS.contains(&&*name) && !entry.value.items().is_empty() {
            Some(renamed(entry, "$and"))
        } else if WRAPPERS.contains(&&*name) {
            let inside =
                joined(entry.value.members().iter().map(|member| self.source(member.span())));
            Some(Edit::new(format!("the filter without `{name}` around it"), entry.span(), inside))
                .filter(|edit| !edit.text.is_empty())
        } else {
            ["and", "or", "not"].contains(&&*name).then(|| renamed(entry, &format!("${name}")))
        }
    }

    pub(super) fn empty_field(self, entry: &Member<'_>) -> Option<Vec<Edit>> {
        let names: &[&str] = match entry.value.kind {
            Kind::List(_) => &["$and", "$or"],
            Kind::Object(_) => &["$not"],
            _ => return None,
        };
        Some(names.iter().map(|name| renamed(entry, name)).collect())
    }

    pub(super) fn duplicate_key(self, entry: &Member<'_>) -> Vec<Edit> {
        let both = Edit::new("both must hold", entry.key_span, self.field());
        let first = self.site.siblings.iter().find(|sibling| sibling.key == entry.key);
        let Some(first) = first.filter(|_| self.site.operator.is_none()) else { return vec![both] };

        let (key, [a, b]) =
            (self.field(), [first, entry].map(|member| self.source(member.value.span)));
        if first.value.is_scalar() && entry.value.is_scalar() {
            vec![
                self.merged_with("either value", first, &format!(r#"{key}:{{"$in":[{a},{b}]}}"#)),
                both,
            ]
        } else {
            vec![
                both,
                self.merged_with(
                    "either may hold",
                    first,
                    &format!(r#""$or":[{{{key}:{a}}},{{{key}:{b}}}]"#),
                ),
            ]
        }
    }
}

/// What a shell may have expanded to nothing, going by the operand.
fn eaten_operators(entry: &Member<'_>, inner: &Member<'_>) -> &'static [&'static str] {
    match (&inner.value.kind, entry.value.members()) {
        (Kind::List(_), _) => &["$in", "$contains"],
        (Kind::Bool(_), _) => &["$exists", "$ne"],
        (Kind::Object(_), _) => &["$not"],
        (_, [first, _]) if std::ptr::eq(first, inner) => &["$gte", "$gt"],
        (_, [_, _]) => &["$lte", "$lt"],
        (Kind::String(text), _) if !text.starts_with(|c: char| c.is_ascii_digit()) => {
            &["$ne", "$eq", "$gte", "$lte"]
        }
        _ => &["$gt", "$gte", "$lt", "$lte", "$ne"],
    }
}
