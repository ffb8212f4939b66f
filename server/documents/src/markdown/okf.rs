//! The `okf_` fields of a concept in the Open Knowledge Format 0.2.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use serde_json::{Map, Value};

use crate::utc;

pub fn fields(front: &Map<String, Value>, warnings: &mut Vec<String>) -> Map<String, Value> {
    // `Status: Draft` must not pass for a page without a status.
    let get = |key: &str| {
        let alike = front.iter().find(|(other, _)| other.eq_ignore_ascii_case(key));
        front.get(key).or(alike.map(|(_, value)| value)).unwrap_or(&Value::Null)
    };
    let mut time = |key: &str, value: &Value| {
        let parsed = value.as_str().and_then(instant);
        if parsed.is_none() && !value.is_null() {
            warnings.push(format!("`{key}` is {value}, which is no ISO date, so it was left out"));
        }
        parsed
    };
    let verifications = match get("verified") {
        Value::Array(all) => all.iter().filter(|one| one.is_object()).collect(),
        one => Vec::from_iter(one.as_object().filter(|fields| !fields.is_empty()).map(|_| one)),
    };
    let generated =
        Some(&get("generated")["at"]).filter(|at| !at.is_null()).unwrap_or(get("timestamp"));
    let verified = verifications.iter().filter_map(|one| time("verified.at", &one["at"])).max();
    let times = [
        ("okf_verified_at", verified),
        ("okf_generated_at", time("generated.at", generated)),
        ("okf_stale_after", time("stale_after", get("stale_after"))),
    ];

    let is_human = |one: &&Value| one["by"].as_str().is_some_and(|by| by.starts_with("human:"));
    let tier = if verifications.is_empty() {
        "unverified"
    } else if verifications.iter().any(is_human) {
        "human-reviewed"
    } else {
        "machine-confirmed"
    };
    let status = match get("status") {
        Value::Null => "stable".to_owned(),
        Value::String(status) => status.trim().to_lowercase(),
        other => other.to_string().trim_matches(['[', ']', '"']).to_lowercase(),
    };
    if !["draft", "stable", "deprecated"].contains(&status.as_str()) {
        warnings.push(format!("its status {status:?} is none of draft, stable and deprecated"));
    }
    let times = times.into_iter().filter_map(|(key, time)| Some((key, utc(time?))));
    times
        .chain([("okf_status", status), ("okf_trust_tier", tier.to_owned())])
        .map(|(key, value)| (key.to_owned(), value.into()))
        .collect()
}

/// A time without a zone is in UTC, and a bare date is its midnight.
fn instant(text: &str) -> Option<Timestamp> {
    let civil = || text.parse::<DateTime>().ok().or(text.parse::<Date>().ok().map(DateTime::from));
    text.parse().ok().or_else(|| TimeZone::UTC.to_timestamp(civil()?).ok())
}
