//! `{"year__gte": 2020, "owner__isnull": false}`

use super::shapes::only;
use crate::repair::build::{all, comparison, condition};
use crate::syntax::{Json, Member};

const LOOKUPS: [&str; 14] = [
    "eq", "ne", "neq", "gt", "gte", "lt", "lte", "in", "nin", "not_in", "range", "contains",
    "overlap", "exists",
];

pub(super) fn lookup(entry: &Member<'_>) -> Option<String> {
    let (field, lookup) = entry.key.rsplit_once("__").filter(|(field, _)| !field.is_empty())?;
    let field = field.strip_prefix("metadata__").unwrap_or(field);
    let operand = match (only(&entry.value), &entry.value.kind) {
        (Some(("$eq", operand)), _) => operand,
        (_, Json::Object(_)) => return None,
        _ => &entry.value,
    };
    let json = operand.to_json();
    match (lookup, &operand.kind) {
        ("exact", _) => comparison(field, "=", &json),
        ("isnull", Json::Bool(is_null)) => {
            Some(condition(field, if *is_null { "$eq" } else { "$ne" }, "null"))
        }
        ("startswith", _) => Some(condition(field, "$startswith", &json)),
        ("year", Json::Number(year)) => {
            let year: u16 = year.parse().ok().filter(|year| (1000..9999).contains(year))?;
            let bound = |operator, year| condition(field, operator, &format!("\"{year}-01-01\""));
            Some(all(vec![bound("$gte", year), bound("$lt", year + 1)]))
        }
        _ => comparison(field, lookup, &json).filter(|_| LOOKUPS.contains(&lookup)),
    }
}
