//! Keys that are paths, lack their `$`, were eaten by a shell, or stand twice.

use super::build::quoted;
use super::dialects::self_query_date;
use super::edit::{Edit, Place};
use super::operators::{renamed, renamings};
use super::spelling::spelled_differently;
use crate::syntax::{Json, Member};

/// What other systems put around or before the metadata.
pub(super) const WRAPPERS: [&str; 7] =
    ["metadata", "meta", "payload", "cmetadata", "filter", "filters", "where"];

impl Place<'_> {
    pub(super) fn dotted_field(self, entry: &Member<'_>) -> Option<Vec<Edit>> {
        let (prefix, field) = entry.key.split_once('.')?;
        let label = format!("the field without `{prefix}.`");
        let is_wrapper = WRAPPERS.contains(&&*prefix.to_lowercase());
        is_wrapper.then(|| vec![Edit::new(label, entry.key_span, quoted(field))])
    }

    pub(super) fn nested_object(self, entry: &Member<'_>, inner: &Member<'_>) -> Option<Vec<Edit>> {
        if inner.key.is_empty() {
            return Some(renamings(inner, eaten_operators(entry, inner)));
        }
        if let Some(date) = self_query_date(&entry.value) {
            return Some(vec![self.date_as_string(&entry.value, date)]);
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
            Json::List(items) => items.iter().any(|item| matches!(item.kind, Json::Object(_))),
            kind => matches!(kind, Json::Object(_)),
        };
        if !holds_filters {
            None
        } else if WRAPPERS.contains(&&*name) && !entry.value.items().is_empty() {
            Some(renamed(entry, "$and"))
        } else if WRAPPERS.contains(&&*name) {
            let inside = self.inside(&entry.value);
            Some(Edit::new(format!("the filter without `{name}` around it"), entry.span(), inside))
                .filter(|edit| !edit.text.is_empty())
        } else {
            ["and", "or", "not"].contains(&&*name).then(|| renamed(entry, &format!("${name}")))
        }
    }

    pub(super) fn empty_field(self, entry: &Member<'_>) -> Option<Vec<Edit>> {
        match entry.value.kind {
            Json::List(_) => Some(renamings(entry, &["$and", "$or"])),
            Json::Object(_) => Some(renamings(entry, &["$not"])),
            _ => None,
        }
    }

    pub(super) fn duplicate_key(self, entry: &Member<'_>) -> Vec<Edit> {
        let both = Edit::new("both must hold", entry.key_span, self.field());
        let first = self.site.siblings.iter().find(|sibling| sibling.key == entry.key);
        let Some(first) = first.filter(|_| self.site.operator.is_none()) else { return vec![both] };

        let key = self.field();
        let a = self.source(first.value.span);
        let b = self.source(entry.value.span);
        if first.value.is_scalar() && entry.value.is_scalar() {
            let either = format!(r#"{key}:{{"$in":[{a},{b}]}}"#);
            vec![self.merged_with("either value", first, &either), both]
        } else {
            let either = format!(r#""$or":[{{{key}:{a}}},{{{key}:{b}}}]"#);
            vec![both, self.merged_with("either may hold", first, &either)]
        }
    }
}

/// What a shell may have expanded to nothing, going by the operand.
fn eaten_operators(entry: &Member<'_>, inner: &Member<'_>) -> &'static [&'static str] {
    match (&inner.value.kind, entry.value.members()) {
        (Json::List(_), _) => &["$in", "$contains"],
        (Json::Bool(_), _) => &["$exists", "$ne"],
        (Json::Object(_), _) => &["$not"],
        (_, [first, _]) if std::ptr::eq(first, inner) => &["$gte", "$gt"],
        (_, [_, _]) => &["$lte", "$lt"],
        (Json::String(text), _) if !text.starts_with(|c: char| c.is_ascii_digit()) => {
            &["$ne", "$eq", "$gte", "$lte"]
        }
        _ => &["$gt", "$gte", "$lt", "$lte", "$ne"],
    }
}
