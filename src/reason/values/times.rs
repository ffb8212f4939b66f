//! Neighbours among timestamps, and real dates between two strings.

use crate::schema::TimestampFormat;

const SECOND: i64 = 1_000_000;
const HOUR: i64 = 3_600 * SECOND;
const DAY: i64 = 24 * HOUR;
const NEW_YEAR_2025: i64 = 1_735_689_600 * SECOND;
/// Fills up the start of a timestamp, such as `2024` or `2024-03`.
const EARLIEST: &str = "0000-01-01T00:00:00";

pub(super) fn timestamp_above(format: TimestampFormat, text: &str) -> Option<String> {
    let next = match format.parse(text) {
        Some(instant) => instant + format.step(),
        None => format.first_instant(|timestamp| timestamp > text)?,
    };
    TimestampFormat::INSTANTS.contains(&next).then(|| format.format(next))
}

/// Whether the text is a recent year, or starts with any year and a hyphen.
pub(super) fn starts_like_a_date(text: &str) -> bool {
    let Some((year, rest)) = text.split_at_checked(4) else { return false };
    let is_recent = year.starts_with("19") || year.starts_with("20");
    let is_year = year.bytes().all(|byte| byte.is_ascii_digit());
    is_year && (rest.starts_with('-') || (rest.is_empty() && is_recent))
}

/// About the instant at which a date, or the start of one, lies among timestamps.
pub(in crate::reason) fn instant_near(text: &str) -> Option<i64> {
    if !starts_like_a_date(text) {
        return None;
    }
    if let Some(format) = TimestampFormat::of(text) {
        return format.parse(text);
    }
    [19, 16, 10, 7, 4].into_iter().find_map(|length| {
        let filled = format!("{}{}", text.get(..length)?, &EARLIEST[length..]);
        TimestampFormat::of(&filled)?.parse(&filled)
    })
}

/// Instants near the bounds, the roundest first. `step` is the least that makes a difference.
fn instants(lower: Option<&str>, upper: Option<&str>, step: i64) -> impl Iterator<Item = i64> {
    let start = lower.and_then(instant_near);
    let end = upper.and_then(instant_near);
    let distances = [0, DAY, 12 * HOUR, HOUR, SECOND, step];
    let usable = distances.into_iter().filter(move |distance| distance % step == 0);
    usable
        .flat_map(move |distance| [start.map(|at| at + distance), end.map(|at| at - distance)])
        .flatten()
}

/// Timestamps that may lie between the two, the most natural first.
pub(super) fn examples(
    format: TimestampFormat,
    lower: Option<&str>,
    upper: Option<&str>,
) -> impl Iterator<Item = String> {
    let anywhere = [NEW_YEAR_2025, NEW_YEAR_2025 + DAY];
    instants(lower, upper, format.step()).chain(anywhere).map(move |at| format.format(at))
}

/// The same for a field of any strings: in the format of a bound, or else with a time of day.
/// There are none unless a bound looks like a date.
pub(super) fn examples_like_bounds<'a>(
    lower: Option<&'a str>,
    upper: Option<&'a str>,
) -> impl Iterator<Item = String> {
    let written = lower.into_iter().chain(upper).find_map(TimestampFormat::of);
    let format = written.unwrap_or(TimestampFormat::DATE);
    let with_time = std::iter::once_with(|| TimestampFormat::of("2025-01-01T00:00:00Z")).flatten();
    std::iter::once(format).chain(with_time).flat_map(move |format| {
        instants(lower, upper, format.step()).map(move |at| format.format(at))
    })
}
