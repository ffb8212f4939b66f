//! Rust written for one filter each, on `serde_json::Value`.

use std::collections::HashSet;

use filterc::Canonical;
use serde_json::Value;

use super::contender::{Contender, bitset};
use crate::data::{APRIL, MARCH, NOW, Query, long_list};

pub fn hand_written(query: Query, documents: &[Canonical]) -> Contender<'_> {
    fn each<'a>(documents: &'a [Canonical], test: impl Fn(&Value) -> bool + 'a) -> Contender<'a> {
        Box::new(move || bitset(documents, |document| test(document.as_value())))
    }
    match query {
        Query::Equality => each(documents, |one| one["team"] == "team-7"),
        Query::InTags => each(documents, |one| {
            let is_wanted = |tag: &Value| matches!(tag.as_str(), Some("tag-7" | "tag-21"));
            one["tags"].as_array().is_some_and(|tags| tags.iter().any(is_wanted))
        }),
        Query::DateRange => each(documents, |one| {
            one["date"].as_str().is_some_and(|date| (MARCH..APRIL).contains(&date))
        }),
        Query::Freshness => each(documents, |one| {
            let is_later = |date: &Value| date.as_str().is_some_and(|date| date > NOW);
            one["okf_status"] != "draft" && one.get("okf_stale_after").is_none_or(is_later)
        }),
        _ => {
            let wanted: HashSet<_> = long_list().into_iter().collect();
            each(documents, move |one| {
                one["source"].as_str().is_some_and(|source| wanted.contains(source))
            })
        }
    }
}
